"""The students whom one course's instructor would want to reach early."""

from dataclasses import dataclass

import numpy as np

from core.records.ledger import Ledger
from core.records.remaining import current_years, remaining


@dataclass(frozen=True)
class Candidate:
    student_id: str
    name: str
    advisor: str
    situation: str
    grade: str
    gpa: str


def early_help(ledger: Ledger, code: str, minimum: float) -> list[Candidate]:
    """Of enrolled students: those who are taking it, are due to, or are under the minimum. The weakest first."""
    records, policy = ledger.records, ledger.policy
    course, work = records.program.course_index[code], remaining(ledger)
    here, years = ledger.course == course, current_years(ledger)
    to_take = np.isin(np.arange(len(records)), work.student[work.course == course])
    under = ledger.merits([course])[:, 0] < policy.merit(minimum)
    situations = {
        "Taking it now": records.per_student(here & ledger.in_progress) > 0,
        "Due to take it": to_take & (years >= records.program.courses[course].year),
        "Under the minimum": under & (years <= records.program.courses[course].year + 1),
    }
    situation = np.select(list(situations.values()), range(len(situations)), -1)
    rows = np.flatnonzero(here & ledger.stands)
    grades = dict(
        zip(records.attempts.student[rows].tolist(), records.attempts.mark[rows].tolist(), strict=True)
    )
    order = np.lexsort((ledger.gpa_merits, situation))
    people = records.students
    names = list(situations)
    gpas = records.program.print_gpas(ledger.gpas)
    return [
        Candidate(
            people.id[s],
            people.name[s],
            people.advisor[s],
            names[situation[s]],
            records.program.mark_text(grades[s]) if s in grades else "",
            gpas[s],
        )
        for s in order[situation[order] >= 0].tolist()
    ]
