"""Grades that ask the same effort in every course, and just reach a need."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import mul

import numpy as np

from core.arrays import Floats, Ints


def same_effort(efforts: Floats, floors: Ints, weights: Sequence[int], merits: Ints, need: int) -> list[int]:
    """A rung for each course, at the lowest effort whose weighted merits add up to the need.

    `efforts` is courses by rungs: what it takes to earn that rung, rising along each row. The top rungs must be
    enough. Floats only order the steps: the sum is checked in exact integers, and no rung can be lowered.
    """
    counts = np.array([weight > 0 for weight in weights], dtype=bool)

    def rungs_at(effort: float) -> Ints:
        reached = (efforts <= effort).sum(axis=1) - 1
        return np.where(counts, np.maximum(reached, floors), floors)

    def surplus(rungs: Ints) -> int:
        return int(sum(map(mul, weights, merits[rungs].tolist()))) - need

    if surplus(floors) >= 0:
        return list(floors.tolist())
    steps = np.unique(efforts)
    lowest = bisect_left(steps, True, key=lambda effort: surplus(rungs_at(effort)) >= 0)
    rungs = rungs_at(steps[lowest])
    return _eased(rungs.tolist(), surplus(rungs), efforts, floors.tolist(), weights, merits.tolist())


def _eased(
    rungs: list[int],
    surplus: int,
    efforts: Floats,
    floors: list[int],
    weights: Sequence[int],
    merits: list[int],
) -> list[int]:
    """Real grades come in steps, so they overshoot. Give the surplus back, the hardest grade first."""

    def saving(course: int) -> int:
        return weights[course] * (merits[rungs[course]] - merits[rungs[course] - 1])

    def can_ease(course: int) -> bool:
        return rungs[course] > floors[course] and saving(course) <= surplus

    courses: Sequence[int] = range(len(rungs))
    while courses := [course for course in courses if can_ease(course)]:
        hardest = max(courses, key=lambda course: (efforts[course, rungs[course]], course))
        surplus -= saving(hardest)
        rungs[hardest] -= 1
    return rungs
