"""What a roadmap needs to know of a student: the grades earned in its key courses, and the prior GPA."""

import math
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Bools, Floats
from core.records.ledger import AnyLedger, Ledger, StudentLedger
from core.records.policy import Meaning
from core.records.remaining import current_years
from core.records.timeline import rewind, study_years
from core.roadmap.model import PRIOR_GPA, Roadmap
from core.roadmap.terms import term_keys, term_merits


@dataclass(frozen=True)
class Position:
    merits: dict[str, float] = field(default_factory=dict)  # By course or term, and PRIOR_GPA once settled.
    earned: dict[str, float] = field(default_factory=dict)  # The same grades in points, to be shown.
    waived: frozenset[str] = frozenset()  # Over with no grade, as by transfer: nothing can be asked.
    prior_merit: float | None = None  # Of the prior GPA so far, even while the year before is unfinished.
    average_merit: float | None = None  # Of this year's grades so far.
    year_over: bool = False
    other_track: bool = False  # Their track does not take this roadmap's courses.
    of_student: bool = False  # Otherwise a target is being explored for nobody in particular.

    def merit_in(self, on: str) -> float:
        """NaN while it is open."""
        return self.merits.get(on, math.nan)


def earlier_years(ledger: AnyLedger, year: int) -> AnyLedger:
    """The attempts behind a student's prior GPA."""
    earlier, _ = _earlier_and_own(ledger, year, current_years(ledger) > year)
    return rewind(ledger, earlier)


def _earlier_and_own(ledger: Ledger, year: int, year_over: Bools) -> tuple[Bools, Bools]:
    """Per attempt: whether it is behind the prior GPA, and whether it is the year's own work.

    A year that is over goes by time alone. Until then, all work on earlier years' courses is prior, however
    late: that is how a retake lifts the prior GPA, and how a student who is behind has one.
    """
    taken_in = study_years(ledger)
    over = year_over[ledger.records.attempts.student]
    earlier = (taken_in < year) | (~over & (ledger.course_year < year))
    own = np.where(over, taken_in == year, ~earlier)
    return earlier, own


def position_of(roadmap: Roadmap, ledger: StudentLedger) -> Position:
    (position,) = positions(roadmap, ledger)
    return position


def positions(roadmap: Roadmap, ledger: Ledger) -> list[Position]:
    """One for each student of the ledger."""
    records = ledger.records
    years = current_years(ledger)
    year_over = years > roadmap.year
    if roadmap.by_terms:
        year_over = records.per_student(study_years(ledger) > roadmap.year) > 0
        keys = term_keys(records.program, roadmap.year)
        table = term_merits(ledger, roadmap.year)
        ungraded = {student: list(keys) for student in np.flatnonzero(year_over).tolist()}
    else:
        keys, table, ungraded = _course_merits(roadmap, ledger)

    earlier, own = _earlier_and_own(ledger, roadmap.year, year_over)
    priors = rewind(ledger, earlier).gpa_merits
    if roadmap.year > 1:
        # A student who joined with later courses has no earlier ones, but does have a GPA of their own.
        priors = np.where(np.isnan(priors), ledger.gpa_merits, priors)
    averages = ledger.policy.merit(ledger.gpas_over(ledger.counted_in_term & own))
    if roadmap.kind == "prior-gpa":
        keys = [*keys, PRIOR_GPA]
        table = np.column_stack([table, np.where(years >= roadmap.year, priors, np.nan)])

    found = []
    for student, row in enumerate(table.tolist()):
        merits = {on: merit for on, merit in zip(keys, row, strict=True) if not math.isnan(merit)}
        found.append(
            Position(
                merits=merits,
                earned={on: ledger.policy.from_merit(merit) for on, merit in merits.items()},
                waived=frozenset(ungraded.get(student, ())).difference(merits),
                prior_merit=_known(priors[student]),
                average_merit=_known(averages[student]),
                year_over=bool(year_over[student]),
                other_track=not roadmap.holds_for(records.students.track[student]),
                of_student=True,
            )
        )
    return found


def _known(merit: float) -> float | None:
    return None if math.isnan(merit) else float(merit)


def _course_merits(roadmap: Roadmap, ledger: Ledger) -> tuple[list[str], Floats, dict[int, list[str]]]:
    """The key courses' codes, students by those courses, and who was credited with which."""
    program = ledger.records.program
    codes = [code for code in roadmap.courses if code in program.course_index]
    courses = [int(program.present_course[program.course_index[code]]) for code in codes]
    # Two key courses may have been marked as the same one since training.
    distinct = sorted(set(courses))
    table = ledger.merits(distinct)[:, [distinct.index(course) for course in courses]]
    return codes, table, _credited(ledger, dict(zip(codes, courses, strict=True)))


def _credited(ledger: Ledger, courses: dict[str, int]) -> dict[int, list[str]]:
    """By student: the codes of those of these courses that they once passed with no grade."""
    rows = np.flatnonzero(ledger.meaning == int(Meaning.CREDIT))
    credited: dict[int, list[str]] = {}
    for code, course in courses.items():
        for student in ledger.records.attempts.student[rows[ledger.course[rows] == course]].tolist():
            credited.setdefault(student, []).append(code)
    return credited
