"""A result table on the page, as its chart where it has one."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, MAIN, MUTED, SECOND, show_chart
from app.components.text import chart_text, literal
from core.lab.results import ResultTable, print_cell
from core.lab.setup import BASELINE, LABELS

MOST_BARS = 20
LONGEST_LABEL = 30
_COLUMN_FORMATS = {"count": "localized", "share": "%.1f%%", "change": "%+.1f%%", "number": "%.3f"}


def show_table(table: ResultTable) -> None:
    st.subheader(table.title, anchor=False)
    cut_short = table.chart in ("ranges", "bars") and len(table.rows) > MOST_BARS
    st.caption(literal(table.note + (f" The chart has the first {MOST_BARS}." if cut_short else "")))
    if table.chart:
        figure, height = _CHARTS[table.chart](table)
        printed = dict(zip(table.columns, zip(*table.printed(), strict=True), strict=True))
        show_chart(figure, printed, f"lab-{table.title}", height)
    elif "Rule" in table.columns:
        # A grid would cut long sentences short.
        st.table(
            [dict(zip(table.columns, map(literal, row), strict=True)) for row in table.printed()],
            border="horizontal",
        )
    else:
        _grid(table)


def _grid(table: ResultTable) -> None:
    """Numbers stay numbers, so that a column sorts as one expects."""
    data: dict[str, list[Any]] = table.by_column()
    config = {}
    for name, kind in table.columns.items():
        if kind == "p":
            data[name] = [print_cell(cell, kind) for cell in data[name]]
        elif kind != "text":
            config[name] = st.column_config.NumberColumn(format=_COLUMN_FORMATS[kind])
        if kind in ("share", "change"):
            data[name] = [cell and 100 * cell for cell in data[name]]
    height: Any = "content" if len(table.rows) <= 16 else "auto"
    st.dataframe(data, column_config=config, hide_index=True, height=height, placeholder="–")


def _axis(table: ResultTable) -> dict[str, str]:
    return {"tickformat": ".1~%" if list(table.columns.values())[1] == "share" else ".3~f"}


def _sideways(table: ResultTable, trace: Callable[..., Any]) -> tuple[go.Figure, int]:
    """One line per row, the first on top. Rows are placed by number, as two shortened names may be alike."""
    first, *numbers = (column[:MOST_BARS] for column in table.by_column().values())
    places = list(range(len(first)))
    names = [str(name) for name in first]
    short = [name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}…" for name in names]
    figure = go.Figure(trace(names, *numbers))
    figure.update_traces(
        y=places, hovertext=list(map(chart_text, names)), hovertemplate="%{hovertext}: %{x}<extra></extra>"
    )
    figure.update_yaxes(
        tickvals=places, ticktext=list(map(chart_text, short)), range=[len(names) - 0.4, -0.6], zeroline=False
    )
    figure.update_xaxes(title=list(table.columns)[1], showgrid=True, **_axis(table))
    return figure, 70 + 26 * len(names)


def _bars(_names: list[str], values: list[float]) -> go.Bar:
    return go.Bar(x=values, orientation="h", marker_color=MAIN)


def _ranges(
    names: list[str], values: list[float], low: list[float], high: list[float], *_rest: object
) -> go.Scatter:
    below, above = (
        [abs((end or 0) - (v or 0)) for v, end in zip(values, ends, strict=True)] for ends in (low, high)
    )
    return go.Scatter(
        x=values,
        mode="markers",
        marker={"size": 10, "color": [ACCENT if name == LABELS[BASELINE] else MAIN for name in names]},
        error_x={"array": above, "arrayminus": below, "color": MUTED, "width": 0},
    )


def _lines(table: ResultTable) -> tuple[go.Figure, int]:
    (along, steps), *series = table.by_column().items()
    figure = go.Figure()
    looks = zip(cycle((MAIN, ACCENT, SECOND, MUTED)), cycle(("solid", "dash", "dot")), strict=False)
    for (name, values), (colour, dash) in zip(series, looks, strict=False):
        figure.add_scatter(
            x=steps, y=values, name=chart_text(name), mode="lines", line={"color": colour, "dash": dash}
        )
    figure.update_xaxes(title=along, dtick=1 if len(steps) <= 10 else None)
    figure.update_yaxes(**_axis(table))
    return figure, 360


def _heat(table: ResultTable) -> tuple[go.Figure, int]:
    names = [chart_text(name) for name in list(table.columns)[1:]]
    colours = [ACCENT, "#eef1f0", MAIN]
    hover = "%{y} with %{x}: %{z:.2f}<extra></extra>"
    values = [row[1:] for row in table.rows]
    figure = go.Figure(
        go.Heatmap(z=values, x=names, y=names, zmin=-1, zmax=1, colorscale=colours, hovertemplate=hover)
    )
    figure.update_traces(
        texttemplate="%{z:.2f}" if len(names) <= 10 else "", colorbar_thickness=12, xgap=1, ygap=1
    )
    figure.update_xaxes(type="category")
    figure.update_yaxes(type="category", autorange="reversed", showgrid=False)
    return figure, min(240 + 18 * len(names), 900)


_CHARTS: dict[str, Callable[[ResultTable], tuple[go.Figure, int]]] = {
    "ranges": lambda table: _sideways(table, _ranges),
    "bars": lambda table: _sideways(table, _bars),
    "lines": _lines,
    "grid": _heat,
}
