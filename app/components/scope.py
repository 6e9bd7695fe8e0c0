"""Choosing what a page covers: one program or the whole university, and which of its parts."""

import streamlit as st

from app.components.pickers import show_empty
from app.services.access import Caller
from app.services.programs import program_names
from app.streamlit_internals import Container
from core.outcomes.summary import UNIVERSITY

_EVERYONE = ""  # No program can have this name.


def pick_scope(caller: Caller) -> str | None:
    """None for the university. The choice is kept in the address, so that a reload keeps it."""
    names = program_names(caller)
    if not names:
        show_empty(caller)
        st.stop()
    if len(names) == 1:
        return names[0]
    asked = st.query_params.get("program")
    st.session_state["scope"] = asked if asked in names else _EVERYONE
    chosen = st.selectbox(
        "Program",
        [_EVERYONE, *names],
        format_func=lambda name: name or UNIVERSITY,
        key="scope",
        on_change=_remember,
        width=360,
    )
    return chosen or None


def open_tab(names: list[str], key: str) -> tuple[str, Container]:
    """Tabs of which only the open one is drawn: its name, and where to draw it."""
    tabs = dict(zip(names, st.tabs(names, key=key, on_change="rerun"), strict=True))
    name = next((name for name, tab in tabs.items() if tab.open), names[0])
    return name, tabs[name]


def _remember() -> None:
    if chosen := st.session_state["scope"]:
        st.session_state["program"] = chosen
        st.query_params["program"] = chosen
    else:
        st.query_params.pop("program", None)
