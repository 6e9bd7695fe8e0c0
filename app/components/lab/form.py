"""Setting up a run. Three choices are in view; the rest have defaults that suit most programs."""

from typing import Any

import streamlit as st

from app.components.text import messages
from core.lab.setup import LIMITS, MODELS, OUTCOMES, TREATMENTS, VALIDATIONS, WITHOUT_CUTS, Setup, parse_cuts
from core.records.program import Program

_NUMBERS = {
    "folds": ("Folds", "For k-fold."),
    "test_percent": ("Test share, %", "For a random split."),
    "min_leaf": ("Minimal leaf size", "For trees and rules. Empty: 2% of the students, and at least 10."),
    "neighbours": ("Neighbours", None),
    "trees": ("Trees", "For bagging and the random forest."),
    "iterations": ("Boosting iterations", None),
    "keep": ("Predictors to keep", "For recursive elimination."),
    "most_students": ("Most students", "Of more than this, a random sample is studied."),
    "seed": ("Seed", "The same seed and records give the same results."),
}


def setup_form(program: Program, scores: list[str]) -> Setup | None:
    """Gives the set-up when Run is pressed."""
    chosen: dict[str, Any] = {"year": 0}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        outcome = st.selectbox("Predict", list(OUTCOMES), format_func=OUTCOMES.__getitem__, width=180)
        if program.courses:
            years = range(0 if scores else 1, program.years + 1)
            chosen["year"] = st.selectbox(
                "From",
                years,
                years.index(min(2, max(program.years - 1, 1))),
                format_func=lambda year: f"Courses up to year {year}" if year else "Scores only",
                width=220,
            )
        cuts = ""
        if outcome not in WITHOUT_CUTS:
            usual = ", ".join(f"{cut:f}" for cut in sorted(list(program.policy.degree_classes.values())[:-1]))
            label = "Cuts"
            if outcome == "high-low":
                label = "Cut"
                usual = "The median"
            cuts = st.text_input(
                f"{label} in final GPA", placeholder=usual, key=f"lab-cuts-{outcome}", width=180
            )
        pressed = st.button("Run", type="primary", icon=":material/play_arrow:")
    with st.expander("More choices", type="compact"):
        chosen |= _more(program, scores, chosen["year"])
    if pressed:
        with messages():
            return Setup(outcome=outcome, cuts=parse_cuts(cuts, outcome), **chosen)
    return None


def _more(program: Program, scores: list[str], year: int) -> dict[str, Any]:
    labels = {name: name for name in scores}
    labels |= {c.code: c.label for c in program.courses if c.year <= year and not c.same_as}
    lists = {
        "models": ("Models", MODELS, "All"),
        "predictors": ("Predictors", labels, "All"),
        "treatments": ("Oversampling and selection", TREATMENTS, "None"),
    }
    chosen: dict[str, Any] = {
        name: tuple(st.multiselect(label, list(options), format_func=options.__getitem__, placeholder=empty))
        for name, (label, options, empty) in lists.items()
    }
    with st.container(horizontal=True):
        kinds = VALIDATIONS
        chosen["validation"] = st.selectbox(
            "Validation", list(kinds), format_func=kinds.__getitem__, width=260
        )
        for name, (label, about) in _NUMBERS.items():
            chosen[name] = st.number_input(label, *LIMITS[name], getattr(Setup, name), help=about, width=160)
    chosen["tune"] = st.checkbox("Tune the leaf size and the neighbours inside each training part")
    chosen["shuffle"] = st.checkbox("Shuffle the outcomes, to check that every model falls to the baseline")
    return chosen | {"models": chosen["models"] or tuple(MODELS)}
