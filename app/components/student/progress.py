"""Plan against actual: earned value, each course since the plan was agreed, and earlier versions."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import MAIN, MUTED, show_chart
from app.components.html import show_html
from app.components.student.choices import PlanInputs
from app.components.text import chart_text, literal
from app.services.plans import Following, follow_plan, plan_student
from core.planning import wording
from core.planning.agreed import open_pins
from core.planning.earned_value import EarnedValue
from core.words import count, day, gpa_text


def progress_section(inputs: PlanInputs) -> None:
    following = follow_plan(inputs.caller, inputs.record.student_id, inputs.record.program)
    if following.value:
        _earned_value(following.value)
    if following.versions:
        _agreed(inputs, following)
    else:
        st.info(
            "No plan is agreed yet. Choose a target and save it under Plan, and new grades will be set against it here."
        )


def _earned_value(value: EarnedValue) -> None:
    st.subheader(literal(f"{value.summary}."), anchor=False)
    st.write(literal(value.outlook))
    if not value.terms:
        return
    now = value.terms[-1]
    if value.against_plan:
        earned = f"By the end of {now.term} you had earned {now.earned_credits:g}"
        st.caption(literal(f"{earned}, where the plan has {now.planned_credits:g}."))
    folded = st.expander("Earned value and its indices", key="earned-value-fold", on_change="rerun")
    if folded.open:
        with folded:
            _indices(value)


def _indices(value: EarnedValue) -> None:
    terms = value.terms
    if not value.against_plan:
        st.caption(f"With no plan, the planned GPA is {terms[-1].planned_gpa:.2f}.")
    if ahead := value.projection:
        ending = f"With both indices as they are, the degree ends in {ahead.term} with about {ahead.gpa:.2f}."
        st.caption(literal(f"{ending} This is arithmetic, not a forecast."))
    table: dict[str, list[Any]] = {
        "Term": [term.term for term in terms],
        "Planned value": [round(term.planned_value, 1) for term in terms],
        "Earned value": [round(term.earned_value, 1) for term in terms],
        "Schedule variance": [round(term.schedule_variance, 1) for term in terms],
        "Schedule index": [round(term.schedule_index, 2) for term in terms],
        "Credit variance": [round(term.credit_variance, 1) for term in terms],
        "Performance index": [round(term.performance_index, 2) for term in terms],
    }
    labels = [chart_text(term.term) for term in terms]
    traces = [
        go.Scatter(x=labels, y=table["Planned value"], name="Planned", line={"color": MUTED, "dash": "dash"}),
        go.Scatter(x=labels, y=table["Earned value"], name="Earned", line={"color": MAIN, "width": 3}),
    ]
    layout = {"xaxis": {"type": "category"}, "yaxis": {"title": "Quality points"}}
    show_chart(go.Figure(traces, layout), table, "earned-value", height=260)


def _agreed(inputs: PlanInputs, following: Following) -> None:
    record, latest = inputs.record, following.versions[0]
    st.subheader(f"The agreed plan: {gpa_text(latest.plan.target)}", anchor=False)
    since = following.comparisons[latest.version]
    if since:
        corrected = plan_student(
            inputs.caller,
            record.student_id,
            latest.plan.target,
            record.program,
            open_pins(record.ledger, latest.plan),
            pacing=latest.plan.pacing,
        )
        graded = [result for result in since if result.met is not None]
        met = sum(bool(result.met) for result in graded)
        tally = (
            f"{met} of {count(len(graded), 'new grade')} met the plan."
            if graded
            else "No new course has a grade."
        )
        st.write(
            literal(
                f"{tally} Corrected for them: {wording.answer(corrected)} The corrected sheet is under Plan."
            )
        )
    names = {
        f"{gpa_text(v.plan.target)}, saved by {v.saved_by} on {day(v.saved_at)} (version {v.version})": v
        for v in following.versions
    }
    if len(names) > 1:
        saved = names[st.selectbox("Version", names, key=f"version/{inputs.key}/{latest.version}", width=440)]
    else:
        saved = latest
        st.caption(literal(f"Saved by {saved.saved_by} on {day(saved.saved_at)}."))
    done = following.comparisons[saved.version]
    finished = {result.line.course for result in done}
    rows = (
        [(r.line, r) for r in done],
        [(line, None) for line in saved.plan.sheet if line.course not in finished],
    )
    show_html("comparison", "comparison", rows=[*rows[0], *rows[1]])
