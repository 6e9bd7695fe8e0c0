"""The past students that models learn from, and why the others are left out.

Models need outcomes, not diplomas. They learn from graduates where there are enough of them, and otherwise
from the students who are furthest along.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts
from core.records.ledger import Ledger, StudentLedger
from core.records.program import years_between
from core.records.records import NOT_GIVEN, Status
from core.records.units import UNIT

ENOUGH_GRADES = 0.75  # Of the graded credits of the median student who has an outcome.
SMALLEST_GROUP = 10  # Fewer students than this are never shown as a statistic.
ENOUGH_STUDENTS = 30  # To learn from.
MOST_SENIORS = 0.8  # The share of them who must have reached a stage. The fastest alone are not typical.
EARLIEST_YEAR = 2  # A GPA from the first year alone would be forecast by nothing but itself.
ROUND_CREDITS = 5  # A stage is a multiple of this, so that it reads well and seldom moves.


@dataclass(frozen=True)
class Outcome:
    """The GPA that models learn to foresee: the final one, or the one at the furthest stage reached."""

    credits: int | None = None  # The stage: the credits that those students have earned, at least.
    year: int | None = None  # The year of study that they have reached. Nothing is known of later ones.

    @property
    def is_final(self) -> bool:
        return self.credits is None

    @property
    def name(self) -> str:
        """For JSON: "final", or "GPA after 110 credits"."""
        return "final" if self.is_final else self.noun

    @property
    def noun(self) -> str:
        """For use in a sentence: "final GPA", or "GPA after 110 credits"."""
        return "final GPA" if self.is_final else f"GPA after {self.credits} credits"

    @property
    def sentence(self) -> str:
        """For pages. The final GPA needs none."""
        if self.is_final:
            return ""
        return (
            f"Too few students have graduated yet, so this learns from those who have earned {self.credits} "
            "credits or more. Their GPA so far stands in for the final GPA."
        )


FINAL = Outcome()


@dataclass(frozen=True)
class Graduates:
    """Past students: graduates, or those who stand in for them."""

    ledger: Ledger
    final_gpa: Floats  # Or the GPA that `outcome` names.
    outcome: Outcome = FINAL

    def __len__(self) -> int:
        return len(self.final_gpa)

    def take(self, which: Ints | Bools) -> Self:
        return replace(self, ledger=Ledger(self.ledger.records.take(which)), final_gpa=self.final_gpa[which])


def final_gpas(ledger: Ledger) -> Floats:
    """Per student: the recorded GPA, else the computed one. It is final only for a graduate."""
    recorded = ledger.records.students.recorded_gpa
    return np.where(recorded == NOT_GIVEN, ledger.gpas, recorded / UNIT)


def final_gpa(ledger: StudentLedger) -> Fraction | None:
    """The same, exactly."""
    return ledger.gpa() if ledger.recorded_gpa is None else Fraction(ledger.recorded_gpa)


def graduates(ledger: Ledger, enough: int = ENOUGH_STUDENTS) -> Graduates:
    """For a model that needs `enough`. In order of ID, so that the order of a file's rows cannot change it."""
    outcome, reasons = _choose(ledger, enough)
    chosen = np.flatnonzero(reasons == "")
    chosen = chosen[np.argsort(ledger.records.students.id[chosen], kind="stable")]
    return Graduates(ledger, final_gpas(ledger), outcome).take(chosen)


def reasons_left_out(ledger: Ledger) -> Texts:
    """Per student: why the models do not learn from them, or "" where they do."""
    return _choose(ledger, ENOUGH_STUDENTS)[1]


def _choose(ledger: Ledger, enough: int) -> tuple[Outcome, Texts]:
    """The best outcome that enough students have, and the reasons that go with it."""
    reasons = _reasons(ledger, FINAL)
    if np.count_nonzero(reasons == "") < enough and (stage := _furthest_stage(ledger, enough)):
        reasons_at_stage = _reasons(ledger, stage)
        if np.count_nonzero(reasons_at_stage == "") >= enough:
            return stage, reasons_at_stage
    return FINAL, reasons


def _reasons(ledger: Ledger, outcome: Outcome) -> Texts:
    records = ledger.records
    status = records.students.status
    reasons = {
        "Left without graduating": status == Status.LEFT,
        "Moved to another program": status == Status.MOVED,
    }
    if outcome.credits is None:
        reasons["Still enrolled"] = status == Status.ENROLLED
    else:
        reasons[f"Fewer than {outcome.credits} credits"] = ledger.earned_credits < outcome.credits * UNIT
    far_enough = ~np.any(list(reasons.values()), axis=0)

    graded_credits = records.per_student(np.where(ledger.stands, ledger.credits, 0))
    among_them = graded_credits[far_enough & (graded_credits > 0)]
    usual = np.median(among_them) if len(among_them) else 0
    # A pass followed by any graded attempt, even a failed one, is a repeat by choice.
    repeated = records.per_student(ledger.before_another(ledger.graded) & ledger.passed) > 0
    reasons["No final GPA" if outcome.is_final else "No GPA"] = np.isnan(final_gpas(ledger))
    reasons["Too few grades"] = graded_credits < ENOUGH_GRADES * usual
    reasons["Repeated a passed course"] = repeated & records.program.leave_out_repeaters

    index = np.select(list(reasons.values()), list(range(len(reasons))), len(reasons))
    return np.array([*reasons, ""], dtype=object).take(index.astype(int))


def _furthest_stage(ledger: Ledger, enough: int) -> Outcome | None:
    """The credits that most seniors have earned. Seniors are in the highest year that enough have reached."""
    stayed = np.isin(ledger.records.students.status, (Status.ENROLLED, Status.GRADUATED))
    years = _years_reached(ledger)[stayed]
    if len(years) < enough:
        return None
    year = int(np.sort(years)[-enough])
    most_first = np.sort(ledger.earned_credits[stayed][years >= year])[::-1]
    needed = max(enough, int(MOST_SENIORS * len(most_first)))
    credits = int(most_first[needed - 1]) // (ROUND_CREDITS * UNIT) * ROUND_CREDITS
    if year < EARLIEST_YEAR or not credits:
        return None
    return Outcome(credits=credits, year=year)


def _years_reached(ledger: Ledger) -> Ints:
    """Per student: the year of study of their latest grade, by its term or else by the curriculum."""
    records = ledger.records
    student = records.attempts.student[ledger.graded]
    times = records.program.term_times[records.attempts.term[ledger.graded]]
    first = np.full(len(records), np.nan)
    last = np.full(len(records), np.nan)
    np.fmin.at(first, student, times)
    np.fmax.at(last, student, times)
    by_term = years_between(first, last)
    return np.where(np.isnan(by_term), ledger.furthest_years(ledger.graded), by_term).astype(np.int64)
