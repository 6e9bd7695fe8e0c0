"""The lines that put a student on an advisor's caseload."""

from decimal import Decimal

import streamlit as st

from app.components.jobs import training_progress
from app.components.pickers import pick_program
from app.components.session import current_caller
from app.components.text import messages
from app.services.lines import get_lines, set_lines
from app.services.programs import get_program
from core.caseload.lines import Lines
from core.words import gpa_text

FIELDS = {
    "probation": ("Probation line", "Flags a GPA or a forecast that falls short of it."),
    "scholarship": ("Scholarship line", "Flags students who have just crossed it, or are forecast to."),
    "honours": ("Honours line", "Flags candidates from their second year on."),
    "key_target": (
        "Key courses aim at",
        "Flags grades that close every route to this GPA, unless a plan is agreed.",
    ),
    "drop": ("Sharp drop", "Flags a term that is this much worse than the GPA before it."),
}

caller = current_caller()
st.title("Advising rules", anchor=False)
st.write("These lines put a student on their advisor's caseload. Clear one to switch it off.")
program = pick_program(caller)
lines, policy = get_lines(caller, program), get_program(caller, program).program.policy

with st.form(f"lines/{program}", width=760):
    chosen = {}
    for name, (label, effect) in FIELDS.items():
        key, line = f"lines/{program}/{name}", getattr(lines, name)
        st.session_state.setdefault(key, None if line is None else float(line))
        row = st.container(horizontal=True, vertical_alignment="bottom")
        value = row.number_input(
            label, value=None, step=0.05, format="%.2f", key=key, placeholder="Off", width=170
        )
        chosen[name] = None if value is None else Decimal(f"{value:.2f}")
        row.caption(effect)
    if st.form_submit_button("Save", type="primary"):
        with messages():
            set_lines(caller, program, Lines(**chosen))
            st.toast("Saved. Caseloads follow in a moment.")
training_progress(caller, program)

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
