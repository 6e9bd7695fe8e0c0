"""The editor of a grading policy, and its live example."""

from decimal import Decimal
from typing import Any

import pandas as pd
import streamlit as st

from app.components.text import literal
from core.errors import GradepathError
from core.intake import cells
from core.intake.example import example_lines, try_policy
from core.records.policy import REPEAT_WORDS, Policy
from core.records.policy_file import policy_from

_LISTS_OF_MARKS = ("credit_only", "transfer", "ignored", "in_progress")


def policy_editor(policy: Policy, key: str) -> Policy:
    """Every control is drawn before any is read, so that a slip in one does not make the others vanish."""
    typed: dict[str, Any] = {}

    def text(name: str, label: str, value: object, hint: str = "", width: int = 170) -> None:
        shown = (
            ", ".join(map(str, value)) if isinstance(value, tuple) else "" if value is None else str(value)
        )
        typed[name] = label, st.text_input(label, shown, key=f"{key}-{name}", placeholder=hint, width=width)

    marks, rules, final = st.tabs(["Marks", "Repeats", "Final mark"])
    with marks:
        with st.container(horizontal=True):
            text("passing", "Weakest passing points", policy.passing)
            text("credit_only", "Earn credit only", policy.credit_only, "P, S")
            text("transfer", "Transfer credit", policy.transfer, "TR")
        text("ignored", "Ignored: no credit, and outside the GPA", policy.ignored, "W, I", 542)
        text("in_progress", "In progress: the grade is yet to come", policy.in_progress, "IP", 542)
        grades = _pairs(policy.grades, "Mark", "Points", f"{key}-grades")
        st.caption("Where marks are numbers that are their own points:")
        with st.container(horizontal=True):
            for name, label in (("lowest", "From"), ("highest", "To"), ("step", "In steps of")):
                text(name, label, getattr(policy.numeric, name, None))
        lower = st.checkbox("Lower is better", policy.lower_is_better, key=f"{key}-lower")
    with rules:
        rule = list(REPEAT_WORDS).index(policy.repeats)
        repeats = st.radio(
            "When a course is repeated", list(REPEAT_WORDS), rule, REPEAT_WORDS.__getitem__, f"{key}-repeats"
        )
        text(
            "replacement_cap",
            "Most credits that retakes may replace",
            policy.replacement_cap,
            "No limit",
            300,
        )
        st.caption("A repeat flag in the registrar's file outranks this rule.")
    with final:
        passed_only = st.checkbox("Count passed courses only", policy.passed_only, key=f"{key}-passed")
        start_afresh = st.checkbox(
            "After a change of major, count only courses that this program has too",
            policy.start_afresh,
            key=f"{key}-afresh",
        )
        with st.container(horizontal=True):
            text("year_weights", "Weights of the years", policy.year_weights, "None: by credits")
            text("cap", "Highest GPA reported", policy.cap, "No cap")
            text("graduation_gpa", "GPA needed to graduate", policy.graduation_gpa, "None")
        with st.container(horizontal=True):
            decimals = st.number_input("Decimals", 0, 4, policy.decimals, key=f"{key}-decimals", width=170)
            ways = ["truncate", "round"]
            rounding = st.radio(
                "Further digits",
                ways,
                ways.index(policy.rounding),
                str.capitalize,
                f"{key}-rounding",
                horizontal=True,
            )
        classes = _pairs(policy.classes, "Degree class", "Weakest GPA", f"{key}-classes")

    scale = {name: _number(*typed[name]) for name in ("lowest", "highest", "step")}
    label, weights = typed["year_weights"]
    return policy_from(
        {name: _number(*typed[name]) for name in ("passing", "replacement_cap", "cap", "graduation_gpa")}
        | {name: typed[name][1].replace(",", " ").split() for name in _LISTS_OF_MARKS}
        | {name: _table(rows) for name, rows in (("grades", grades), ("classes", classes))}
        | {
            "numeric": scale if any(value is not None for value in scale.values()) else None,
            "year_weights": [
                _number(label, weight) for weight in weights.replace(":", " ").replace(",", " ").split()
            ],
            "lower_is_better": lower,
            "repeats": repeats,
            "passed_only": passed_only,
            "start_afresh": start_afresh,
            "decimals": decimals,
            "rounding": rounding,
            "name": policy.name,
        }
    )


def _pairs(table: dict[str, Decimal], name: str, value: str, key: str) -> list[list[str]]:
    """As text, so that 3.67 stays exactly that."""
    frame = pd.DataFrame({name: list(table), value: list(map(str, table.values()))}, dtype="str")
    edited = st.data_editor(
        frame, key=key, num_rows="dynamic", hide_index=True, width=356, height=min(35 * len(table) + 73, 283)
    )
    return [[cell.strip() for cell in row] for row in edited.fillna("").to_numpy().tolist() if any(row)]


def _table(rows: list[list[str]]) -> dict[str, Decimal | None]:
    names = [name for name, _ in rows]
    if not all(map(all, rows)) or len(set(names)) < len(names):
        raise GradepathError("Each row of a table needs a name of its own and a number.")
    return {name: _number(name, text) for name, text in rows}


def _number(label: str, text: str) -> Decimal | None:
    try:
        return cells.number(text) if text.strip() else None
    except ValueError as problem:
        raise GradepathError(f"{label}: “{text}” {problem}.") from None


def live_example(policy: Policy, start: Policy, key: str) -> None:
    answer = st.container()
    frame = pd.DataFrame(example_lines(start), columns=["Year", "Course", "Credits", "Grade"], dtype="str")
    # Left to themselves the columns overflow the narrow panel, and hide the grades.
    widths = {"Year": 50, "Course": 85, "Credits": 70, "Grade": 65}
    edited = st.data_editor(
        frame,
        key=f"{key}-example",
        num_rows="dynamic",
        hide_index=True,
        column_config={name: st.column_config.TextColumn(width=width) for name, width in widths.items()},
    ).fillna("")
    lines = [
        (y, course, credits, grade)
        for y, course, credits, grade in edited.to_numpy().tolist()
        if y and course
    ]
    if not lines:
        return
    result = try_policy(policy, lines)
    gpa = "no GPA yet" if result.gpa is None else f"a GPA of {policy.print_gpa(result.gpa)}"
    answer.subheader(f"This example has {gpa}", anchor=False)
    answer.caption(
        f"{result.gpa_credits} credits in the GPA and {result.earned_credits} earned. Change any cell to try your own."
    )
    notes = [
        f"{line.course} {line.grade}: {line.note}"
        for term in result.terms
        for line in term.lines
        if line.note
    ]
    st.markdown("\n".join(f"- {literal(note)}" for note in notes))
