"""What is usual among a program's graduates, and how any record compares with that."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints, run_starts
from core.forecast.scores import ScoreNorms, fit_score_norms
from core.forecast.situations import Situations
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.program import MOST_YEARS
from core.records.records import NOT_GIVEN
from core.records.remaining import remaining
from core.records.units import UNIT

MOST_COURSES = 64  # With a weight of their own. Every other course counts through the averages.
RECENCY = 3.0  # How much more a year counts in the recent average than the year before it.
UNEXPLAINED = 0.025  # Of the scale: the usual gap beyond which final GPAs do not come from these grades.


@dataclass(frozen=True)
class Norms:
    """Grades are given as merits."""

    course_means: dict[str, float]
    columns: dict[str, int]  # The courses with a weight of their own.
    mean: float
    spread: float
    scores: ScoreNorms
    bounded: bool  # False where final GPAs rest on grades that the records do not hold.

    def read(self, ledger: Ledger) -> Situations:
        records, policy, rows = ledger.records, ledger.policy, np.flatnonzero(ledger.graded)
        count, student, stands = len(records), records.attempts.student[rows], ledger.stands[rows]
        usual, column = self._look_up(ledger, ledger.course[rows])
        lead = (ledger.merit[rows] / UNIT - usual) / self.spread
        credits = ledger.credits[rows] / UNIT / float(records.program.credits_to_graduate or 1)
        grades = np.bincount(student, minlength=count)
        trust = grades / (grades + 0.3)  # One or two grades say little.

        def average(values: Floats, weights: Floats = credits) -> Floats:
            total = np.maximum(np.bincount(student, weights, count), 1e-12)
            return trust * np.bincount(student, values * weights, count) / total

        low = policy.merit(float(policy.worst))
        high = policy.merit(float(policy.best))
        worst, best = np.full(count, low), np.full(count, high)
        if self.bounded:
            worst, best = remaining(ledger).merit_bounds()
            worst = np.fmax(worst, low)
            best = np.fmin(best, high)
        left = (best - worst) / (high - low)
        done = np.minimum(np.bincount(student, credits * stands, count), 1.0)

        level, failing = average(lead), average((~ledger.passed[rows]).astype(float))
        apart, dropped = lead - level[student], ledger.meaning == int(Meaning.IGNORED)
        # The factors bring each to about the same size, as they share one penalty.
        summary = [
            np.ones(count),
            level,
            level.clip(-2, 2) ** 2 / 2,
            average(lead, credits * RECENCY ** _years_in(ledger, rows)) - level,  # The trend.
            average(lead, credits * stands) - level,  # What retakes made good.
            average(lead.clip(-1, 1)) - level,  # How much a few extreme grades weigh.
            np.sqrt(average(apart**2)),
            2 * failing,
            2 * records.per_student(dropped) / (grades + 1 + records.per_student(dropped)),
            3 * done,
            5 * (left + done - 1),  # What must be taken again.
            *_pace(ledger, rows, credits, done),
        ]
        own, width = stands & (column >= 0), len(self.columns)
        cell = student[own].astype(np.int64) * width + column[own]
        return Situations(
            done,
            worst,
            best,
            left,
            worst + left * (self.mean + level * self.spread - low),
            level,
            failing,
            np.column_stack(summary),
            *self.scores.read(records.students),
            np.bincount(cell, apart[own], count * width).reshape(count, width).astype(float, copy=False),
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


def _years_in(ledger: Ledger, rows: Ints) -> Floats:
    """When these attempts came, in years since the student's first. One with no term follows those with one."""
    records, student = ledger.records, ledger.records.attempts.student[rows]
    times = records.program.term_times[records.attempts.term[rows]]
    first, last = np.full((2, len(records)), np.nan)
    np.fmin.at(first, student, times)
    np.fmax.at(last, student, times)
    undated = np.fmax((last - first + 0.5)[student], ledger.course_year[rows] - 1)
    years: Floats = np.where(np.isnan(times), undated, times - first[student]).clip(0, MOST_YEARS)
    return years


def _pace(ledger: Ledger, rows: Ints, credits: Floats, done: Floats) -> tuple[Floats, Floats]:
    """Per student: how near they are to the clean end of a year, and their load per term beside a full one."""
    records, years = ledger.records, ledger.records.program.years
    student, term, count = records.attempts.student[rows], records.attempts.term[rows], len(records)
    furthest = ledger.furthest_years(ledger.graded)
    dated = term != NOT_GIVEN
    terms = np.bincount(student, (run_starts(student) | run_starts(term)) & dated, count)
    load = 2 * years * np.bincount(student, credits * dated, count) / np.maximum(terms, 1)
    return np.exp(-(((done * years - furthest) / 0.3) ** 2)), 2 * np.minimum(load - 1, 1) * (terms > 0)


def fit_norms(past: Graduates) -> Norms:
    ledger, policy, program = past.ledger, past.ledger.policy, past.ledger.records.program
    course = ledger.course[ledger.graded]
    merits = ledger.merit[ledger.graded] / UNIT
    marks = merits if len(merits) else policy.merit(past.final_gpa)
    mean, span = float(marks.mean()), float(policy.span[1] - policy.span[0])
    takers = np.bincount(course, minlength=len(program.courses))
    means = (np.bincount(course, merits, len(takers)) + 5 * mean) / (takers + 5)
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
