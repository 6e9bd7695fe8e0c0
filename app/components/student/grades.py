"""The transcript, and the GPA over time running on into the forecast."""

from decimal import Decimal

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, BAND, MAIN, MUTED, show_chart
from app.components.html import show_html
from app.components.student.choices import PlanInputs
from app.components.text import chart_text, literal
from core.planning.planner import Planned
from core.records.transcript import Transcript, transcript
from core.words import gpa_text

END = "Forecast"


def grades_section(inputs: PlanInputs, planned: Planned | None) -> None:
    ledger = inputs.record.ledger
    whole, program = transcript(ledger), ledger.records.program
    if not whole.terms:
        st.info("No grades yet. They appear here with the first upload that has one.")
        return
    if whole.gpa is not None:
        _chart(inputs, whole, planned)
        printed = program.policy.print_gpa(whole.gpa)
        if whole.recorded_gpa is not None and program.policy.print_gpa(whole.recorded_gpa) != printed:
            why = ", with every course counting the same" if program.credits_assumed else ""
            st.caption(
                literal(f"The registrar records {whole.recorded_gpa}. These grades give {printed}{why}.")
            )
    show_html(
        "transcript",
        "transcript",
        terms=whole.terms,
        results=whole.term_results,
        printed=program.policy.print_gpa,
        show_credits=not program.credits_assumed,
    )


def _chart(inputs: PlanInputs, whole: Transcript, planned: Planned | None) -> None:
    policy = inputs.record.ledger.policy
    terms = [term for term in whole.terms if term.cumulative_gpa is not None and term.gpa is not None]
    if not terms:
        return
    labels = [chart_text(term.label) for term in terms]
    own = [float(policy.print_gpa(term.gpa or Decimal(0))) for term in terms]
    overall = [float(policy.print_gpa(term.cumulative_gpa or Decimal(0))) for term in terms]
    traces = [
        go.Scatter(
            x=labels, y=overall, name="Overall", mode="lines+markers", line={"color": MAIN, "width": 3}
        ),
        go.Scatter(
            x=labels, y=own, name="That term", mode="markers", marker={"color": MUTED, "symbol": "diamond"}
        ),
    ]
    table = {
        "Term": [term.label for term in terms],
        "That term": [f"{gpa:.{policy.decimals}f}" for gpa in own],
        "Overall": [f"{gpa:.{policy.decimals}f}" for gpa in overall],
    }
    # From the earned grades alone, as the rest of the chart is.
    forecaster = planned.planner.forecaster if planned else None
    if forecaster and (forecast := forecaster.predict_student(inputs.record.ledger)).comparable:
        low, gpa, high = (round(each, 2) for each in (forecast.low, forecast.gpa, forecast.high))
        last, name = labels[-1], f"Forecast {gpa:.2f}, likely {low:.2f}–{high:.2f}"
        band = {
            "fill": "toself",
            "fillcolor": BAND,
            "line": {"width": 0},
            "showlegend": False,
            "hoverinfo": "skip",
        }
        traces += [
            go.Scatter(x=[last, END, END], y=[overall[-1], low, high], mode="lines", **band),
            go.Scatter(
                x=[last, END],
                y=[overall[-1], gpa],
                name=name,
                mode="lines",
                line={"color": MAIN, "dash": "dot"},
            ),
        ]
        labels.append(END)
        for column, cell in zip(table.values(), (END, "", name), strict=True):
            column.append(cell)
    aim, name = [float(inputs.draft.choices.target)] * 2, f"Target {gpa_text(inputs.draft.choices.target)}"
    traces.append(
        go.Scatter(
            x=[labels[0], labels[-1]], y=aim, name=name, mode="lines", line={"color": ACCENT, "dash": "dash"}
        )
    )
    layout = {
        "xaxis": {"type": "category"},
        "yaxis": {"title": "GPA", "autorange": "reversed" if policy.lower_is_better else True},
    }
    show_chart(go.Figure(traces, layout), table, "gpa-over-time", height=280)
    if forecaster and END in labels and forecaster.source.note:
        st.caption(literal(forecaster.source.note))
