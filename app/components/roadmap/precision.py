"""The charts of the splitting-value study."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from app.components.charts import ACCENT, MAIN, MUTED, show_chart
from core.arrays import Floats, Ints
from core.roadmap.publishing import Precision
from core.roadmap.study import Curve, Levels, Study
from core.words import count

CHART_HEIGHT = 260
ERROR_BANDS = 15  # Odd, so that the middle one holds the errors near zero.
MOST_MARKERS = 40  # From so many points on, markers would hide the line.
LONGEST_LINEAR_AXIS = 400  # Beyond it, the small values that matter most would be squeezed together.


def verdict(study: Study, precision: Precision, leaves: int) -> None:
    training, known, _ = study.sample.parts
    outcome = study.sample.outcome
    who = "graduates" if outcome.is_final else "students"
    agreement = (
        "" if np.isnan(precision.correlation) else f" and correlates with it at {precision.correlation:.2f}"
    )
    st.subheader(
        f"On {len(precision.errors):,} {who} it never saw, this tree misses the {outcome.noun} by "
        f"{precision.rmse:.2f}{agreement}.",
        anchor=False,
    )
    dropped = precision.levels.leaves[precision.levels.chosen] - leaves
    st.caption(
        f"The miss is a root mean squared error. The tree has {leaves} leaves; it was grown on {training.stop:,} "
        f"{who} and cross-validated in ten folds with {known.stop - training.stop:,} more."
        + (f" Pruning left {count(dropped, 'more fork')}, which other {who} contradicted." if dropped else "")
    )


def error_chart(curve: Curve, splitting: int) -> None:
    st.markdown("**Error by splitting value**, before pruning")
    lines = {"Cross-validated": curve.cross_validated_rmse, "Test": curve.test_rmse}
    _line_chart("Splitting value", curve.values, "Root mean squared error", lines, splitting, "error")


def correlation_chart(curve: Curve, splitting: int) -> None:
    st.markdown("**Correlation by splitting value**, before pruning")
    lines = {"Test": curve.test_correlation}
    _line_chart("Splitting value", curve.values, "Pearson correlation", lines, splitting, "correlation")


def pruning_chart(levels: Levels) -> None:
    st.markdown("**Cost of each pruning level**")
    lines = {"Cross-validated": levels.cross_validated, "Resubstitution": levels.resubstitution}
    _line_chart(
        "Leaves", levels.leaves, "Mean squared error", lines, int(levels.leaves[levels.chosen]), "pruning"
    )


def spread_chart(errors: Floats) -> None:
    low, high = np.quantile(errors, [0.1, 0.9])
    st.markdown(f"**Spread of test errors**: eight in ten lie from {low:+.2f} to {high:+.2f}")
    widest = float(np.abs(errors).max()) or 1.0
    students, edges = np.histogram(errors, ERROR_BANDS, (-widest, widest))
    middles = ((edges[:-1] + edges[1:]) / 2).round(3)
    titles = {
        "xaxis_title": "Estimated less actual GPA",
        "yaxis_title": "Test students",
        "bargap": 0.08,
    }
    figure = go.Figure(go.Bar(x=middles, y=students, marker_color=MAIN), titles)
    show_chart(
        figure,
        {"Error": middles.tolist(), "Test students": students.tolist()},
        "precision-spread",
        CHART_HEIGHT,
    )


def _line_chart(x_name: str, x: Ints, y_name: str, lines: dict[str, Floats], chosen: int, key: str) -> None:
    figure = go.Figure(layout={"xaxis_title": x_name, "yaxis_title": y_name, "hovermode": "x unified"})
    for name, y in lines.items():
        line = (
            {"color": MAIN}
            if name == "Cross-validated"
            else {"color": ACCENT, "dash": "dash" if len(lines) > 1 else "solid"}
        )
        figure.add_scatter(
            x=x,
            y=y.round(4),
            name=name,
            line=line,
            mode="lines+markers" if len(x) < MOST_MARKERS else "lines",
        )
    mark = {
        "type": "line",
        "x0": chosen,
        "x1": chosen,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "name": f"Chosen: {chosen}",
    }
    figure.update_layout(
        shapes=[mark | {"line": {"color": MUTED, "dash": "dot"}, "showlegend": True}], showlegend=True
    )
    if x[-1] > LONGEST_LINEAR_AXIS:
        figure.update_xaxes(type="log")
    table = {x_name: x.tolist()} | {name: y.round(4).tolist() for name, y in lines.items()}
    show_chart(figure, table, f"precision-{key}", CHART_HEIGHT)
