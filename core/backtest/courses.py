"""The courses that a plan names for the next term, and those that plain habit would."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.planning.planner import Planned, Planner
from core.planning.sheet import SheetLine
from core.planning.targets import default_target
from core.records.ledger import Ledger
from core.records.term_numbers import term_number, term_numbers
from core.records.timeline import entry_times


@dataclass(frozen=True)
class CourseAdvice:
    named: list[str]
    usual: list[str]  # The baseline: as many of the commonest courses in that term of study, not yet passed.


def name_courses(
    everyone: Ledger, current: Ledger, time: float, planner: Planner, target: Decimal | None
) -> dict[str, CourseAdvice]:
    """By ID, for the term after `time`. With no target, each student is given the one that their page offers."""
    program = everyone.records.program
    if everyone.records.is_term_result.all():
        return {}
    commonest = _commonest_by_term_of_study(everyone)
    coming = term_number(program, time) + 1
    terms_of_study = coming - term_numbers(program, entry_times(current.records))

    found = {}
    for row, term_of_study in enumerate(terms_of_study.astype(int).tolist()):
        student = current.student(row)
        planned = planner.plan(student, default_target(planner, student) if target is None else target)
        named = [line.course for line in named_lines(planned, time)]
        passed = set(student.course[student.passed].tolist())
        # Where nobody has come so far yet, the latest term that anybody has reached is the nearest guide.
        habit = commonest[min(max(term_of_study, 0), len(commonest) - 1)]
        usual = [program.courses[course].code for course in habit if course not in passed]
        if named:
            found[student.student_id] = CourseAdvice(named=named, usual=usual[: len(named)])
    return found


def named_lines(planned: Planned, time: float) -> list[SheetLine]:
    """The courses that a plan names for the regular term after `time`."""
    coming = term_number(planned.record.records.program, time) + 1
    return [line for line in planned.lines if line.number == coming and not line.elective]


def _commonest_by_term_of_study(ledger: Ledger) -> list[list[int]]:
    """For a student's first term, second and so on: every course, the most often taken then first."""
    records = ledger.records
    program = records.program
    entered = term_numbers(program, entry_times(records))[records.attempts.student]
    term_of_study = term_numbers(program, program.term_times)[records.attempts.term] - entered
    rows = np.flatnonzero((term_of_study >= 0) & ~records.is_term_result)
    counts = np.zeros((int(term_of_study[rows].max(initial=0)) + 1, len(program.courses)), dtype=np.int64)
    np.add.at(counts, (term_of_study[rows].astype(np.int64), ledger.course[rows]), 1)
    ranked: list[list[int]] = np.argsort(-counts, axis=1, kind="stable").tolist()
    return ranked
