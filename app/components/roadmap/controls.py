"""Choosing a roadmap, and a GPA to try on it."""

from decimal import Decimal

import streamlit as st

from core.records.policy import Policy
from core.records.program import Program
from core.roadmap.model import Roadmap, RoadmapKind, kinds_of, roadmap_years
from core.roadmap.wording import KIND_NAMES

KIND_HELP = (
    "**Personal** starts from the prior GPA and forks only on this year's grades. **With prior GPA** may "
    "fork on that GPA too. **This year only** leaves earlier years aside."
)


def pick_year(program: Program, key: str, default: int = 1) -> int:
    years = roadmap_years(program)
    if len(years) < 2:
        return 1
    return st.segmented_control(
        "Year of study",
        years,
        default=min(default, years[-1]),
        required=True,
        format_func="Year {}".format,
        key=key,
    )


def pick_kind(year: int, default: RoadmapKind, key: str) -> RoadmapKind:
    kinds = kinds_of(year)
    if len(kinds) == 1:
        return kinds[0]
    return st.segmented_control(
        "Kind of roadmap",
        kinds,
        default=default,
        required=True,
        format_func=KIND_NAMES.__getitem__,
        key=key,
        help=KIND_HELP,
    )


def pick_track(roadmap: Roadmap, key: str) -> Roadmap:
    """Asked only where some track takes other courses and has a roadmap of its own."""
    if roadmap.other_tracks is None:
        return roadmap
    main = ", ".join(sorted(track or "No track" for track in roadmap.tracks or ()))
    others = st.selectbox(
        "Track",
        (False, True),
        format_func=lambda other: "Other tracks" if other else main,
        key=key,
        width=200,
    )
    return roadmap.other_tracks if others else roadmap


def optional_gpa(label: str, policy: Policy, placeholder: str, key: str) -> Decimal | None:
    lowest, highest = map(float, policy.span)
    gpa = st.number_input(
        label,
        min_value=lowest,
        max_value=highest,
        value=None,
        step=0.1,
        format="%.2f",
        key=key,
        placeholder=placeholder,
        width=150,
    )
    return None if gpa is None else Decimal(f"{gpa:.2f}")
