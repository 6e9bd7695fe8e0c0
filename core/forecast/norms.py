"""What is usual among the past students that a forecast learns from."""

from dataclasses import dataclass

import numpy as np

from core.forecast.scores import ScoreNorms, fit_score_norms
from core.forecast.settled import first_of
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.program import TERM_RESULT
from core.records.units import UNIT

MOST_COURSES = 48  # With a weight of their own. Every other course counts through the averages.
COMMON = 0.25  # The share of past students who must have taken such a course.
POOLING = 5  # Grades at the overall mean that are added to each course's, so that a rare course's is steady.
LEAST_SPREAD = 0.01  # Of the scale, for records in which all grades are the same.


@dataclass(frozen=True)
class Norms:
    """Grades are given as merits, and courses by code, since a program may gain courses after a training."""

    course_means: dict[str, float]
    common_courses: tuple[str, ...]
    mean: float
    spread: float
    scores: ScoreNorms
    clears_fails: bool  # Failed electives are presumed to be made good too, as failed required courses are.


def clears_fails(past: Graduates) -> bool:
    """Only graduates can show which fails stay in a final GPA. Without them, none is presumed to."""
    return not past.outcome.is_final and past.ledger.policy.repeats != "all"


def fit_norms(past: Graduates) -> Norms:
    ledger = past.ledger
    policy = ledger.policy
    courses = ledger.records.program.courses
    first = first_of(ledger, ledger.graded)
    course = ledger.course[first]
    merits = ledger.merit[first] / UNIT
    marks = merits if len(merits) else policy.merit(past.final_gpa)
    mean = float(marks.mean())

    takers = np.bincount(course, minlength=len(courses))
    means = (np.bincount(course, merits, len(courses)) + POOLING * mean) / (takers + POOLING)
    known = {courses[index].code: index for index in np.flatnonzero(takers >= SMALLEST_GROUP)}
    common = [
        code for code in known if code != TERM_RESULT.code and takers[known[code]] >= COMMON * len(past)
    ]
    # Single courses say most early on, when there is little else to go by.
    common.sort(key=lambda code: (courses[known[code]].year, -takers[known[code]], code))
    return Norms(
        course_means={code: float(means[known[code]]) for code in sorted(known)},
        common_courses=tuple(common[:MOST_COURSES]),
        mean=mean,
        spread=max(float(marks.std()), LEAST_SPREAD * float(policy.span[1] - policy.span[0])),
        scores=fit_score_norms(ledger.records.students),
        clears_fails=clears_fails(past),
    )
