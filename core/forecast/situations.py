"""Where students stand, as the named features that the forecast reads.

Every feature of grades is an average whose weights depend only on which courses were taken, and when they were
first taken. So a better grade, or a better retake, can raise a feature and never lower one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.norms import Norms
from core.forecast.settled import Settled, first_of, settled
from core.records.ledger import Ledger
from core.records.program import MOST_YEARS
from core.records.records import NOT_GIVEN
from core.records.units import UNIT

STAGES = np.array(
    [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
)  # Shares of the degree done. The first grades change most.
RECENCY = 4.0  # How much more a year counts in the recent average than the year before it.
DOUBT = 0.01  # The share of a degree that is added to each average at the usual grade: one grade says little.


def nearness(values: Floats, knots: Floats) -> Floats:
    """Values by knots: the weights that interpolate between the two nearest."""
    return np.column_stack([np.interp(values, knots, one_knot) for one_knot in np.eye(len(knots))])


@dataclass(frozen=True)
class Situations:
    """One position per student. A lead is a grade less the course's mean, in standard deviations of a grade."""

    settled: Settled
    averages: dict[str, Floats]
    by_term: Floats  # The share of their graded credits that is known only from term results.
    courses: dict[str, Floats]  # The lead in each common course, or else the student's average lead.
    scores: dict[str, Floats]  # In standard deviations.
    unknown: Floats  # Students by scores: the variance of those that were filled in.

    def __len__(self) -> int:
        return len(self.done)

    @property
    def done(self) -> Floats:
        return self.settled.done

    @property
    def lead(self) -> Floats:
        return self.averages["lead"]

    @cached_property
    def stage_weights(self) -> Floats:
        return nearness(self.done, STAGES)

    def take(self, which: Ints | Bools) -> Self:
        def some(features: dict[str, Floats]) -> dict[str, Floats]:
            return {name: values[which] for name, values in features.items()}

        return type(self)(
            settled=Settled(**some(vars(self.settled))),
            averages=some(self.averages),
            by_term=self.by_term[which],
            courses=some(self.courses),
            scores=some(self.scores),
            unknown=self.unknown[which],
        )


def situations(norms: Norms, ledger: Ledger, degree_credits: Floats | float) -> Situations:
    """`degree_credits` is one number, or one for each student."""
    count = len(ledger.records)
    rows = np.flatnonzero(first_of(ledger, ledger.graded))
    student = ledger.records.attempts.student[rows]
    usual, column = _look_up(norms, ledger, ledger.course[rows])
    standing = _standing_merits(ledger, rows)
    lead = (standing - usual) / norms.spread
    first_lead = (ledger.merit[rows] / UNIT - usual) / norms.spread
    shares = ledger.credits[rows] / UNIT / np.broadcast_to(np.maximum(degree_credits, 1), count)[student]

    def average(values: Floats, weights: Floats = shares) -> Floats:
        return np.bincount(student, values * weights, count) / (np.bincount(student, weights, count) + DOUBT)

    recent = shares * RECENCY ** _years_in(ledger, rows)
    averages = {
        "grade": average((standing - norms.mean) / norms.spread),
        "lead": average(lead),
        "lead at first attempts": average(first_lead),
        "recent lead": average(lead, recent),
        "recent lead at first attempts": average(first_lead, recent),
        "lead where ahead": average(lead.clip(min=0)),
        "lead where behind": average(lead.clip(max=0)),
        "lead without the worst": average(lead.clip(min=-1)),
        "passes at first attempts": average(_passed_share(ledger, rows) - 1),
    }
    by_course = np.tile(averages["lead"], (len(norms.common_courses), 1))
    common = column >= 0
    by_course[column[common], student[common]] = lead[common]
    scores, unknown = norms.scores.read(ledger.records.students)
    return Situations(
        settled=settled(ledger, degree_credits, every_fail=norms.clears_fails),
        averages=averages,
        by_term=average(ledger.records.is_term_result[rows].astype(float)),
        courses=dict(zip(norms.common_courses, by_course, strict=True)),
        scores=dict(zip(norms.scores.names, scores.T, strict=True)),
        unknown=unknown,
    )


def _look_up(norms: Norms, ledger: Ledger, course: Ints) -> tuple[Floats, Ints]:
    """For each of these courses: its mean, and its place among the common courses or else -1."""
    courses = ledger.records.program.courses
    place_of = {code: place for place, code in enumerate(norms.common_courses)}
    usual = np.zeros(len(courses))
    place = np.zeros(len(courses), dtype=np.int64)
    for index in np.flatnonzero(np.bincount(course)).tolist():
        usual[index] = norms.course_means.get(courses[index].code, norms.mean)
        place[index] = place_of.get(courses[index].code, -1)
    return usual[course], place[course]


def _standing_merits(ledger: Ledger, first_rows: Ints) -> Floats:
    """For each first attempt: the merit of the grade that stands in its course."""
    merits = ledger.merit[first_rows] / UNIT
    retakes = np.flatnonzero(ledger.stands & ledger.after_another(ledger.graded))
    keys = ledger.course_keys
    _, firsts, later = np.intersect1d(keys[first_rows], keys[retakes], return_indices=True)
    merits[firsts] = ledger.merit[retakes[later]] / UNIT
    return merits


def _passed_share(ledger: Ledger, rows: Ints) -> Floats:
    """How much of each attempt was passed: all or nothing of a course, and of a term the credits earned."""
    earned = ledger.records.attempts.earned[rows]
    of_term = np.minimum(earned / np.maximum(ledger.credits[rows], 1), 1)
    return np.where(earned == NOT_GIVEN, ledger.passed[rows], of_term)


def _years_in(ledger: Ledger, rows: Ints) -> Floats:
    """When these attempts came, in years since the student's first. One with no term follows those with one."""
    records = ledger.records
    student = records.attempts.student[rows]
    times = records.program.term_times[records.attempts.term[rows]]
    first = np.full(len(records), np.nan)
    last = np.full(len(records), np.nan)
    np.fmin.at(first, student, times)
    np.fmax.at(last, student, times)
    next_term = last - first + 0.5
    undated = np.fmax(next_term[student], ledger.course_year[rows] - 1)
    years: Floats = np.where(np.isnan(times), undated, times - first[student]).clip(0, MOST_YEARS)
    return years
