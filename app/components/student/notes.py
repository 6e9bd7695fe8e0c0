"""Notes. Those for advisors only are not even sent to the browser until they are unfolded."""

import secrets
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from app.components.actions import Action
from app.components.html import show_html
from app.components.student.choices import PlanInputs
from app.services.access import STAFF, Caller
from app.services.notes import (
    LONGEST_NOTE,
    Note,
    add_note,
    change_note,
    delete_note,
    may_change,
    private_notes,
    shared_notes,
)

WIDTH = 704
Whose = tuple[str, str]  # A student's ID and their program.


@dataclass
class _Draft:
    key: str = field(default_factory=secrets.token_hex)  # Of its field. A new one starts a new note.


def notes_section(inputs: PlanInputs) -> None:
    caller = inputs.caller
    whose = (inputs.record.student_id, inputs.record.program)
    is_staff = caller.user.role in STAFF
    if is_staff:
        _new_note(caller, whose)
    _notes(caller, whose, shared_notes(caller, *whose), none="No notes have been shared yet.")
    if is_staff:
        folded = st.expander("For advisors only", key=f"private/{inputs.key}", on_change="rerun", width=WIDTH)
        if folded.open:
            with folded:
                _notes(caller, whose, private_notes(caller, *whose), none="None yet.")


def _new_note(caller: Caller, whose: Whose) -> None:
    """In no form, which would keep the text in the browser, where a change of tab loses it."""
    draft: _Draft = st.session_state.setdefault(f"note/{whose}", _Draft())
    text = st.text_area(
        "New note", key=draft.key, max_chars=LONGEST_NOTE, persist_state="session", width=WIDTH
    )

    def save(shared: bool) -> None:
        add_note(caller, *whose, text, shared)
        draft.key = secrets.token_hex()

    with st.container(horizontal=True):
        keeping = Action[None]("keep note", draft.key)
        keeping.button("Save for advisors only", partial(save, shared=False), icon=":material/lock:")
        sharing = Action[None]("share note", draft.key)
        sharing.button("Share with the student", partial(save, shared=True), icon=":material/visibility:")


def _notes(caller: Caller, whose: Whose, notes: list[Note], none: str) -> None:
    if not notes:
        st.caption(none)
    for note in notes:
        with st.container(horizontal=True, width=WIDTH):
            with st.container():
                show_html("notes", f"note-{note.id}", notes=[note])
            if may_change(caller.user, note):
                _editor(caller, whose, note)


def _editor(caller: Caller, whose: Whose, note: Note) -> None:
    item = (note.id, note.written_at, note.edited_at, note.shared)
    saving = Action[None]("change note", *item)
    with saving.confirmation("Edit", type="tertiary", icon=":material/edit:"):
        with st.form(f"edit-note/{item}", border=False, width=420):
            text = st.text_area("Note", note.text, max_chars=LONGEST_NOTE)
            shared = st.checkbox("Shared with the student", note.shared)
            saving.submit_button(
                "Save", partial(change_note, caller, *whose, note, text, shared), type="primary"
            )
        deleting = Action[None]("delete note", *item)
        deleting.button(
            "Delete this note for good", partial(delete_note, caller, *whose, note), type="tertiary"
        )
