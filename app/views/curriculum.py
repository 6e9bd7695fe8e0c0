"""A program's courses and what graduating takes: worked out from the records, and corrected here."""

from decimal import Decimal
from typing import Any

import streamlit as st

from app.components.intake.courses import course_editor
from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.services.curriculum import edit_curriculum
from app.services.programs import get_program
from core.records.program import MOST_YEARS
from core.words import count

caller = current_caller()
st.title("Curriculum")
stored = get_program(caller, pick_program(caller))
program, key = stored.program, f"curriculum-{stored.revision}"

if not program.courses:
    st.info("This program has no courses yet. Upload its grades or its course catalogue.")
    st.page_link("views/upload.py", label="Upload a file", icon=":material/upload:")
    st.stop()

st.subheader(
    f"{len(program.required_courses):,} of {count(len(program.courses), 'course')} are required, "
    f"and graduating takes {count(program.credits_to_graduate, 'credit')} over {count(program.years, 'year')}",
    anchor=False,
)
if st.session_state.pop("curriculum-saved", False):
    st.success("Saved.", icon=":material/check:")
training_progress(caller, program.name)
if not program.confirmed:
    st.info(
        "This was worked out from the records, and plans rest on it. Correct what is wrong, then confirm."
    )
if program.credits_assumed:
    st.caption("No credits are known, so each course counts as one. Type them below, or upload a catalogue.")

with st.container(horizontal=True, vertical_alignment="bottom"):
    # Starting from None makes the field one that can be emptied again.
    stated = float(program.credits_to_graduate) if "credits_to_graduate" in program.given else None
    st.session_state.setdefault(f"{key}-credits", stated)
    credits = st.number_input(
        "Credits to graduate",
        0.0,
        value=None,
        step=1.0,
        format="%g",
        key=f"{key}-credits",
        placeholder="Worked out" if stated else f"{program.credits_to_graduate:f}, worked out",
        width=220,
    )
    years = st.number_input("Years", 1, MOST_YEARS, program.years, key=f"{key}-years", width=140)
    leave_out = st.checkbox(
        "Leave out repeaters",
        program.leave_out_repeaters,
        help="Models then do not learn from students who repeated a course that they had passed.",
        key=f"{key}-repeaters",
    )
settings: dict[str, Any] = (
    {"leave_out_repeaters": leave_out} if leave_out != program.leave_out_repeaters else {}
)
settings |= {"years": years} if years != program.years else {}
if credits != stated:
    settings["credits_to_graduate"] = None if credits is None else Decimal(f"{credits:g}")
courses = course_editor(program, f"{key}-courses")

with st.container(horizontal=True):
    save = st.button(
        "Save", type="primary" if program.confirmed else "secondary", disabled=not (courses or settings)
    )
    confirm = not program.confirmed and st.button("Save and confirm", type="primary")
if save or confirm:
    with st.spinner("Saving"):
        edit_curriculum(caller, program.name, courses, settings | ({"confirmed": True} if confirm else {}))
    st.session_state["curriculum-saved"] = True
    st.rerun()
