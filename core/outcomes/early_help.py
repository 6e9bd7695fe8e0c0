"""The students whom one course's instructor would want to reach early."""

from dataclasses import dataclass

import numpy as np

from core.records.ledger import Ledger
from core.records.remaining import current_years, remaining

_NOT_LISTED = -1


@dataclass(frozen=True)
class Candidate:
    student_id: str
    name: str
    advisor: str
    situation: str
    grade: str
    gpa: str


def early_help(ledger: Ledger, code: str, minimum: float) -> list[Candidate]:
    """Of enrolled students: those who are taking it, are due to, or are under the minimum.

    The weakest GPA comes first, and those who have none yet come last.
    """
    records = ledger.records
    program = records.program
    course = program.course_index[code]
    course_year = program.courses[course].year
    work = remaining(ledger)
    years = current_years(ledger)

    here = ledger.course == course
    to_take = np.isin(np.arange(len(records)), work.student[work.course == course])
    under = ledger.merits([course])[:, 0] < program.policy.merit(minimum)
    situations = {
        "Taking it now": records.per_student(here & ledger.in_progress) > 0,
        "Due to take it": to_take & (years >= course_year),
        "Under the minimum": under & (years <= course_year + 1),
    }
    situation = np.select(list(situations.values()), range(len(situations)), _NOT_LISTED)
    names = list(situations)

    standing = records.attempts.take(here & ledger.stands)
    marks = dict(zip(standing.student.tolist(), standing.mark.tolist(), strict=True))
    gpas = program.print_gpas(ledger.gpas)
    weakest_first = np.argsort(ledger.gpa_merits, kind="stable")
    return [
        Candidate(
            student_id=records.students.id[student],
            name=records.students.name[student],
            advisor=records.students.advisor[student],
            situation=names[situation[student]],
            grade=program.mark_text(marks[student]) if student in marks else "",
            gpa=gpas[student],
        )
        for student in weakest_first[situation[weakest_first] != _NOT_LISTED].tolist()
    ]
