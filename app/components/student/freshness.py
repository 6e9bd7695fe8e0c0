"""A fragment is drawn again from its old arguments, which may hold a record that is no longer to be shown."""

from dataclasses import dataclass

import streamlit as st

from app.services.access import Caller, Forbidden
from app.services.programs import what_is_shown

_SLOT = "student on screen"


@dataclass
class _OnScreen:
    caller: Caller
    program: str
    stamp: str


def note_what_is_shown(caller: Caller, program: str) -> None:
    st.session_state[_SLOT] = _OnScreen(caller, program, what_is_shown(caller, program))


def redraw_if_outdated() -> None:
    """In a fragment: an erasure, a change of advisor or the forecast's switch has the whole page drawn afresh."""
    shown: _OnScreen | None = st.session_state.get(_SLOT)
    if shown is None:
        return
    try:
        outdated = what_is_shown(shown.caller, shown.program) != shown.stamp
    except Forbidden:
        outdated = True
    if outdated:
        del st.session_state[_SLOT]
        st.rerun()
