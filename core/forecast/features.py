"""A record at any point, as numbers that compare it with the program's graduates. Greater is better."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.forecast.scores import ScoreNorms, fit_score_norms
from core.planning.remaining import remaining
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.units import UNIT

MOST_COURSES = 64  # With a weight of their own. Every other course counts through the averages.
RECENCY = 3.0  # How much more a year counts in the recent average than the year before it.
STAGES = np.linspace(0, 1, 9)  # Shares of the degree done. A model is fitted at each.
UNEXPLAINED = 0.025  # Of the scale: the usual gap beyond which final GPAs do not come from these grades.


@dataclass(frozen=True)
class Situations:
    """One position per student. GPAs are multiplied by the policy's sign."""

    done: Floats  # The share of the credits to graduate that has a grade.
    worst: Floats  # The final GPA with the worst mark in all that remains.
    best: Floats
    left: Floats  # The share of the final GPA that is still open.
    carried: Floats  # The final GPA if the student goes on as so far.
    level: Floats  # Their average lead over graduates in the same courses, in standard deviations of a grade.
    failing: Floats  # The share of their attempts that failed.
    summary: Floats  # Students by averages and rates.
    scores: Floats  # Students by scores.
    unknown: Floats  # Students by scores: the variance of those that were filled in.
    courses: Floats  # Students by courses: the lead there over the student's own level, or 0.

    def __len__(self) -> int:
        return len(self.done)

    @cached_property
    def stage_weights(self) -> Floats:
        """Students by stages: each student lies between two."""
        return (1 - np.abs(self.done[:, None] - STAGES) / STAGES[1]).clip(0)

    @cached_property
    def predictors(self) -> Floats:
        return np.hstack([self.scores, self.summary, self.courses])

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)))


@dataclass(frozen=True)
class Norms:
    """What is usual among a program's graduates."""

    course_means: dict[str, float]
    columns: dict[str, int]  # The courses with a weight of their own.
    mean: float
    spread: float
    scores: ScoreNorms
    bounded: bool  # False where final GPAs rest on grades that the records do not hold.

    def read(self, ledger: Ledger) -> Situations:
        records, policy, rows = ledger.records, ledger.policy, np.flatnonzero(ledger.graded)
        count, student, course = len(records), records.attempts.student[rows], ledger.course[rows]
        usual, column = self._look_up(ledger, course)
        points, credits = policy.sign * ledger.points[rows] / UNIT, ledger.credits[rows] / UNIT
        lead, stands = (points - usual) / self.spread, ledger.stands[rows]
        grades = np.bincount(student, minlength=count)
        trust = grades / (grades + 0.3)

        def average(values: Floats, weights: Floats) -> Floats:
            """Drawn a little toward zero, since one or two grades say little."""
            total = np.maximum(np.bincount(student, weights, count), 1e-9)
            return trust * np.bincount(student, values * weights, count) / total

        level = average(lead, credits)
        apart = lead - level[student]
        failing = average(1.0 * ~ledger.passed[rows], credits)
        withdrawn = records.per_student(ledger.meaning == int(Meaning.IGNORED)) / (
            np.diff(records.offsets) + 1
        )
        recent = average(lead, credits * RECENCY ** (ledger.course_year[rows] - 1.0))
        summary = [
            np.ones(count),
            level,
            recent - level,
            average(lead, credits * stands) - level,
            average(lead.clip(-1, 1), credits) - level,
            level.clip(-2, 2) ** 2 / 2,
            np.sqrt(average(apart**2, credits)),
            2 * failing,
            2 * withdrawn,
        ]
        own = stands & (column >= 0)
        cell = student[own].astype(np.int64) * len(self.columns) + column[own]
        courses = np.bincount(cell, apart[own], count * len(self.columns)).reshape(count, len(self.columns))

        low, high = sorted(policy.sign * float(end) for end in policy.span)
        worst, best = np.full(count, low), np.full(count, high)
        if self.bounded:
            first, second = remaining(ledger).bounds()[:: policy.sign]
            worst, best = np.fmax(policy.sign * first, low), np.fmin(policy.sign * second, high)
        left = (best - worst) / (high - low)
        done = np.bincount(student, credits * stands, count) / float(records.program.credits_to_graduate or 1)
        return Situations(
            done.clip(0, 1),
            worst,
            best,
            left,
            worst + left * (self.mean + level * self.spread - low),
            level,
            failing,
            np.column_stack(summary),
            *self.scores.read(records.students),
            courses,
        )

    def _look_up(self, ledger: Ledger, course: Ints) -> tuple[Floats, Ints]:
        """By code, since the program may have gained courses since the training."""
        courses = ledger.records.program.courses
        used = np.flatnonzero(np.bincount(course))
        codes = [courses[index].code for index in used.tolist()]
        usual, column = np.zeros(len(courses)), np.zeros(len(courses), dtype=np.int64)
        usual[used] = [self.course_means.get(code, self.mean) for code in codes]
        column[used] = [self.columns.get(code, -1) for code in codes]
        return usual[course], column[course]


def fit_norms(past: Graduates) -> Norms:
    ledger, policy, program = past.ledger, past.ledger.policy, past.ledger.records.program
    course, points = ledger.course[ledger.graded], policy.sign * ledger.points[ledger.graded] / UNIT
    marks = points if len(points) else policy.sign * past.final_gpa
    mean, span = float(marks.mean()), float(policy.span[1] - policy.span[0])
    takers = np.bincount(course, minlength=len(program.courses))
    means = (np.bincount(course, points, len(takers)) + 5 * mean) / (takers + 5)
    taken = {program.courses[index].code: index for index in np.flatnonzero(takers >= SMALLEST_GROUP)}
    common = sorted(taken, key=lambda code: (-takers[taken[code]], code))[:MOST_COURSES]
    gaps = np.nan_to_num(np.abs(ledger.gpas - past.final_gpa), nan=span)
    return Norms(
        course_means={code: float(means[index]) for code, index in taken.items()},
        columns={code: column for column, code in enumerate(common)},
        mean=mean,
        spread=max(float(marks.std()), span / 100),
        scores=fit_score_norms(ledger.records.students),
        bounded=bool(np.median(gaps) <= UNEXPLAINED * span),
    )
