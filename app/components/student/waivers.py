"""For advisors: waiving a course for this student, or letting another take its place."""

import streamlit as st

from app.components.student.choices import PlanInputs
from app.components.text import literal, messages
from app.services.waivers import waive, withdraw
from core.planning import wording
from core.planning.planner import Planned


def waivers_section(inputs: PlanInputs, planned: Planned) -> None:
    folded = st.expander("Waive or substitute a course", key=f"waivers/{inputs.key}", on_change="rerun")
    if not folded.open:
        return
    record = inputs.record
    with folded, messages():
        for waiver in planned.waivers:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.write(literal(wording.waiver_sentence(waiver)))
                if st.button("Withdraw", key=f"withdraw/{inputs.key}/{waiver.course}"):
                    withdraw(inputs.caller, record.student_id, record.program, waiver.course)
                    st.rerun()
        _form(inputs, planned)


def _form(inputs: PlanInputs, planned: Planned) -> None:
    record = inputs.record
    program = record.ledger.records.program
    labels = {course.code: course.label for course in program.courses if not course.same_as}
    planned_codes = [line.course for line in planned.lines if not (line.elective or line.in_progress)]
    with st.form(f"waive/{inputs.key}", clear_on_submit=True, border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            course = st.selectbox(
                "Course to waive",
                [
                    code
                    for code in dict.fromkeys([*planned_codes, *planned.retired_failures])
                    if code in labels
                ],
                index=None,
                format_func=labels.__getitem__,
                width=300,
            )
            instead = st.selectbox(
                "In its place",
                sorted(labels),
                index=None,
                format_func=labels.__getitem__,
                placeholder="Elective credits",
                width=300,
            )
            submitted = st.form_submit_button("Waive")
        st.caption("The credits to graduate stay the same, and so do the grades on record.")
    if submitted and course:
        waive(inputs.caller, record.student_id, record.program, course, instead)
        st.rerun()
