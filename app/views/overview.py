"""A program at a glance."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.overview import classes_section, cohorts_section, key_courses_section
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.services.overview import program_overview
from core.words import count

caller = current_caller()
st.title("Program", anchor=False)
program = pick_program(caller)
training_progress(caller, program)
overview = program_overview(caller, program)

st.subheader(
    f"{count(overview.enrolled + overview.graduated + overview.left, 'student')}: "
    f"{overview.enrolled:,} enrolled, {overview.graduated:,} graduated and {overview.left:,} left",
    anchor=False,
)
if overview.presumed_graduated or overview.presumed_left:
    st.write(
        f"Presumed from their records: {overview.presumed_graduated:,} of the graduates, "
        f"and {overview.presumed_left:,} of those who left."
    )
st.caption("Groups of under ten are not shown as statistics.")
left, right = st.columns(2, gap="large")
with left:
    cohorts_section(overview)
with right:
    classes_section(overview)
key_courses_section(caller, program, overview)
