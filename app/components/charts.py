"""One look for every chart, and a table beside each for those who cannot see it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from app.components.html import show_html

# Each has a contrast of at least 3:1 on both the light and the dark page.
MAIN = "#1d9196"
ACCENT = "#c9722a"
SECOND = "#7a7ee0"
MUTED = "#7d8c8e"
BAND = "rgba(29, 145, 150, 0.18)"


def draw(figure: go.Figure, key: str, height: int = 320) -> None:
    """For a chart whose numbers the page shows anyway."""
    # Assigned one by one, which takes a third of the time that update_layout does.
    figure.layout.height = height
    figure.layout.dragmode = False
    figure.layout.margin = {"l": 0, "r": 8, "t": 8, "b": 0}
    figure.layout.legend = {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0}
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def show_chart(figure: go.Figure, table: Mapping[str, Sequence[Any]], key: str, height: int = 320) -> None:
    draw(figure, key, height)
    numbers = st.expander("As a table", key=f"{key}-table", on_change="rerun", type="compact")
    if numbers.open:
        rows = [list(map(_cell, row)) for row in zip(*table.values(), strict=True)]
        with numbers:
            show_html(
                "table",
                f"{key}-numbers",
                look="numbers",
                title="The chart's numbers",
                header=list(table),
                rows=rows,
            )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{round(value, 4):g}"
    return "" if value is None else str(value)
