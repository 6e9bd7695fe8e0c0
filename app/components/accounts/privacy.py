"""Searching the log, and erasing a student."""

from dataclasses import dataclass

import streamlit as st

from app.components.actions import Action
from app.components.jobs import training_progress
from app.components.text import literal, messages
from app.services import erasure, privacy
from app.services.access import Caller
from app.services.downloads import download_url
from app.services.erasure import Holdings
from app.services.programs import program_names
from core.words import count, listed

_PERIODS = {0: "Any time", 1: "The last day", 7: "The last week", 31: "The last month", 366: "The last year"}
_SHOWN = 500
_NOUNS = {
    "plans": "saved plan",
    "notes": "note",
    "contacts": "logged contact",
    "waivers": "waiver",
    "accounts": "account",
}
_MENTIONS_IN_SIGHT = 6
_MENTIONS_HEIGHT = 320


@dataclass(frozen=True)
class _Done:
    """It outlives the erasure on the screen, so it names nobody."""

    message: str
    programs: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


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
    done: list[_Done] = st.session_state.setdefault("erased", [])
    student_id = st.text_input("Student ID", key=f"erase-{len(done)}", width=360).strip()
    if student_id:
        with messages():
            _offer_erasure(caller, erasure.holdings(caller, student_id), done)
    elif done:
        st.success(done[-1].message)
        for warning in done[-1].warnings:
            st.warning(literal(warning))
        for program in sorted(set(done[-1].programs) & set(program_names(caller))):
            training_progress(caller, program)
    else:
        st.caption("Enter an ID to see what is held about that student, download it for them, or erase it.")


def _offer_erasure(caller: Caller, held: Holdings, done: list[_Done]) -> None:
    student_id = held.student_id
    who = f"{held.name} ({student_id})" if held.name else student_id
    if held.rows:
        parts = [f"a record in {name}" for name in held.programs]
        parts += [count(held.rows[table], noun) for table, noun in _NOUNS.items() if table in held.rows]
        st.write(literal(f"{who} has {listed(parts) or 'only entries in the log'}."))
        url = download_url(privacy.own_data, student_id=student_id)
        st.link_button("Download their data (JSON)", url, icon=":material/download:")
    elif held.copies:
        st.write(
            literal(
                f"{who} is no longer on record, but is in a copy that was kept before an upgrade or a restore."
            )
        )
    if held.erased:
        _offer_return(caller, student_id, done)

    strike = _chosen_mentions(held)

    def erase() -> None:
        with st.spinner("Erasing"):
            erased = erasure.erase(caller, student_id, strike)
            message = "The student is erased. Backups that you made earlier still hold them."
            done.append(_Done(message, erased.held.programs, tuple(erased.warnings)))

    erasing = Action[None]("erase", student_id)
    if held.erased and not (held.rows or held.copies):
        help_text = "Strikes out what you ticked, and clears any traces that the last erasure warned of."
        erasing.button("Erase again", erase, help=help_text)
        return
    st.warning(
        "Erasing removes all of this, makes their log entries anonymous and trains the models again without "
        "them. It cannot be undone. Later imports pass over their rows."
    )
    sure = st.checkbox(literal(f"Erase {who} for good"), key=f"sure-{student_id}")
    erasing.button("Erase", erase, type="primary", disabled=not sure)


def _offer_return(caller: Caller, student_id: str, done: list[_Done]) -> None:
    def allow() -> None:
        erasure.allow_again(caller, student_id)
        done.append(_Done("The next file that has this student brings them back."))

    st.info("This student was erased, and imports pass over their rows.")
    allowing = Action[None]("allow again", student_id)
    with allowing.confirmation("Let files bring them back"):
        st.write("The next file or restored backup that has this student then brings their record back.")
        allowing.button("Allow this student again", allow, type="primary")


def _chosen_mentions(held: Holdings) -> list[str]:
    if not held.mentions:
        return []
    st.write(
        "These notes about others may mention the student. Tick those that do, and the words are struck out. "
        "Do it now: after the erasure their name is no longer known."
    )
    with st.container(
        border=True, height=_MENTIONS_HEIGHT if len(held.mentions) > _MENTIONS_IN_SIGHT else "content"
    ):
        return [
            mention.key
            for mention in held.mentions
            if st.checkbox(
                f"**{literal(listed(mention.words))}** in: {literal(mention.text)}",
                key=f"strike-{held.student_id}-{mention.key}",
            )
        ]
