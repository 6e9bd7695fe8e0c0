"""How entering students fared, by cohort, program and audit group."""

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, MAIN, MUTED, SECOND, draw
from app.components.html import show_html
from app.components.text import chart_text, literal
from core.outcomes import tables
from core.outcomes.cohorts import SMALL_PROGRAMS, Fared
from core.outcomes.findings import DID, main_measure
from core.outcomes.summary import Outcomes
from core.outcomes.tables import HEADINGS, Table

MOST_BARS = 20
_BAR_HEIGHT = 26  # Pixels.
_LINES = (("returned", MAIN, "solid"), ("on_time", ACCENT, "dot"), ("extended", SECOND, "dash"))


def show_table(table: Table, key: str) -> None:
    show_html("table", key, look="figures", title=table.title, header=table.header, rows=table.rows)
    st.caption(literal(" ".join(table.notes)))


def cohorts_section(outcomes: Outcomes) -> None:
    if not outcomes.cohorts:
        st.info("No cohort of ten or more entered here. The whole university counts small intakes together.")
        return
    names = [chart_text(cohort.name) for cohort in outcomes.cohorts]
    traces = []
    for measure, colour, dash in _LINES:
        shares = [row.rates[measure].share if measure in row.rates else None for row in outcomes.cohorts]
        if sum(share is not None for share in shares) > 1:
            line = {"color": colour, "dash": dash}
            traces.append(
                go.Scatter(x=names, y=shares, name=HEADINGS[measure], mode="lines+markers", line=line)
            )
    if traces:
        layout = {
            "xaxis": {"type": "category", "title": "Entering cohort"},
            "yaxis": {"tickformat": ".0%", "range": [0, 1.04]},
            "showlegend": True,
        }
        draw(go.Figure(traces, layout), "cohorts")
    show_table(tables.cohort_table(outcomes), "cohort-figures")


def programs_section(outcomes: Outcomes) -> None:
    _bars(outcomes, [row for row in outcomes.programs if row.name != SMALL_PROGRAMS], "programs")
    show_table(tables.program_table(outcomes), "program-figures")


def groups_section(outcomes: Outcomes) -> None:
    if not outcomes.groups:
        st.info(
            "No audit group is large enough to show. To bring groups, import a file with a `group` column."
        )
        return
    _bars(outcomes, outcomes.groups, "groups")
    show_table(tables.group_table(outcomes), "group-figures")


def _bars(outcomes: Outcomes, largest_first: list[Fared], key: str) -> None:
    measure = main_measure(outcomes)
    if measure is None or outcomes.total is None:
        return
    judged = [row for row in largest_first if measure in row.rates]
    shares = {row.name: row.rates[measure].share for row in judged[:MOST_BARS]}
    if len(shares) < 2:
        return
    names = sorted(shares, key=shares.__getitem__)
    bars = go.Bar(
        x=[shares[name] for name in names],
        y=list(map(chart_text, names)),
        orientation="h",
        marker_color=MAIN,
        texttemplate="%{x:.0%}",
        textposition="inside",
        insidetextanchor="start",
        textfont={"color": "white"},
    )
    layout = {"xaxis": {"tickformat": ".0%", "range": [0, 1]}, "yaxis": {"type": "category"}}
    figure = go.Figure(bars, layout)
    overall = outcomes.total.rates[measure].share
    figure.add_vline(overall, line={"color": MUTED, "dash": "dash"})
    which = f", in the {MOST_BARS} largest" if len(judged) > MOST_BARS else ""
    st.write(f"The share who {DID[measure]}{which}. The dashed line is everyone's {overall:.0%}.")
    draw(figure, key, height=_BAR_HEIGHT * (len(names) + 2))
