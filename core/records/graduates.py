"""The past students that models learn from, and why the others are left out."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from core.arrays import Floats, Texts
from core.records.ledger import Ledger, StudentLedger
from core.records.records import NOT_GIVEN, Status
from core.records.units import UNIT

ENOUGH_GRADES = 0.75  # Of the median graduate's.
SMALLEST_GROUP = 10  # Fewer students than this are never shown as a statistic.


@dataclass(frozen=True)
class Graduates:
    ledger: Ledger
    final_gpa: Floats

    def __len__(self) -> int:
        return len(self.final_gpa)


def final_gpas(ledger: Ledger) -> Floats:
    """Per student: the recorded GPA, else the computed one. It is final only for a graduate."""
    recorded = ledger.records.students.recorded_gpa
    return np.where(recorded == NOT_GIVEN, ledger.gpas, recorded / UNIT)


def final_gpa(ledger: StudentLedger) -> Fraction | None:
    """The same, exactly."""
    return ledger.gpa() if ledger.recorded_gpa is None else Fraction(ledger.recorded_gpa)


def reasons_left_out(ledger: Ledger) -> Texts:
    """Per student: why the models do not learn from them, or "" where they do."""
    records = ledger.records
    status = records.students.status
    grades = records.per_student(ledger.stands)
    graduated = status == Status.GRADUATED
    with_grades = grades[graduated & (grades > 0)]
    usual = np.median(with_grades) if len(with_grades) else 0
    # A pass followed by any graded attempt, even a failed one, is a repeat by choice.
    repeated = records.per_student(ledger.before_another(ledger.graded) & ledger.passed) > 0
    reasons = {
        "Still enrolled": status == Status.ENROLLED,
        "Left without graduating": status == Status.LEFT,
        "Moved to another program": status == Status.MOVED,
        "No final GPA": np.isnan(final_gpas(ledger)),
        "Too few grades": grades < ENOUGH_GRADES * usual,
        "Repeated a passed course": repeated & records.program.leave_out_repeaters,
    }
    index = np.select(list(reasons.values()), list(range(len(reasons))), len(reasons))
    return np.array([*reasons, ""], dtype=object).take(index.astype(int))


def graduates(ledger: Ledger) -> Graduates:
    """In order of ID, so that the order of a file's rows cannot change a model."""
    chosen = np.flatnonzero(reasons_left_out(ledger) == "")
    chosen = chosen[np.argsort(ledger.records.students.id[chosen], kind="stable")]
    return Graduates(Ledger(ledger.records.take(chosen)), final_gpas(ledger)[chosen])
