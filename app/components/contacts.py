"""Logging a contact with one named student, and taking it back."""

import secrets
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial

import streamlit as st

from app.components.actions import Action
from app.components.text import literal, messages
from app.services.access import Caller
from app.services.contacts import log_contact, may_undo, student_contacts, undo_contact
from app.services.notes import LONGEST_NOTE
from core.caseload.contacts import CHOICES, Contact
from core.errors import GradepathError
from core.words import day

_OPENED = "contact"


@dataclass
class _Opened:
    """It holds IDs alone, so that whatever is drawn is read afresh."""

    student_id: str
    program: str
    visit: str = field(default_factory=secrets.token_hex)  # Each opening of the form can log one contact.
    logged: int | None = None


def open_contact(student_id: str, program: str) -> None:
    st.session_state[_OPENED] = _Opened(student_id, program)


def contact_panel(caller: Caller) -> None:
    """The form while it is open, and then what was logged."""
    opened: _Opened | None = st.session_state.get(_OPENED)
    if opened is None:
        return
    if opened.logged is None:
        _form(caller, opened)
        return
    try:
        listed, made = student_contacts(caller, opened.student_id, opened.program)
    except GradepathError:
        _close()
        return
    name = listed.standing.name or opened.student_id
    for contact in made:
        if contact.id == opened.logged:
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                st.markdown(literal(f"Logged for {name}: {_outcome(contact)}."), width="content")
                _undo_button(caller, opened, contact)


def _close() -> None:
    st.session_state.pop(_OPENED, None)


@st.dialog("Log a contact", on_dismiss=_close)
def _form(caller: Caller, opened: _Opened) -> None:
    with messages():
        listed, made = student_contacts(caller, opened.student_id, opened.program)
        st.header(literal(listed.standing.name or opened.student_id), anchor=False)
        if listed.open_flags:
            st.caption(literal(" ".join(flag.text for flag in listed.open_flags)))
        with st.form(f"contact/{opened.visit}", border=False):
            outcome = st.radio("How it went", CHOICES, format_func=str.capitalize, horizontal=True)
            note = st.text_area("Note, for advisors only", max_chars=LONGEST_NOTE, placeholder="Optional")
            follow_up = st.date_input(
                "Bring back on",
                value=None,
                min_value=date.today() + timedelta(days=1),
                format="YYYY-MM-DD",
                help="With no date, the student returns with new grades, or in a week after no answer.",
            )

            def save() -> None:
                opened.logged = log_contact(
                    caller, opened.student_id, opened.program, outcome, note, follow_up
                ).id

            Action[None]("log contact", opened.visit).submit_button("Save", save, type="primary")
        for contact in made:
            when = day(contact.made_at) if contact.made_at else "Earlier"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(literal(f"{when}, {contact.made_by}: {_outcome(contact)}. {contact.note}"))
                _undo_button(caller, opened, contact)


def _outcome(contact: Contact) -> str:
    return (
        f"{contact.outcome}, follow up on {day(contact.follow_up)}" if contact.follow_up else contact.outcome
    )


def _undo_button(caller: Caller, opened: _Opened, contact: Contact) -> None:
    if may_undo(caller.user, contact):
        undo = partial(undo_contact, caller, opened.student_id, opened.program, contact.id)
        Action[None]("undo contact", contact.id).button("Undo", undo, type="tertiary", icon=":material/undo:")
