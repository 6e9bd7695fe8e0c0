"""How students at a given level have done in each course. It decides where a plan asks for more."""

from dataclasses import dataclass, field

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Policy
from core.records.program import Program
from core.records.units import UNIT

MODEL = "prospects"
TOP_OF_RANGE = 2.2  # The effort that one student in ten exceeds: the log odds of nine to one.

_SHRINK = 2  # A student's level starts as if they had this many average grades.
_GRADES_IN_A_TERM = 4  # A term's GPA says as much of a student as so many single grades.
_DEEPEST_FAIL = 0.4  # Of the way from a pass to the top. A zero for absence says no more than a clear fail.
_LEAST_SPREAD = 1 / 40  # Of the scale.
_SPREAD_RATIO = 1.2  # No course's spread is taken as further from the typical one than this factor.
_EDGE = 0.03  # Nobody is expected nearer than this share of the scale to either end of it.
_LOGISTIC_SPREAD = np.pi / np.sqrt(3)  # The standard deviation of the standard logistic distribution.
_LOG_ODDS_SLOPE = 4  # Log odds change this much faster than a share does, at one half.
_LEAST_VARIANCE = 1e-9  # Keeps a slope defined where all students are alike.


@dataclass(frozen=True)
class CourseProspect:
    """A student's merit is about mean + slope * level, give or take spread."""

    mean: float
    slope: float
    spread: float


@dataclass(frozen=True)
class Expected:
    """What one student can expect in some courses, in merits."""

    program: Program
    mean: Floats
    spread: Floats
    known: Bools  # Enough students have taken it for the figure to be shown.

    @property
    def usual_rungs(self) -> Ints:
        merits = self.program.ladder_merits / UNIT
        # A straight line through the levels can run past the top of the scale. Real grades do not.
        mean = np.minimum(self.mean, merits[-1] - _EDGE * (merits[-1] - merits[0]))
        rungs: Ints = np.abs(merits - mean[:, None]).argmin(axis=1)
        return rungs

    @property
    def efforts(self) -> Floats:
        """Courses by rungs: the log odds that a student at this level falls short of that rung.

        Grades are taken as logistic in the log odds of their place on the scale. So they crowd together
        toward the top, as real ones do, and a perfect mark is the last thing asked for.
        """
        rungs = self.program.ladder_merits / UNIT
        scale = rungs[-1] - rungs[0]
        halfway = ((rungs[1:] + rungs[:-1]) / 2 - rungs[0]) / scale
        centre = ((self.mean - rungs[0]) / scale).clip(_EDGE, 1 - _EDGE)
        width = _LOG_ODDS_SLOPE * self.spread / scale / _LOGISTIC_SPREAD
        efforts = np.full((len(centre), len(rungs)), -np.inf)
        efforts[:, 1:] = (_log_odds(halfway) - _log_odds(centre)[:, None]) / width[:, None]
        return efforts


@dataclass(frozen=True)
class Prospects:
    """With no history it is empty, and every course is taken to be like the student's past ones."""

    typical: CourseProspect | None = None
    courses: dict[str, CourseProspect] = field(default_factory=dict)

    def expected(self, ledger: StudentLedger, courses: Ints) -> Expected:
        program = ledger.records.program.open_ended
        rows = np.flatnonzero(ledger.stands)
        past_means, _, _ = self._table(program, ledger.course[rows])
        grades = np.where(ledger.records.is_term_result[rows], _GRADES_IN_A_TERM, 1)
        level = (grades * (_merits(ledger, rows) - past_means)).sum() / (grades.sum() + _SHRINK)
        mean, slope, spread = self._table(program, courses)
        known = np.array([program.courses[course].code in self.courses for course in courses], dtype=bool)
        if self.typical:
            known |= courses >= program.first_stand_in
        mean = np.maximum(mean + slope * level, _clear_fail(program.policy))
        return Expected(program, mean=mean, spread=spread, known=known)

    def _table(self, program: Program, courses: Ints) -> Floats:
        """Three rows: the mean, the slope and the spread of each course."""
        typical = self.typical or _guess(program)
        found = (self.courses.get(program.courses[course].code, typical) for course in courses.tolist())
        return np.array([(each.mean, each.slope, each.spread) for each in found]).reshape(-1, 3).T


def fit_prospects(ledger: Ledger) -> Prospects:
    """From everyone's grades. Graduates alone would say nothing of how weaker students fare."""
    program = ledger.records.program
    rows = np.flatnonzero(ledger.stands)
    student = ledger.records.attempts.student[rows]
    if len(np.unique(student)) < SMALLEST_GROUP:
        return Prospects()
    course = ledger.course[rows]
    merits = _merits(ledger, rows)
    takers = np.bincount(course)

    def steadied_mean(values: Floats) -> Floats:
        """Ten imagined students who behave as in the typical course steady each course's own figure."""
        means: Floats = np.bincount(course, values) + SMALLEST_GROUP * values.mean()
        return means / (takers + SMALLEST_GROUP)

    mean = steadied_mean(merits)
    above = merits - mean[course]
    in_other_courses = np.bincount(student, above)[student] - above
    level = in_other_courses / (np.bincount(student)[student] - 1 + _SHRINK)
    prior = SMALLEST_GROUP * level.var() + _LEAST_VARIANCE
    slope = ((np.bincount(course, above * level) + prior) / (np.bincount(course, level**2) + prior)).clip(0)

    misses = (above - slope[course] * level) ** 2
    lowest, highest = program.policy.span
    typical = max(float(np.sqrt(misses.mean())), float(highest - lowest) * _LEAST_SPREAD)
    spread = np.sqrt(steadied_mean(misses)).clip(typical / _SPREAD_RATIO, typical * _SPREAD_RATIO)
    return Prospects(
        typical=CourseProspect(mean=float(merits.mean()), slope=1.0, spread=typical),
        courses={
            program.courses[c].code: CourseProspect(float(mean[c]), float(slope[c]), float(spread[c]))
            for c in np.flatnonzero(takers >= SMALLEST_GROUP)
        },
    )


def _guess(program: Program) -> CourseProspect:
    """Two thirds of the way up the scale, give or take a seventh of it."""
    worst, best = program.ladder_merits[[0, -1]] / UNIT
    return CourseProspect(mean=(worst + 2 * best) / 3, slope=1, spread=(best - worst) / 7)


def _merits(ledger: Ledger, rows: Ints) -> Floats:
    return np.maximum(ledger.merit[rows] / UNIT, _clear_fail(ledger.policy))


def _clear_fail(policy: Policy) -> float:
    passing = float(policy.merit(policy.passing))
    return passing - _DEEPEST_FAIL * (float(policy.merit(policy.best)) - passing)


def _log_odds(shares: Floats) -> Floats:
    odds: Floats = np.log(shares / (1 - shares))
    return odds
