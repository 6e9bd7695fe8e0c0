"""The form of a program's advising rules. It keeps what was typed when somebody else saves first."""

import secrets
from dataclasses import dataclass, field
from decimal import Decimal

import streamlit as st

from app.components.actions import Action
from app.components.text import literal
from app.services.access import Caller
from app.services.lines import get_lines, set_lines
from core.caseload.lines import MOST_RULES, MOST_TERMS_RUNNING, Lines, Measure, StandingRule
from core.errors import GradepathError
from core.words import gpa_text

FIELDS = {
    "probation": ("Probation line", "Flags a GPA or a forecast that falls short of it."),
    "scholarship": ("Scholarship line", "Flags students who have just crossed it, or are forecast to."),
    "honours": ("Honours line", "Marks candidates from their second year on. It queues nobody."),
    "key_target": (
        "Key courses aim at",
        "Flags grades that close every route to this GPA, unless a plan is agreed.",
    ),
    "drop": ("Sharp drop", "Flags a term that is this much worse than the GPA before it."),
}
BLANK_RULES = 2


@dataclass
class _Edit:
    seen: Lines  # What the form began from.
    key: str = field(default_factory=secrets.token_hex)  # A new one resets the fields.
    saved: bool = False


def lines_form(caller: Caller, program: str) -> None:
    stored = get_lines(caller, program)
    edit = _edit(program, stored)
    if stored.probation is None and not stored.rules:
        st.info("When does your university warn a student? Enter its probation line or its standing rules.")
    with st.form(edit.key, width=760):
        in_conflict = stored != edit.seen
        if in_conflict:
            st.warning(literal(f"Somebody else has saved meanwhile. {_differences(edit.seen, stored)}"))
        lines = {name: _line_field(edit, name) for name in FIELDS}
        st.subheader("Standing rules", anchor=False)
        st.caption(
            "“Under 3, or under 4 twice running” is two rules. Give a share in percent. Clear a row to drop it."
        )
        rows = [*edit.seen.rules, *[None] * BLANK_RULES][:MOST_RULES]
        typed = [_rule_fields(f"{edit.key}/{number}", number, rule) for number, rule in enumerate(rows, 1)]

        def save(seen: Lines) -> None:
            rules = tuple(dict.fromkeys(rule for row in typed if (rule := _rule(*row))))
            set_lines(caller, program, Lines(**lines, rules=rules), seen)
            edit.saved = True

        def discard() -> None:
            edit.seen = stored
            edit.key = secrets.token_hex()

        with st.container(horizontal=True):
            if in_conflict:
                # Tied to the change that is shown, so that a third one is not overwritten unseen.
                overwriting = Action[None]("overwrite lines", edit.key, stored)
                overwriting.submit_button("Save mine instead", lambda: save(stored))
                Action[None]("discard lines", edit.key).submit_button("Take theirs", discard)
            else:
                Action[None]("save lines", edit.key).submit_button(
                    "Save", lambda: save(edit.seen), type="primary"
                )


def _edit(program: str, stored: Lines) -> _Edit:
    """A new edit begins after a save, and when the page is opened: then its fields are not in the session."""
    edit: _Edit | None = st.session_state.get(f"lines/{program}")
    if edit and edit.saved:
        st.toast("Saved. Caseloads follow in a moment.")
    if edit is None or edit.saved or f"{edit.key}/probation" not in st.session_state:
        edit = _Edit(stored)
        st.session_state[f"lines/{program}"] = edit
    return edit


def _line_field(edit: _Edit, name: str) -> Decimal | None:
    label, effect = FIELDS[name]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        line = _number(label, f"{edit.key}/{name}", getattr(edit.seen, name), placeholder="Off")
    row.caption(effect)
    return line


def _number(label: str, key: str, value: Decimal | None, placeholder: str) -> Decimal | None:
    # Seeded through the session, since a field that is given a value cannot be cleared.
    st.session_state.setdefault(key, None if value is None else float(value))
    typed = st.number_input(
        label, value=None, step=0.05, format="%.2f", key=key, placeholder=placeholder, width=170
    )
    return None if typed is None else Decimal(f"{typed:.2f}")


def _rule_fields(
    key: str, number: int, rule: StandingRule | None
) -> tuple[Measure | None, Decimal | None, int]:
    st.session_state.setdefault(f"{key}/measure", rule and rule.measure)
    with st.container(horizontal=True):
        measure = st.selectbox(
            f"Rule {number}",
            list(Measure),
            index=None,
            format_func=str,
            key=f"{key}/measure",
            placeholder="None",
        )
        line = _number("Is short of", f"{key}/line", rule.line if rule else None, placeholder="")
        terms = st.number_input(
            "Terms running", 1, MOST_TERMS_RUNNING, rule.terms if rule else 1, key=f"{key}/terms", width=150
        )
    return measure, line, terms


def _rule(measure: Measure | None, line: Decimal | None, terms: int) -> StandingRule | None:
    if measure is None:
        return None
    if line is None:
        raise GradepathError(f"The rule on “{measure}” needs a line. Enter one, or clear the rule.")
    return StandingRule(measure, line, terms)


def _differences(seen: Lines, stored: Lines) -> str:
    told = []
    for name, (label, _) in FIELDS.items():
        line = getattr(stored, name)
        if line != getattr(seen, name):
            told.append(f"{label}: {'off' if line is None else gpa_text(line)}.")
    if stored.rules != seen.rules:
        told.append(f"Standing rules: {'; '.join(rule.text for rule in stored.rules) or 'none'}.")
    return " ".join([*told, "Your edits are below, and are not saved."])
