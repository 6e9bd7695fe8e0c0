"""Where students stand, as the numbers that the forecast's models read. Greater is always better."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats

STAGES = np.linspace(0, 1, 9)  # Shares of the degree done. A regression is fitted at each.


def nearness(values: Floats, knots: Floats) -> Floats:
    """Values by evenly spaced knots: the weights that interpolate between the two nearest."""
    apart = np.abs(values.clip(knots[0], knots[-1])[:, None] - knots)
    weights: Floats = np.maximum(1 - apart / (knots[1] - knots[0]), 0)
    return weights


@dataclass(frozen=True)
class Situations:
    """One position per student. GPAs are given as merits."""

    done: Floats  # The share of the credits to graduate that has a grade.
    worst: Floats  # The final GPA with the worst mark in all that remains.
    best: Floats
    left: Floats  # The share of the final GPA that is still open.
    carried: Floats  # The final GPA if the student goes on as so far.
    level: Floats  # Their average lead over graduates in the same courses, in standard deviations of a grade.
    failing: Floats  # The share of their attempts that failed.
    summary: Floats  # Students by averages and rates: a constant, the level, and then the others.
    scores: Floats  # Students by scores.
    unknown: Floats  # Students by scores: the variance of those that were filled in.
    courses: Floats  # Students by courses: the lead there over the student's own level, or 0.

    def __len__(self) -> int:
        return len(self.done)

    @cached_property
    def stage_weights(self) -> Floats:
        return nearness(self.done, STAGES)

    @cached_property
    def predictors(self) -> Floats:
        return np.hstack([self.scores, self.summary, self.courses])
