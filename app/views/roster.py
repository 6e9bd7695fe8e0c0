"""Everyone's status, to see and correct; whom the models leave out; and recorded GPAs that differ from ours."""

from collections import Counter
from typing import Any

import numpy as np
import streamlit as st

from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.components.text import messages
from app.services import roster as service
from app.services.downloads import download_url
from app.services.programs import get_program
from core.records.records import Status, Students
from core.records.units import UNIT
from core.words import count, listed, searchable

SHOWN = 1000
OPTIONAL = ("Name", "Cohort", "Left out because")
LEARNED = "Learned from"
BY_HAND = (Status.ENROLLED, Status.GRADUATED, Status.LEFT, None)


def total(people: Students, status: Status) -> str:
    among = people.status == status
    presumed = np.count_nonzero(among & ~people.status_given)
    if not presumed or status in (Status.ENROLLED, Status.MOVED):
        return f"{among.sum():,} {status.word}"
    if presumed == among.sum():
        return f"{presumed:,} presumed {status.word}"
    return f"{among.sum():,} {status.word} ({presumed:,} presumed)"


caller = current_caller()
st.title("Roster")
stored = get_program(caller, pick_program(caller))
program = stored.program.name
if st.session_state.get("roster", ("",))[0] != stored.revision:
    with st.spinner("Reading the records"):
        st.session_state["roster"] = stored.revision, service.roster(caller, program)
roster: service.Roster = st.session_state["roster"][1]
people = roster.students

reasons = Counter(reason or LEARNED for reason in roster.left_out)
is_stated = people.status_given | (people.status == Status.MOVED)
totals = [total(people, status) for status in Status if status != Status.MOVED or status in people.status]
st.subheader(f"{count(len(people), 'student')}: {listed(totals)}", anchor=False)
why = " The table says why others are left out." if reasons[LEARNED] < len(people) else ""
st.write(f"Roadmaps and forecasts learn from {count(reasons[LEARNED], 'student')}.{why}")
training_progress(caller, program)

with st.container(horizontal=True, vertical_alignment="bottom"):
    wanted = searchable(
        st.text_input("Find a student", placeholder="Name or ID", type="search", width=260).strip()
    )
    reason = st.pills(
        "Show only", sorted(reasons), format_func=lambda text: f"{text} ({reasons[text]:,})", wrap=True
    )
rows = (
    np.flatnonzero(roster.left_out == ("" if reason == LEARNED else reason))
    if reason
    else np.arange(len(people))
)
if wanted:
    rows = rows[[wanted in searchable(f"{people.id[row]} {people.name[row]}") for row in rows]]
shown = rows[:SHOWN]
table: dict[str, Any] = {
    "Student": people.id[shown],
    "Name": people.name[shown],
    "Cohort": people.cohort[shown],
    "Status": [Status(status).word for status in people.status[shown]],
    "Status is": np.where(is_stated[shown], "stated", "presumed"),
    "Credits earned": roster.earned_credits[shown] / UNIT,
    "Left out because": roster.left_out[shown],
}
picked = st.dataframe(
    {name: cells for name, cells in table.items() if name not in OPTIONAL or any(cells)},
    key=f"roster-{stored.revision}-{reason}-{wanted}",
    hide_index=True,
    on_select="rerun",
    selection_mode="multi-row",
).selection.rows
if len(rows) > SHOWN:
    st.caption(
        f"The first {SHOWN:,} of {len(rows):,}. To correct many at once, upload a roster with a status column."
    )


def mark(ids: list[str], status: Status | None) -> None:
    with messages():
        service.set_status(caller, program, ids, status)


with st.container(horizontal=True, vertical_alignment="center"):
    st.write(
        f"Mark {count(len(picked), 'student')} as" if picked else "Tick students to correct their status."
    )
    for status in BY_HAND if picked else ():
        # A callback has the students who were ticked when the button was shown, even if the roster has changed.
        ticked = people.id[shown[picked]].tolist()
        label = "As presumed" if status is None else status.word.capitalize()
        st.button(label, on_click=mark, args=(ticked, status))

if roster.differences:
    st.header(f"{count(len(roster.differences), 'recorded GPA')} not matched", anchor=False)
    st.write(
        "The GPA computed from these students' grades differs from the one in your file. The usual causes are "
        "missing credits or grades, or another repeat rule. For a graduate, the models use the recorded GPA."
    )
    st.dataframe(
        [{k.capitalize(): v for k, v in vars(row).items()} for row in roster.differences[:SHOWN]],
        hide_index=True,
        width=520,
    )
    st.link_button(
        "Download the list",
        download_url(service.gpa_differences, program=program),
        icon=":material/download:",
    )
