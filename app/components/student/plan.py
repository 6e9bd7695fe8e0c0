"""The plan: this year's key courses, the grade sheet with its what-if, retakes, and a nearer goal."""

from decimal import Decimal

import streamlit as st

from app.components.forecast import forecast_summary
from app.components.html import Action, show_html
from app.components.student.choices import PlanInputs, gpa_input
from app.components.text import literal, messages
from app.services.lines import get_lines
from app.services.plans import agree_plan, agreed_plans, plan_next_term
from core.planning import wording
from core.planning.plan import SheetLine
from core.planning.planner import Planned, suggested_target
from core.planning.retakes import first_tries
from core.records.records import Status
from core.records.suppose import Supposed
from core.words import day, gpa_text


def plan_section(choices: PlanInputs, planned: Planned) -> None:
    record = choices.record
    if planned.route and planned.key_lines:
        st.subheader("This year's key courses", anchor=False)
        show_html("key_courses", "key-courses", minimums=wording.key_minimums(planned))
        st.caption(literal(wording.route_history(planned)))
    if planned.plan.sheet or planned.plan.retakes or planned.pinned:
        st.subheader("Your grade sheet", anchor=False)
        said = [
            wording.sheet_summary(planned),
            *wording.chance_now(planned.plan, planned.chance),
            *wording.chance_after(planned),
        ]
        st.write(literal(" ".join(said)))
        st.caption(
            "What if? Change any grade, and the rest of the sheet, the roadmap and the forecast follow."
        )
        _sheet(choices, planned)
    _retakes(choices, planned)
    if choices.after_year is None and planned.plan.sheet_gpa is not None:
        _agreeing(choices)
    if record.status == Status.ENROLLED:
        forecast_summary(choices.caller, record.program, planned.ledger, planned.plan.target)
        if planned.pinned and planned.chance is not None:
            st.caption("The forecast takes the pinned grades as earned.")

    if choices.after_year is None and record.ledger.gpa() is not None:
        _nearer_goal(choices)


def _sheet(choices: PlanInputs, planned: Planned) -> None:
    program = planned.ledger.records.program
    grades = [grade.text for grade in reversed(program.ladder)]
    lines = planned.lines
    rows: dict[int, list[tuple[SheetLine, bool, bool]]] = {}
    for line in lines:
        pinned = any(line is pin for pin in planned.pinned)
        rows.setdefault(line.year, []).append((line, pinned, pinned or line.course not in choices.pins))

    def change(action: Action) -> None:
        line = next((line for line in lines if line.course == action.subject), None)
        if action.name == "unpin":
            choices.pins.pop(action.subject, None)
        elif line and action.value in grades:
            choices.pins[line.course] = Supposed(line.course, action.value, line.credits)

    gpas = {
        stone.year: program.policy.print_gpa(stone.gpa)
        for stone in planned.milestones
        if stone.gpa is not None
    }
    show_html(
        "sheet",
        "sheet",
        change,
        years=rows,
        gpas=gpas,
        grades=grades,
        show_credits=not program.credits_assumed,
    )


def _retakes(choices: PlanInputs, planned: Planned) -> None:
    ledger, plan = choices.record.ledger, planned.plan
    if helpful := [retake for retake in plan.retakes if not retake.needed]:
        listed = "".join(f"\n- {literal(wording.retake_sentence(retake))}" for retake in helpful)
        st.write(f"**Retakes that would help**, the most gain per credit first:\n{listed}")
    key = f"retake/{choices.key}"
    passed = {
        name: retake for name, retake in first_tries(ledger).items() if retake.course not in choices.pins
    }

    def add() -> None:
        if chosen := passed.get(st.session_state[key]):
            choices.pins[chosen.course] = chosen
        st.session_state[key] = None

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if passed:
            st.selectbox(
                "Try a retake", passed, None, key=key, on_change=add, placeholder="Choose a course", width=340
            )
        if choices.pins:
            st.button("Unpin all grades", on_click=choices.pins.clear)


def _agreeing(choices: PlanInputs) -> None:
    caller, record = choices.caller, choices.record
    seen_key = f"seen/{choices.key}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save as the agreed plan", type="primary", icon=":material/handshake:"):
            with messages():
                pins = list(choices.pins.values())
                agree_plan(
                    caller,
                    record.student_id,
                    choices.target,
                    record.program,
                    pins,
                    st.session_state.get(seen_key, 0),
                )
                st.toast("Saved. Student and advisor both see it under Progress.")
        latest = agreed_plans(caller, record.student_id, record.program)[:1]
        st.session_state[seen_key] = latest[0].version if latest else 0
        for saved in latest:
            st.caption(
                literal(
                    f"Agreed plan: {gpa_text(saved.plan.target)}, saved by {saved.saved_by} on {day(saved.saved_at)}."
                )
            )


def _nearer_goal(choices: PlanInputs) -> None:
    record, policy = choices.record, choices.record.ledger.policy
    lines, gpa = get_lines(choices.caller, record.program), record.ledger.gpa() or Decimal(0)
    short = lines.probation is not None and not policy.meets(gpa, lines.probation)
    goal = st.expander(
        "A nearer goal: next term", expanded=short, key=f"nearer/{choices.key}", on_change="rerun"
    )
    if not goal.open:
        return
    with goal, messages():
        first = (lines.probation if short else lines.scholarship) or suggested_target(record.ledger)
        target = gpa_input("GPA by the end of next term", policy, first, f"next-term/{choices.key}")
        plan = plan_next_term(choices.caller, record.student_id, target, record.program)
        st.write(f"**{literal(wording.next_term_answer(record.ledger.records.program, plan))}**")
        if grades := plan.grades():
            st.write(
                literal(f"For example: {', '.join(f'{each.grade} in {each.course}' for each in grades)}.")
            )
        named = {"Good standing": lines.probation, "Scholarships": lines.scholarship}
        st.caption(" ".join(f"{name}: {gpa_text(line)}." for name, line in named.items() if line is not None))
