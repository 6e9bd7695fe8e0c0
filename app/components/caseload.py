"""The list of students, with its search and its filters."""

import streamlit as st

from app.components.html import Action, show_html
from app.components.jobs import job_progress, training_progress
from app.components.pickers import show_empty
from app.components.text import literal, messages
from app.components.turns import in_turn
from app.services import jobs
from app.services.access import Caller
from app.services.caseload import (
    Caseload,
    caseload,
    caseload_file,
    cohorts,
    keep_filter,
    mark_handled,
    saved_filters,
)
from app.services.downloads import download_url
from app.services.programs import program_names
from app.services.reports import list_reports
from core.caseload.standing import Filter, Reason
from core.records.program import MOST_YEARS
from core.words import count

PAGE = 20


def student_search(caller: Caller) -> None:
    if not program_names(caller):
        show_empty(caller)
        return
    search = _search_box()
    if search.strip():
        _students(caller, search, Filter())
    else:
        st.caption("Type a name or an ID, or start from the caseload.")


@st.fragment
@in_turn()
def caseload_list(caller: Caller) -> None:
    """A fragment, so that each letter typed redraws the list alone."""
    summary = st.container(gap="xsmall")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search, chosen = _search_box(), _filters(caller)
        with st.popover("Export", icon=":material/download:"):
            st.link_button("This list as CSV", download_url(caseload_file, search=search, chosen=chosen.text))
            if st.button("A PDF for each student"):
                st.session_state["reports-job"] = jobs.submit(
                    caller, list_reports, search=search, chosen=chosen
                )
    _saved(caller, chosen)
    if "reports-job" not in st.session_state:
        st.session_state["reports-job"] = jobs.under_way(caller, list_reports)
    if (job := st.session_state["reports-job"]) and job_progress(caller, job):
        st.link_button("Download the PDFs", download_url(jobs.result_file, job_id=job), type="primary")
    found = _students(caller, search, chosen)
    counts = found.counts
    talk = f"{counts.flagged:,} of your {count(counts.enrolled, 'current student')} may need a talk."
    news = f"{counts.changed:,} had new grades in the latest upload. " if counts.changed else ""
    nobody = "Your list is being made." if found.updating else "None of your students is enrolled now."
    summary.subheader(talk if counts.enrolled else nobody, anchor=False)
    summary.caption(f"{news}A reason is a prompt for a conversation; it decides nothing.")


def _search_box() -> str:
    return st.text_input(
        "Search",
        key="search",
        type="search",
        live="150ms",
        placeholder="Name or ID",
        label_visibility="collapsed",
        width=340,
        persist_state="session",
    )


def _filters(caller: Caller) -> Filter:
    """The choice lives apart from its widgets, which exist only while the menu is open."""
    chosen: Filter = st.session_state.get("filter", Filter())
    menu = st.popover("Filter", icon=":material/filter_list:", key="filter-menu", on_change="rerun")
    if menu.open:
        fields: dict[str, list[object]] = {
            "program": [*program_names(caller)],
            "cohort": [*cohorts(caller)],
            "year": [*range(1, MOST_YEARS + 1)],
            "reason": [reason.value for reason in Reason],
        }
        for name, options in fields.items():
            st.session_state[f"filter-{name}"] = (
                value if (value := getattr(chosen, name)) in options else None
            )
            label = (lambda bits: Reason(bits).label) if name == "reason" else str
            menu.selectbox(
                name.capitalize(),
                options,
                None,
                label,
                f"filter-{name}",
                placeholder="Any",
                on_change=_refilter,
            )
        st.session_state["filter-changed"] = chosen.changed
        menu.checkbox("New grades in the latest upload", key="filter-changed", on_change=_refilter)
    return chosen


def _refilter() -> None:
    _use(
        Filter(
            *(
                st.session_state[f"filter-{name}"]
                for name in ("program", "cohort", "year", "reason", "changed")
            )
        )
    )


def _use(chosen: Filter) -> None:
    st.session_state.update(filter=chosen, shown=PAGE)


def _saved(caller: Caller, chosen: Filter) -> None:
    saved = saved_filters(caller)
    if not (saved or chosen.label):
        return
    offered = saved | ({chosen.label: chosen} if chosen.label else {})
    with st.container(horizontal=True, vertical_alignment="center"), messages():
        st.session_state["saved-filter"] = chosen.label or None
        st.pills(
            "Filters",
            offered,
            format_func=literal,
            key="saved-filter",
            on_change=lambda: _use(offered.get(st.session_state["saved-filter"], Filter())),
            label_visibility="collapsed",
        )
        keep = chosen.label not in saved
        if chosen.label and st.button("Save this filter" if keep else "Forget this filter", type="tertiary"):
            keep_filter(caller, chosen, keep)
            st.rerun()


def _students(caller: Caller, search: str, chosen: Filter) -> Caseload:
    if action := st.session_state.pop("list-action", None):
        if action.name == "open":
            st.switch_page("views/student.py", query_params={"id": action.subject, "in": action.value})
        mark_handled(caller, action.subject, action.value, action.name == "handle")
        st.toast("Marked as handled." if action.name == "handle" else "Reopened.")

    def act(action: Action) -> None:
        st.session_state["list-action"] = action

    shown = st.session_state.get("shown", PAGE)
    found = caseload(caller, search, chosen, shown)
    for program in found.updating[:1]:
        training_progress(caller, program)
    if found.students:
        show_html("caseload", "students", act, rows=found.students, show_program=len(found.programs) > 1)
    elif not found.updating:
        st.info("No student matches. Check the spelling, or clear the filter.")
    if found.more:
        st.button("Show more", on_click=st.session_state.update, kwargs={"shown": shown + PAGE})
    return found
