"""Every import, undoing the latest, and taking a program's records out again."""

from functools import partial

import streamlit as st

from app.components.actions import Action
from app.components.pickers import pick_program, show_empty
from app.components.session import current_caller
from app.components.text import literal
from app.services import exports, history
from app.services.downloads import download_url
from app.services.programs import program_names
from core.words import count, day, listed

MORE = 30  # Imports that each press of the button adds.

caller = current_caller()
st.title("Import history")
most = st.session_state.get("imports shown", history.AT_FIRST)
past = history.past_imports(caller, most)
entries = past.entries
names = program_names(caller)
if st.session_state.pop("undone", False):
    st.success("The import is undone.", icon=":material/undo:")
if not names:
    show_empty(caller)
elif not entries:
    st.write("No file has been imported here yet.")


def undo(import_id: int) -> None:
    with st.spinner("Undoing"):
        history.undo(caller, import_id)
        st.session_state["undone"] = True
    st.session_state.pop("imported", None)


lines = {
    entry.id: listed([f"{name}: {counts.sentence}" for name, counts in entry.counts.items()])
    if len(entry.counts) <= 3
    else f"{len(entry.counts)} programs and {count(sum(c.grades for c in entry.counts.values()), 'grade')}"
    for entry in entries
}
for entry in entries:
    state = "Undone. " if entry.undone_at else "" if entry.changed else "Changed nothing. "
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            st.markdown(f"{state}**{literal(lines[entry.id])}**")
            st.caption(
                literal(f"{entry.filename} · {day(entry.at)}, {entry.at:%H:%M} UTC · {entry.username}")
            )
        if entry.skipped_rows:
            url = download_url(exports.skipped_rows, import_id=entry.id)
            st.link_button(f"{count(entry.skipped_rows, 'row')} skipped", url, icon=":material/download:")
        if entry.can_undo:
            action = Action[None]("undo", entry.id)
            with action.confirmation("Undo", icon=":material/undo:"):
                st.write(
                    "Its grades go, and those it changed come back. Answers that it remembered are forgotten. "
                    "Edits, notes and plans made since are kept."
                )
                action.button("Undo this import", partial(undo, entry.id), type="primary")
if past.older and st.button(f"Show older imports ({past.older:,})"):
    st.session_state["imports shown"] = most + MORE
    st.rerun()
if past.changed_nothing:
    st.caption(f"Not listed: {count(past.changed_nothing, 'import')} that changed nothing.")

if names:
    st.header("Export")
    st.write("A program's records and policy, ready to import again here or elsewhere.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        program = pick_program(caller)
        st.link_button(
            "Records (CSV)", download_url(exports.records, program=program), icon=":material/download:"
        )
        st.link_button(
            "Policy (TOML)", download_url(exports.policy, program=program), icon=":material/download:"
        )
