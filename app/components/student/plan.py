"""The plan: this year's key courses, the grade sheet with its what-if, retakes, and a nearer goal."""

from dataclasses import replace
from decimal import Decimal

import streamlit as st

from app.components.forecast import forecast_summary
from app.components.html import show_html
from app.components.student.choices import PlanInputs, gpa_field, typed_gpa
from app.components.student.saving import save_controls
from app.components.student.sheet import grade_sheet
from app.components.student.waivers import waivers_section
from app.components.text import literal, messages
from app.services.access import STAFF
from app.services.lines import get_lines
from app.services.plans import plan_next_term, plan_state
from core.planning import wording
from core.planning.choices import Choices
from core.planning.planner import Planned
from core.planning.retakes import first_tries
from core.planning.schedule import lightest_load
from core.records.records import Status
from core.records.requirements import by_averages
from core.records.units import UNIT, from_units
from core.words import gpa_text


def plan_section(inputs: PlanInputs, planned: Planned) -> None:
    record = inputs.record
    today = record.after_year is None
    if planned.key_lines:
        st.subheader("This year's key courses", anchor=False)
        show_html("key_courses", "key-courses", minimums=wording.key_minimums(planned))
    if planned.lines:
        st.subheader("Your grade sheet", anchor=False)
        state = f"**{literal(plan_state(planned, inputs.saved))}** " if today else ""
        st.write(state + literal(wording.sheet_summary(planned)))
        grade_sheet(inputs.draft, planned)
        for sentence in wording.elective_advice(planned):
            st.write(literal(sentence))
        st.caption("What if? Change a grade, move a course or set a pace, and the rest of the plan follows.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if planned.lines:
            _pace(inputs, planned)
        _try_a_retake(inputs, planned)
        _start_again(inputs)
    if helpful := [retake for retake in planned.plan.retakes if not retake.needed]:
        listed = "".join(f"\n- {literal(wording.retake_sentence(retake))}" for retake in helpful)
        st.write(f"**Retakes that would help**, the most gain per credit first:\n{listed}")
    if today:
        save_controls(inputs, planned)
    if today and record.ledger.gpa() is not None:
        _nearer_goal(inputs)
    if today and inputs.caller.user.role in STAFF and not by_averages(record.ledger).item():
        waivers_section(inputs, planned)
    if record.status == Status.ENROLLED and planned.planner.forecaster:
        _forecast(inputs)


def _pace(inputs: PlanInputs, planned: Planned) -> None:
    draft = inputs.draft
    program = planned.record.records.program
    key = f"pace/{inputs.key}"
    most = planned.scheduler.max_load
    loads = {from_units(load) for load in (*range(lightest_load(most), most, UNIT), most)}
    chosen = draft.choices.pacing.load
    period = "term" if planned.scheduler.calendar.dated else "year"

    def set_pace() -> None:
        draft.choices = draft.choices.at_load(st.session_state[key])

    st.session_state[key] = chosen if chosen in loads else None
    st.selectbox(
        "Pace",
        sorted(loads, reverse=True),
        index=None,
        format_func=lambda load: f"{wording.amount(program, load)} a {period}",
        key=key,
        on_change=set_pace,
        placeholder="The usual pace",
        width=220,
    )


def _try_a_retake(inputs: PlanInputs, planned: Planned) -> None:
    draft = inputs.draft
    key = f"retake/{inputs.key}"
    unavailable = {line.course for line in planned.lines} | planned.closed_codes
    tries = first_tries(planned.record)
    tries = {name: retake for name, retake in tries.items() if retake.course not in unavailable}

    def add() -> None:
        if chosen := tries.get(st.session_state[key]):
            draft.choices = draft.choices.pinning(chosen)
        st.session_state[key] = None

    if tries:
        st.selectbox(
            "Try a retake", tries, None, key=key, on_change=add, placeholder="Choose a course", width=340
        )


def _start_again(inputs: PlanInputs) -> None:
    draft = inputs.draft
    choices = draft.choices

    def change_to(changed: Choices) -> None:
        draft.choices = changed

    if choices.pins:
        st.button("Unpin all grades", on_click=change_to, args=(replace(choices, pins=frozenset()),))
    if choices.pacing.moves:
        unmoved = replace(choices, pacing=replace(choices.pacing, moves={}))
        st.button("Undo all moves", on_click=change_to, args=(unmoved,))


def _nearer_goal(inputs: PlanInputs) -> None:
    record = inputs.record
    choices = inputs.draft.choices
    goal = st.expander("A nearer goal: next term", key=f"nearer/{inputs.key}", on_change="rerun")
    if not goal.open:
        return
    with goal, messages():
        policy = record.ledger.policy
        lines = get_lines(inputs.caller, record.program)
        short = lines.probation is not None and not policy.meets(
            record.ledger.gpa() or Decimal(0), lines.probation
        )
        first = (lines.probation if short else lines.scholarship) or choices.target
        typed = st.number_input(
            "GPA by the end of next term",
            value=float(first),
            key=f"next-term/{inputs.key}",
            **gpa_field(policy),
        )
        plan = plan_next_term(
            inputs.caller, record.student_id, typed_gpa(typed), record.program, choices.pacing
        )
        st.write(f"**{literal(wording.next_term_answer(record.ledger, plan))}**")
        st.write(literal(" ".join(wording.next_term_details(plan))))
        named = {"Good standing": lines.probation, "Scholarships": lines.scholarship}
        st.caption(" ".join(f"{name}: {gpa_text(line)}." for name, line in named.items() if line is not None))


def _forecast(inputs: PlanInputs) -> None:
    """Folded, and with no target of its own, so that the page gives one chance for one target."""
    folded = st.expander("Where students like you ended up", key=f"forecast/{inputs.key}", on_change="rerun")
    if folded.open:
        with folded:
            forecast_summary(inputs.caller, inputs.record.program, inputs.record.ledger, None)
