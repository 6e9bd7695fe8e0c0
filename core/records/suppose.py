"""Records with grades that have not been earned yet, so that the ledger itself says what they would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Ints
from core.errors import GradepathError
from core.records.ledger import AnyLedger, StudentLedger
from core.records.policy import clean_mark
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, RepeatFlag
from core.records.units import to_units

MOST_CREDITS = 10_000  # Of one supposed grade. Far more would overflow the ledger's integers.


@dataclass(frozen=True)
class Supposed:
    course: str
    grade: str
    credits: Decimal | None = None  # The course's own, unless given.


def with_attempts(
    ledger: AnyLedger, student: Ints, course: Ints, mark: Ints, credits: Ints
) -> tuple[AnyLedger, Bools]:
    """Add attempts after all others, and say which rows they are. Positions are those of `open_ended`."""
    program = ledger.records.program.open_ended
    old = ledger.records.attempts
    taken_again = np.isin(ledger.course_keys, program.course_keys(student, course))

    # The registrar would review a flag that says that an old attempt counts.
    said_to_count = np.isin(old.flag, (RepeatFlag.COUNTS, RepeatFlag.IN_GPA))
    old = replace(old, flag=np.where(taken_again & said_to_count, int(RepeatFlag.NONE), old.flag))
    # A grade ends the wait for it.
    old = old.take(~(taken_again & ledger.in_progress))

    both = old.followed_by(Attempts.of(student=student, course=course, mark=mark, credits=credits))
    order = np.argsort(both.student, kind="stable")
    records = replace(ledger.records, program=program, attempts=both.take(order))
    return replace(ledger, records=records), order >= len(old)


def suppose(ledger: StudentLedger, grades: Sequence[Supposed]) -> StudentLedger:
    """The ledger once these grades are earned. A course already taken becomes a retake."""
    if not grades:
        return ledger
    program = ledger.records.program.open_ended
    after, _ = with_attempts(
        ledger,
        student=np.zeros(len(grades), dtype=np.int64),
        course=np.array([_course(program, supposed.course) for supposed in grades]),
        mark=np.array([_mark(program, supposed.grade) for supposed in grades]),
        credits=np.array([_credits(supposed.credits) for supposed in grades]),
    )
    return after


def _course(program: Program, code: str) -> int:
    if code not in program.course_index:
        raise GradepathError(f"{program.name} has no course “{code}”.")
    return int(program.present_course[program.course_index[code]])


def _mark(program: Program, grade: str) -> int:
    mark = clean_mark(grade)
    if mark not in program.marks:
        raise GradepathError(f"“{grade}” is not a grade in {program.name}.")
    return program.marks.index(mark)


def _credits(credits: Decimal | None) -> int:
    if credits is None:
        return NOT_GIVEN
    if not (credits.is_finite() and 0 <= credits <= MOST_CREDITS):
        raise GradepathError(f"{credits} is not a number of credits.")
    return to_units(credits)
