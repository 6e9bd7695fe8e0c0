"""Searching the log, and erasing a student."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.text import literal, messages
from app.services import privacy
from app.services.access import Caller
from app.services.downloads import download_url
from app.services.programs import program_names
from core.words import count, listed

_PERIODS = {0: "Any time", 1: "The last day", 7: "The last week", 31: "The last month", 366: "The last year"}
_SHOWN = 500
_NOUNS = {"plans": "saved plan", "notes": "note", "accounts": "account"}


def show_log(caller: Caller) -> None:
    columns = st.columns(4)
    student_id = columns[0].text_input("Student ID", key="log-student")
    username = columns[1].text_input("Who", placeholder="Username")
    action = columns[2].text_input("What", placeholder="viewed, exported, …")
    days = columns[3].selectbox("When", list(_PERIODS), format_func=_PERIODS.__getitem__)
    entries = privacy.search_log(caller, student_id, username, action, days, _SHOWN)
    if not entries:
        st.info("Nothing in the log matches.")
        return
    found = f"The latest {_SHOWN} events" if len(entries) == _SHOWN else count(len(entries), "event")
    whole = " Those with no student were about a whole program that this student is in." if student_id else ""
    st.caption(f"{found}. A view that is repeated within five minutes counts once.{whole}")
    table = {
        "Time (UTC)": [f"{entry.at:%Y-%m-%d %H:%M:%S}" for entry in entries],
        "Who": [entry.username for entry in entries],
        "What": [entry.action for entry in entries],
        "Program": [entry.program for entry in entries],
        "Student": [entry.student_id for entry in entries],
    }
    st.dataframe(table, hide_index=True)
    url = download_url(privacy.log_file, student_id=student_id, username=username, action=action, days=days)
    st.link_button("Download all that match (CSV)", url, icon=":material/download:")


def show_erasure(caller: Caller) -> None:
    # A new key empties the field, so that the ID does not stay on the screen after the erasure.
    erased: list[tuple[str, ...]] = st.session_state.setdefault("erased", [])
    student_id = st.text_input("Student ID", key=f"erase-{len(erased)}", width=360).strip()
    if student_id:
        with messages():
            _offer_erasure(caller, student_id, erased)
    elif erased:
        st.success("The student is erased. Backups that you made earlier still hold them.")
        for program in sorted(set(erased[-1]) & set(program_names(caller))):
            training_progress(caller, program)
    else:
        st.caption("Enter an ID to see what is held about that student, download it for them, or erase it.")


def _offer_erasure(caller: Caller, student_id: str, erased: list[tuple[str, ...]]) -> None:
    held = privacy.holdings(caller, student_id)
    parts = [f"grades in {name}" for name in held.programs]
    parts += [count(held.rows[table], noun) for table, noun in _NOUNS.items() if table in held.rows]
    who = f"{held.name} ({student_id})" if held.name else student_id
    st.write(literal(f"{who} has {listed(parts) or 'only entries in the log or in the import history'}."))
    url = download_url(privacy.own_data, student_id=student_id)
    st.link_button("Download their data (JSON)", url, icon=":material/download:")
    st.warning(
        "Erasing removes all of this, makes their log entries anonymous and trains the models again without "
        "them. It cannot be undone. Take them out of your next upload too, or it will bring them back."
    )
    sure = st.checkbox(literal(f"Erase {who} for good"), key=f"sure-{student_id}")
    if st.button("Erase", type="primary", disabled=not sure):
        with st.spinner("Erasing"):
            erased.append(privacy.erase(caller, student_id).programs)
        st.rerun()
