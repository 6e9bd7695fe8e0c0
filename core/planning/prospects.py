"""How students at a given level have done in each course. It decides where a plan asks for more."""

from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats, Ints
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.ledger import StudentLedger
from core.records.units import UNIT

MODEL = "prospects"
_SHRINK = 2  # A student's level starts as if they had this many average grades.
_STEP_COST = (
    1e-6  # Even a near-certain grade costs more than the one below, so a plan never asks for it idly.
)


@dataclass(frozen=True)
class CourseProspect:
    """A student's merit is about mean + slope * level, give or take spread."""

    mean: float
    slope: float
    spread: float


@dataclass(frozen=True)
class Prospects:
    """With no history it is empty, and every course is taken to be like the student's past ones."""

    typical: CourseProspect | None = None
    courses: dict[str, CourseProspect] = field(default_factory=dict)

    def _table(self, ledger: StudentLedger, courses: Ints) -> Floats:
        program = ledger.records.program.open_ended
        worst, best = program.ladder_merits[[0, -1]] / UNIT
        typical = self.typical or CourseProspect((worst + 2 * best) / 3, 1, (best - worst) / 7)
        found = (self.courses.get(program.courses[course].code, typical) for course in courses.tolist())
        return np.array([(p.mean, p.slope, p.spread) for p in found]).reshape(-1, 3).T

    def expected(self, ledger: StudentLedger, courses: Ints) -> tuple[Floats, Floats]:
        """In each of these courses: the merit to expect, and its spread."""
        rows = np.flatnonzero(ledger.stands)
        above = ledger.merit[rows] / UNIT - self._table(ledger, ledger.course[rows])[0]
        mean, slope, spread = self._table(ledger, courses)
        return mean + slope * above.sum() / (len(rows) + _SHRINK), spread

    def costs(self, ledger: StudentLedger, courses: Ints) -> Floats:
        """Courses by rungs of the ladder: minus the log of the chance of that grade or a better one."""
        mean, spread = self.expected(ledger, courses)
        rungs = ledger.records.program.ladder_merits / UNIT
        cuts = np.concatenate(([1.5 * rungs[0] - rungs[1] / 2], (rungs[1:] + rungs[:-1]) / 2))
        logistic = (cuts - mean[:, None]) / (spread[:, None] * np.sqrt(3) / np.pi)
        costs: Floats = np.logaddexp(0, logistic) + _STEP_COST * np.arange(len(rungs))
        return costs


def fit_prospects(past: Graduates) -> Prospects:
    ledger, program = past.ledger, past.ledger.records.program
    rows = np.flatnonzero(ledger.stands)
    if len(past) < SMALLEST_GROUP or not len(rows):
        return Prospects()
    student, course = ledger.records.attempts.student[rows], ledger.course[rows]
    merits = ledger.merit[rows] / UNIT
    takers = np.bincount(course)
    # Ten imagined students who behave as in the typical course steady each course's own figures.
    steadied = takers + SMALLEST_GROUP
    mean = (np.bincount(course, merits) + SMALLEST_GROUP * merits.mean()) / steadied
    above = merits - mean[course]
    level = (np.bincount(student, above)[student] - above) / (np.bincount(student)[student] - 1 + _SHRINK)
    prior = SMALLEST_GROUP * level.var() + 1e-9
    slope = ((np.bincount(course, above * level) + prior) / (np.bincount(course, level**2) + prior)).clip(0)
    misses = (above - slope[course] * level) ** 2
    least = float(program.policy.span[1] - program.policy.span[0]) / 40
    spread = np.sqrt((np.bincount(course, misses) + SMALLEST_GROUP * misses.mean()) / steadied).clip(least)
    return Prospects(
        CourseProspect(float(merits.mean()), 1.0, max(float(np.sqrt(misses.mean())), least)),
        {
            program.courses[c].code: CourseProspect(float(mean[c]), float(slope[c]), float(spread[c]))
            for c in np.flatnonzero(takers >= SMALLEST_GROUP)
        },
    )
