"""Notes. Those for advisors only are not even sent to the browser until they are unfolded."""

import streamlit as st

from app.components.html import show_html
from app.components.student.choices import PlanInputs
from app.components.text import messages
from app.services.access import STAFF
from app.services.notes import LONGEST_NOTE, add_note, private_notes, shared_notes


def notes_section(inputs: PlanInputs) -> None:
    caller, whose = inputs.caller, (inputs.record.student_id, inputs.record.program)
    staff = caller.user.role in STAFF
    if staff:
        with st.form(f"note/{inputs.key}", clear_on_submit=True, border=False, width=704):
            text = st.text_area("New note", max_chars=LONGEST_NOTE)
            with st.container(horizontal=True):
                private = st.form_submit_button("Save for advisors only", icon=":material/lock:")
                shared = st.form_submit_button("Share with the student", icon=":material/visibility:")
        if private or shared:
            with messages():
                add_note(caller, *whose, text, shared)
                st.toast("Shared with the student." if shared else "Saved for advisors only.")
    if notes := shared_notes(caller, *whose):
        show_html("notes", "shared-notes", notes=notes)
    else:
        st.caption("No notes have been shared yet.")
    if (
        staff
        and (
            folded := st.expander(
                "For advisors only", key=f"private/{inputs.key}", on_change="rerun", width=704
            )
        ).open
    ):
        with folded:
            if notes := private_notes(caller, *whose):
                show_html("notes", "private-notes", notes=notes)
            else:
                st.caption("None yet.")
