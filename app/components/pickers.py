"""Choosing a program. The choice follows the user from page to page."""

import streamlit as st

from app.services.access import Caller
from app.services.programs import program_names
from core.users import Role


def pick_program(caller: Caller) -> str:
    """With no programs yet, says what to do next and ends the page."""
    names = program_names(caller)
    if not names:
        show_empty(caller)
        st.stop()
    last = st.session_state.get("program") or st.query_params.get("program")
    chosen = names[0]
    if len(names) > 1:
        if last in names:
            st.session_state["program-picker"] = last
        chosen = st.selectbox("Program", names, key="program-picker", on_change=_remember, width=360)
    st.session_state["program"] = chosen
    return chosen


def _remember() -> None:
    """In the address too, so that a reload keeps it."""
    st.session_state["program"] = st.query_params["program"] = st.session_state["program-picker"]


def show_empty(caller: Caller) -> None:
    if caller.user.role == Role.ADMIN:
        # A container of its own, since some pages have the picker in a row.
        box = st.container()
        box.info("There are no records yet. Upload a file of grades to get the first roadmap.")
        box.page_link("views/upload.py", label="Upload grades", icon=":material/upload:")
    else:
        st.info(
            "No students are assigned to you yet. Ask an admin to give you a program or name you as advisor."
        )
