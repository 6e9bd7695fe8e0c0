"""The lists of students, with their search and their exports."""

from collections import defaultdict
from dataclasses import replace
from datetime import date

import streamlit as st

from app.components.caseload_filters import PAGE, filter_menu, saved_filter_pills
from app.components.contacts import contact_panel, open_contact
from app.components.html import Action, show_html
from app.components.jobs import job_progress, training_progress
from app.components.pickers import show_empty
from app.components.text import literal, messages
from app.components.turns import in_turn
from app.services import jobs
from app.services.access import Caller
from app.services.caseload import Caseload, caseload, caseload_file, queue_size, set_queue_size
from app.services.contacts import contacts_file
from app.services.downloads import download_url
from app.services.programs import program_names
from app.services.reports import list_reports
from core.caseload.queue import LONGEST_QUEUE
from core.caseload.standing import Filter, Section
from core.words import count, listed

_ABOUT = {
    Section.QUEUE: "The most urgent first. A reason is a prompt for a conversation; it decides nothing.",
    Section.CURRENT: "Everyone who is enrolled, the most urgent first.",
    Section.STOPPED: "Enrolled, but with no course in the latest term. Find out whether they mean to return.",
    Section.CONTACTED: "The latest contact first.",
    Section.PAST: "Those who have graduated, left or moved to another program.",
}


def student_search(caller: Caller) -> None:
    """With no reasons, since a student may be looking at the screen."""
    if not program_names(caller):
        show_empty(caller)
        return
    _follow_click()
    search = _search_box("student-search")
    if not search.strip():
        st.caption("Type a name or an ID, or start from the caseload.")
        return
    found = caseload(caller, search, Filter(), st.session_state.get("shown", PAGE))
    _students(caller, found, advising=False, nobody="No student matches. Check the spelling.")


@st.fragment
@in_turn()
def caseload_list(caller: Caller) -> None:
    """A fragment, so that each letter typed redraws the list alone."""
    _follow_click()
    summary = st.container(gap="xsmall")
    section = st.segmented_control(
        "List",
        list(Section),
        default=Section.QUEUE,
        required=True,
        format_func=str,
        key="section",
        on_change=lambda: st.session_state.update(shown=PAGE),
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = _search_box("search")
        # Whoever types a name wants that student, on this week's list or not.
        if search.strip() and section == Section.QUEUE:
            section = Section.CURRENT
        saveable = filter_menu(caller)
        chosen = replace(saveable, section=section)
        _size_menu(caller)
        _export_menu(caller, search, chosen)
    saved_filter_pills(caller, saveable)
    with st.container():
        _reports(caller, search, chosen)
        contact_panel(caller)
    found = caseload(caller, search, chosen, st.session_state.get("shown", PAGE))
    summary.subheader(_headline(found), anchor=False)
    summary.caption(" ".join(_facts(found)))
    st.caption(literal(" ".join([_ABOUT[section], *_forecast_notes(found)])))
    _students(caller, found, advising=True, nobody=_nobody(search, chosen))


def _headline(found: Caseload) -> str:
    if not found.counts.enrolled:
        return "Your list is being made." if found.updating else "None of your students is enrolled now."
    students = count(found.counts.enrolled, "current student")
    if waiting := len(found.week.keys):
        return f"Talk to {waiting:,} of your {students} this week."
    return (
        "This week's list is done." if found.week.contacted else f"Of your {students}, none needs a talk now."
    )


def _facts(found: Caseload) -> list[str]:
    figures = {
        "Follow-ups due": len(found.week.due),
        "Contacted since Monday": found.week.contacted,
        "Not attending": found.counts.stopped,
        "With new grades in the latest upload": found.counts.changed,
    }
    return [f"{name}: {number:,}." for name, number in figures.items() if number]


def _forecast_notes(found: Caseload) -> list[str]:
    """Each is said once, above the ranges that it is about."""
    programs: dict[str, set[str]] = defaultdict(set)
    for row in found.students:
        if row.standing.forecast and row.standing.forecast_note:
            programs[row.standing.forecast_note].add(row.standing.program)
    return [f"“Likely” in {listed(sorted(names))}: {note}" for note, names in programs.items()]


def _nobody(search: str, chosen: Filter) -> str:
    if search.strip():
        return f"No student under “{chosen.section}” matches. Check the spelling, or look in another list."
    if chosen.label:
        return "No student on this list matches the filter."
    if chosen.section == Section.QUEUE:
        return f"Nobody is waiting. “{Section.CURRENT}” has the rest of your students."
    return "Nobody is on this list."


def _search_box(key: str) -> str:
    return st.text_input(
        "Search",
        key=key,
        type="search",
        live="150ms",
        placeholder="Name or ID",
        label_visibility="collapsed",
        width=340,
        persist_state="session",
    )


def _size_menu(caller: Caller) -> None:
    menu = st.popover("Size", icon=":material/tune:", key="size-menu", on_change="rerun")
    if menu.open:
        with menu, messages():
            stored = queue_size(caller)
            key = f"queue-size-{stored}"
            size = st.number_input(
                "Students a week", 1, LONGEST_QUEUE, value=None, key=key, placeholder=str(stored or "A tenth")
            )
            if size is not None and size != stored:
                set_queue_size(caller, size)
            if (size or stored) and st.button("Back to a tenth of my students"):
                set_queue_size(caller, None)
                st.session_state.pop(key, None)
                st.rerun()


def _export_menu(caller: Caller, search: str, chosen: Filter) -> None:
    with st.popover("Export", icon=":material/download:"):
        st.link_button("This list as CSV", download_url(caseload_file, search=search, chosen=chosen.text))
        st.link_button("Contacts as CSV", download_url(contacts_file, search=search, chosen=chosen.text))
        if st.button("A PDF for each student"):
            job = jobs.submit(caller, list_reports, search=search, chosen=chosen)
            st.session_state["reports"] = (job, (search, chosen))


def _reports(caller: Caller, search: str, chosen: Filter) -> None:
    """The PDFs are offered only beside the list that they were made of."""
    if "reports" not in st.session_state:
        # After a reload, nothing says which list a running job is of.
        st.session_state["reports"] = (jobs.under_way(caller, list_reports), None)
    job, made_of = st.session_state["reports"]
    if job and made_of in (None, (search, chosen)) and job_progress(caller, job):
        label = "Download the PDFs" if made_of else "Download the PDFs that you asked for earlier"
        st.link_button(label, download_url(jobs.result_file, job_id=job), type="primary")


def _follow_click() -> None:
    """No click on the list changes anything, so a double click cannot fall on the next student."""
    click: Action | None = st.session_state.pop("list-action", None)
    if click and click.name == "open":
        st.switch_page("views/student.py", query_params={"id": click.subject, "in": click.value})
    if click and click.name == "contact":
        open_contact(click.subject, program=click.value)


def _students(caller: Caller, found: Caseload, *, advising: bool, nobody: str) -> None:
    for program in found.updating[:1]:
        training_progress(caller, program)
    if found.students:
        show_html(
            "caseload",
            "students",
            lambda click: st.session_state.update({"list-action": click}),
            rows=found.students,
            show_program=len(found.programs) > 1,
            advising=advising,
            today=date.today(),
        )
    elif not found.updating:
        st.info(nobody)
    if found.more:
        st.button("Show more", on_click=st.session_state.update, kwargs={"shown": len(found.students) + PAGE})
