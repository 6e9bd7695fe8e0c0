"""The caseload's filter, and those that were saved."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from app.components.actions import Action
from app.components.text import literal
from app.services.access import Caller
from app.services.caseload import cohorts, keep_filter, saved_filters
from app.services.programs import program_names
from core.caseload.contacts import Outcome
from core.caseload.reasons import IN_ORDER, Reason
from core.caseload.standing import Filter
from core.records.program import MOST_YEARS

PAGE = 20
_LABELS = {
    "program": "Program",
    "cohort": "Cohort",
    "year": "Year",
    "reason": "Reason",
    "outcome": "Latest contact",
}
_FORMATS: dict[str, Callable[[Any], str]] = {
    "reason": lambda bits: Reason(bits).label,
    "outcome": str.capitalize,
}


def filter_menu(caller: Caller) -> Filter:
    """The choice lives apart from its widgets, which exist only while the menu is open."""
    chosen: Filter = st.session_state.get("filter", Filter())
    menu = st.popover("Filter", icon=":material/filter_list:", key="filter-menu", on_change="rerun")
    if menu.open:
        fields: dict[str, list[object]] = {
            "program": [*program_names(caller)],
            "cohort": [*cohorts(caller)],
            "year": [*range(1, MOST_YEARS + 1)],
            "reason": [reason.value for reason in IN_ORDER],
            "outcome": [outcome.value for outcome in Outcome],
        }
        for name, options in fields.items():
            value = getattr(chosen, name)
            st.session_state[f"filter-{name}"] = value if value in options else None
            menu.selectbox(
                _LABELS[name],
                options,
                index=None,
                format_func=_FORMATS.get(name, str),
                key=f"filter-{name}",
                placeholder="Any",
                on_change=_refilter,
            )
        st.session_state["filter-changed"] = chosen.changed
        menu.checkbox("New grades in the latest upload", key="filter-changed", on_change=_refilter)
    return chosen


def saved_filter_pills(caller: Caller, chosen: Filter) -> None:
    saved = saved_filters(caller)
    offered = saved | ({chosen.label: chosen} if chosen.label else {})
    if not offered:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state["saved-filter"] = chosen.label or None
        st.pills(
            "Filters",
            offered,
            format_func=literal,
            key="saved-filter",
            on_change=lambda: _use(offered.get(st.session_state["saved-filter"], Filter())),
            label_visibility="collapsed",
        )
        if chosen.label:
            keep = chosen.label not in saved
            label = "Save this filter" if keep else "Forget this filter"
            Action[None](label, chosen).button(
                label, partial(keep_filter, caller, chosen, keep), type="tertiary"
            )


def _refilter() -> None:
    _use(Filter(**{name: st.session_state[f"filter-{name}"] for name in (*_LABELS, "changed")}))


def _use(chosen: Filter) -> None:
    st.session_state.update(filter=chosen, shown=PAGE)
