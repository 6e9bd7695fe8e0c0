"""Records with grades that have not been earned yet, so that the ledger itself says what they would do."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Ints
from core.errors import GradepathError
from core.records.ledger import AnyLedger
from core.records.policy import clean_mark
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag
from core.records.units import to_units


@dataclass(frozen=True)
class Supposed:
    course: str
    grade: str
    credits: Decimal | None = None  # The course's own, unless given.


def with_attempts(
    ledger: AnyLedger, student: Ints, course: Ints, mark: Ints, credits: Ints
) -> tuple[AnyLedger, Bools]:
    """Add attempts after all others, and say which rows they are. Positions are those of `open_ended`."""
    program, old = ledger.records.program.open_ended, ledger.records.attempts
    width = len(program.courses)
    again = np.isin(
        old.student.astype(np.int64) * width + ledger.course, student.astype(np.int64) * width + course
    )
    # A grade ends the wait for it, and the registrar would review a flag that says an old attempt counts.
    flag = np.where(
        again & np.isin(old.flag, (RepeatFlag.COUNTS, RepeatFlag.IN_GPA)), int(RepeatFlag.NONE), old.flag
    )
    old = replace(old, flag=flag).take(~(again & ledger.in_progress))
    none = np.full(len(student), NOT_GIVEN)
    new = Attempts(student, course, none, mark, credits, np.full(len(student), int(RepeatFlag.NONE)))
    both = Attempts(*(np.concatenate((getattr(old, f.name), getattr(new, f.name))) for f in fields(Attempts)))
    order = np.argsort(both.student, kind="stable")
    records = Records(program, ledger.records.students, both.take(order))
    return replace(ledger, records=records), order >= len(old)


def suppose(ledger: AnyLedger, grades: Iterable[Supposed]) -> AnyLedger:
    """One student's ledger once these grades are earned. A course already taken becomes a retake."""
    rows = [_row(ledger.records.program.open_ended, supposed) for supposed in grades]
    return with_attempts(ledger, *np.array(rows).T)[0] if rows else ledger


def _row(program: Program, supposed: Supposed) -> tuple[int, int, int, int]:
    mark = clean_mark(supposed.grade)
    if supposed.course not in program.course_index:
        raise GradepathError(f"{program.name} has no course “{supposed.course}”.")
    if mark not in program.marks:
        raise GradepathError(f"“{supposed.grade}” is not a grade in {program.name}.")
    course = int(program.present_course[program.course_index[supposed.course]])
    if supposed.credits is not None and not (
        supposed.credits.is_finite() and 0 <= supposed.credits <= 10_000
    ):
        raise GradepathError(f"{supposed.credits} is not a number of credits.")
    credits = NOT_GIVEN if supposed.credits is None else to_units(supposed.credits)
    return 0, course, program.marks.index(mark), credits
