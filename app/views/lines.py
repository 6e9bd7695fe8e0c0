"""The lines that put a student on an advisor's caseload."""

import streamlit as st

from app.components.jobs import training_progress
from app.components.lines import lines_form
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.services.programs import get_program
from core.words import gpa_text

caller = current_caller()
st.title("Advising rules", anchor=False)
st.write("These lines put a student on their advisor's caseload. Clear one to switch it off.")
program = pick_program(caller)
lines_form(caller, program)
training_progress(caller, program)

policy = get_program(caller, program).program.policy
needed = "not set" if policy.graduation_gpa is None else gpa_text(policy.graduation_gpa)
st.page_link(
    "views/policy.py",
    label=f"GPA needed to graduate: {needed}",
    icon=":material/arrow_forward:",
)
st.page_link(
    "views/lab.py",
    label="Adopt early-warning rules in the lab",
    icon=":material/arrow_forward:",
)
