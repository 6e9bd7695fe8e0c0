"""What the visitor has chosen on a student's page: a moment in time, and a draft of the plan."""

from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from typing import Any

import streamlit as st

from app.services.access import Caller
from app.services.plans import agreed_plans, first_target
from app.services.students import StudentRecord, student_record
from core.planning.agreed import SavedPlan
from core.planning.choices import Choices, agreed_choices
from core.records.policy import Policy
from core.records.records import Status
from core.records.remaining import current_year
from core.words import gpa_text

_TYPED_DECIMALS = 8  # More than anyone types, and fewer than a float's error after a step up or down.
_STEPS = ((5, 0.05), (20, 0.1))  # Of the buttons beside a GPA, on scales that reach up to so much.


@dataclass
class Draft:
    """It lives in the session, so it survives leaving the page, and changing it changes the next drawing."""

    choices: Choices
    start: Choices  # The agreed plan's, or the default.
    version: int  # Of the agreed plan that it began from, or 0.
    data_date: datetime
    outdated: bool = False  # Something that the plan rests on was stored, so the whole page must be redrawn.
    refusal: str | None = None  # Why the last save failed, until it has been shown.

    def aim_at(self, target: Decimal) -> None:
        self.choices = replace(self.choices, target=target)

    def discard(self) -> None:
        self.choices = self.start


@dataclass(frozen=True)
class PlanInputs:
    caller: Caller
    record: StudentRecord  # As of the chosen moment.
    draft: Draft
    saved: SavedPlan | None  # The latest agreed plan.
    key: str  # Sets this student's widgets apart from the next one's.


def choose(caller: Caller, record: StudentRecord) -> PlanInputs:
    key = f"{record.program}/{record.student_id}"
    policy = record.ledger.policy
    after_year = _moments(record).get(st.session_state.get(f"moment/{key}", ""))
    saved = next(iter(agreed_plans(caller, record.student_id, record.program)), None)
    draft = _draft(caller, record, saved, f"draft/{key}")
    if after_year is not None:
        # Pins and terms belong to their moment. The target starts from today's.
        then = Choices(draft.choices.target)
        draft = st.session_state.setdefault(
            f"draft/{key}/{after_year}", replace(draft, choices=then, start=then)
        )

    def aim() -> None:
        draft.aim_at(typed_gpa(st.session_state[f"target/{key}"]))

    st.session_state[f"target/{key}"] = float(draft.choices.target)
    st.number_input("Target GPA", key=f"target/{key}", on_change=aim, **gpa_field(policy))
    _class_picker(policy, draft, f"class/{key}")
    st.selectbox("As of", _moments(record), key=f"moment/{key}", width=170)
    if after_year is not None:
        record = student_record(caller, record.student_id, record.program, after_year)
    return PlanInputs(caller, record, draft, saved, f"{key}/{after_year}")


def gpa_field(policy: Policy) -> dict[str, Any]:
    """The settings of a field for a GPA. It shows every decimal that was typed."""
    lowest, highest = map(float, policy.span)
    step = next((step for top, step in _STEPS if highest <= top), 1.0)
    return {"min_value": lowest, "max_value": highest, "step": step, "format": "%g", "width": 170}


def typed_gpa(number: float) -> Decimal:
    return Decimal(repr(round(number, _TYPED_DECIMALS)))


def _moments(record: StudentRecord) -> dict[str, int | None]:
    graduated = record.status == Status.GRADUATED
    over = record.ledger.records.program.years if graduated else current_year(record.ledger)
    return {"Now": None, "Before year 1": 0} | {f"End of year {year}": year for year in range(1, over)}


def _draft(caller: Caller, record: StudentRecord, saved: SavedPlan | None, key: str) -> Draft:
    """An untouched draft follows the agreed plan. A changed one keeps the version that it began from."""
    version = saved.version if saved else 0
    old: Draft | None = st.session_state.get(key)
    touched = old is not None and old.choices != old.start
    if (
        old
        and old.data_date == record.data_date
        and (touched or old.refusal or (saved and old.version == version))
    ):
        return old
    if saved:
        start = agreed_choices(record.ledger, saved.plan)
    else:
        start = Choices(first_target(caller, record.student_id, record.program))
    # The policy may have changed its scale since.
    lowest, highest = record.ledger.policy.span
    start = replace(start, target=min(max(start.target, lowest), highest))
    draft = Draft(choices=start, start=start, version=version, data_date=record.data_date)
    if old and touched and lowest <= old.choices.target <= highest:
        # A new upload may have turned a pin into a real grade, so only the target is kept.
        draft.aim_at(old.choices.target)
        draft.version = old.version
    st.session_state[key] = draft
    return draft


def _class_picker(policy: Policy, draft: Draft, key: str) -> None:
    """Only the classes that the policy names, and that are a pass."""
    classes = {
        name: cut
        for name, cut in policy.degree_classes.items()
        if name in policy.classes and policy.meets(cut, policy.graduation_gpa or policy.passing)
    }
    if not classes:
        return

    def aim() -> None:
        if name := st.session_state[key]:
            draft.aim_at(classes[name])

    st.session_state[key] = next((name for name, cut in classes.items() if cut == draft.choices.target), None)
    st.selectbox(
        "or degree class",
        classes,
        index=None,
        format_func=lambda name: f"{name} ({gpa_text(classes[name])})",
        key=key,
        on_change=aim,
        placeholder="Choose",
        width=170,
    )
