"""What a roadmap needs to know of a student: the grades earned in its key courses, and the prior GPA."""

import math
from dataclasses import dataclass, field

import numpy as np

from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.remaining import current_years
from core.records.timeline import rewind
from core.roadmap.model import PRIOR_GPA, Roadmap


@dataclass(frozen=True)
class Position:
    earned: dict[str, float] = field(default_factory=dict)  # Points by course, and PRIOR_GPA once settled.
    waived: frozenset[str] = frozenset()  # Passed with no grade, as by transfer: nothing can be asked.
    prior_gpa: float | None = None  # So far, even while the year before is unfinished.
    of_student: bool = False  # Otherwise a target is being explored for nobody in particular.


def earlier_years(ledger: Ledger, year: int) -> Ledger:
    """The courses behind a student's prior GPA. Later retakes count: that is how a student lifts it."""
    return rewind(ledger, ledger.course_year < year)


def positions(roadmap: Roadmap, ledger: Ledger) -> list[Position]:
    """One for each student of the ledger."""
    records, program = ledger.records, ledger.records.program
    codes = [code for code in roadmap.courses if code in program.course_index]
    present = [int(program.present_course[program.course_index[code]]) for code in codes]
    # Two key courses may have been marked as the same one since training.
    distinct = sorted(set(present))
    table = ledger.grades(distinct)[:, [distinct.index(course) for course in present]]

    waived: dict[int, frozenset[str]] = {}
    credited = np.flatnonzero(ledger.meaning == int(Meaning.CREDIT))
    for column, course in enumerate(present if len(credited) else ()):
        for student in records.attempts.student[credited[ledger.course[credited] == course]].tolist():
            if math.isnan(table[student, column]):
                waived[student] = waived.get(student, frozenset()) | {codes[column]}

    priors = np.full(len(records), np.nan)
    if roadmap.kind != "courses":
        priors = earlier_years(ledger, roadmap.year).gpas
    if roadmap.kind == "prior-gpa":
        codes.append(PRIOR_GPA)
        table = np.column_stack([table, np.where(current_years(ledger) >= roadmap.year, priors, np.nan)])
    return [
        Position(
            {code: points for code, points in zip(codes, row, strict=True) if not math.isnan(points)},
            waived.get(student, frozenset()),
            None if math.isnan(prior) else prior,
            of_student=True,
        )
        for student, (row, prior) in enumerate(zip(table.tolist(), priors.tolist(), strict=True))
    ]
