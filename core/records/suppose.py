"""Records with grades that have not been earned yet, so that the ledger itself says what they would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Ints
from core.errors import GradepathError
from core.records.ledger import AnyLedger, StudentLedger
from core.records.policy import TERM_GPA, Meaning, clean_mark, term_gpa_mark
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, RepeatFlag
from core.records.requirements import by_averages
from core.records.units import to_units

MOST_CREDITS = 10_000  # Of one supposed grade. Far more would overflow the ledger's integers.


@dataclass(frozen=True)
class Supposed:
    course: str
    grade: str
    credits: Decimal | None = None  # The course's own, unless given.
    term: int | None = None  # The term's number, which tells one term's electives from another's.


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
    averages = by_averages(ledger).item()
    marks = [_term_average(each.grade) if averages else clean_mark(each.grade) for each in grades]
    program = _with_marks(ledger.records.program.open_ended, marks)
    after, _ = with_attempts(
        replace(ledger, records=replace(ledger.records, program=program)),
        student=np.zeros(len(grades), dtype=np.int64),
        course=np.array([_course(program, supposed.course) for supposed in grades]),
        mark=np.array([program.marks.index(mark) for mark in marks]),
        credits=np.array([_credits(supposed.credits) for supposed in grades]),
    )
    return after


def _course(program: Program, code: str) -> int:
    if code not in program.course_index:
        raise GradepathError(f"{program.name} has no course “{code}”.")
    return int(program.present_course[program.course_index[code]])


def _term_average(grade: str) -> str:
    """A number is a term's GPA, even on a scale of letters."""
    try:
        return term_gpa_mark(Decimal(grade))
    except ArithmeticError:
        return clean_mark(grade)


def _with_marks(program: Program, marks: list[str]) -> Program:
    """The open-ended program, with any of these marks that it lacks. It still ends with the ladder."""
    new = tuple(sorted(set(marks) - set(program.marks)))
    if not new:
        return program
    for mark, (meaning, _) in zip(new, program.policy.read(new), strict=True):
        if meaning != Meaning.GRADED:
            raise GradepathError(f"“{mark.removeprefix(TERM_GPA)}” is not a grade in {program.name}.")
    twin = replace(program, marks=(*program.marks, *new, *program.marks[program.first_ladder_mark :]))
    vars(twin)["open_ended"] = twin
    return twin


def _credits(credits: Decimal | None) -> int:
    if credits is None:
        return NOT_GIVEN
    if not (credits.is_finite() and 0 <= credits <= MOST_CREDITS):
        raise GradepathError(f"{credits} is not a number of credits.")
    return to_units(credits)
