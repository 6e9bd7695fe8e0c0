"""What a roadmap needs to know of a student: the grades earned in its key courses, and the prior GPA."""

import math
from dataclasses import dataclass, field

import numpy as np

from core.records.ledger import AnyLedger, Ledger, StudentLedger
from core.records.policy import Meaning
from core.records.remaining import current_years
from core.records.timeline import rewind
from core.roadmap.model import PRIOR_GPA, Roadmap


@dataclass(frozen=True)
class Position:
    merits: dict[str, float] = field(default_factory=dict)  # By course, and PRIOR_GPA once settled.
    earned: dict[str, float] = field(default_factory=dict)  # The same grades in points, to be shown.
    waived: frozenset[str] = frozenset()  # Passed with no grade, as by transfer: nothing can be asked.
    prior_merit: float | None = None  # Of the prior GPA so far, even while the year before is unfinished.
    of_student: bool = False  # Otherwise a target is being explored for nobody in particular.

    def merit_in(self, on: str) -> float:
        """NaN while it is open."""
        return self.merits.get(on, math.nan)


def earlier_years(ledger: AnyLedger, year: int) -> AnyLedger:
    """The courses behind a student's prior GPA. Later retakes count: that is how a student lifts it."""
    return rewind(ledger, ledger.course_year < year)


def position_of(roadmap: Roadmap, ledger: StudentLedger) -> Position:
    (position,) = positions(roadmap, ledger)
    return position


def positions(roadmap: Roadmap, ledger: Ledger) -> list[Position]:
    """One for each student of the ledger."""
    program = ledger.records.program
    codes = [code for code in roadmap.courses if code in program.course_index]
    courses = [int(program.present_course[program.course_index[code]]) for code in codes]
    # Two key courses may have been marked as the same one since training.
    distinct = sorted(set(courses))
    table = ledger.merits(distinct)[:, [distinct.index(course) for course in courses]]
    credited = _credited(ledger, dict(zip(codes, courses, strict=True)))

    priors = np.full(len(ledger.records), np.nan)
    if roadmap.kind != "courses":
        priors = earlier_years(ledger, roadmap.year).gpa_merits
    if roadmap.kind == "prior-gpa":
        settled = np.where(current_years(ledger) >= roadmap.year, priors, np.nan)
        codes.append(PRIOR_GPA)
        table = np.column_stack([table, settled])

    found = []
    for student, (row, prior) in enumerate(zip(table.tolist(), priors.tolist(), strict=True)):
        merits = {code: merit for code, merit in zip(codes, row, strict=True) if not math.isnan(merit)}
        found.append(
            Position(
                merits=merits,
                earned={code: ledger.policy.from_merit(merit) for code, merit in merits.items()},
                waived=frozenset(credited.get(student, ())).difference(merits),
                prior_merit=None if math.isnan(prior) else prior,
                of_student=True,
            )
        )
    return found


def _credited(ledger: Ledger, courses: dict[str, int]) -> dict[int, list[str]]:
    """By student: the codes of those of these courses that they once passed with no grade."""
    rows = np.flatnonzero(ledger.meaning == int(Meaning.CREDIT))
    credited: dict[int, list[str]] = {}
    for code, course in courses.items():
        for student in ledger.records.attempts.student[rows[ledger.course[rows] == course]].tolist():
            credited.setdefault(student, []).append(code)
    return credited
