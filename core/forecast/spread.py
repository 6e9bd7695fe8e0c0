"""How far forecasts miss: a table of their misses on unseen students, by stage and by level."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from core.arrays import Floats
from core.forecast.centre import reach
from core.forecast.situations import STAGES, Situations, nearness
from core.forecast.snapshots import Snapshots, once_each

SHARES = np.concatenate(([0.001, 0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99, 0.999]))
BELL_CURVE = np.array([NormalDist().inv_cdf(share) for share in SHARES])
LEVELS = np.linspace(-2, 2, 5)  # Of the forecast, in standard deviations of the final GPA.
POOLING = 40  # Students. A cell with this many is shaped half by them and half by its level at all stages.


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float  # Of final GPAs.
    usual: Floats  # Per stage: the root mean squared miss, for each unit of `reach`.
    misses: Floats  # Stages by levels by shares: quantiles of the miss, for each unit of `reach`.

    def quantiles(self, now: Situations, centre: Floats, doubt: Floats) -> Floats:
        """Students by shares: quantiles of the final GPA. `doubt` is a variance to add."""
        levels = self.mean + self.deviation * LEVELS
        misses = reach(now)[:, None, None] * np.tensordot(now.stage_weights, self.misses, axes=1)
        # A better forecast must not have a worse range, however the misses happened to fall.
        at_levels = np.maximum.accumulate(levels[:, None] + misses, axis=1)
        own_misses = np.einsum("sl,slq->sq", nearness(centre, levels), at_levels - levels[:, None])
        usual = reach(now) * (now.stage_weights @ self.usual)
        widening = np.sqrt(usual**2 + doubt) - usual
        quantiles: Floats = centre[:, None] + own_misses + widening[:, None] * BELL_CURVE
        return quantiles


def fit_spread(examples: Snapshots, centre: Floats, final: Floats) -> Spread:
    """`centre` must come from fits that did not see that student."""
    past = examples.situations
    student = examples.student
    mean = float(final.mean())
    deviation = float(final.std()) + 1e-6
    miss = (final - centre) / reach(past)

    # One student with the overall miss is added to each stage, so that an empty stage has a size too.
    squares = miss**2 @ past.stage_weights + np.mean(miss**2)
    usual = np.sqrt(squares / (past.stage_weights.sum(axis=0) + 1)) + deviation / 1000
    in_usual_misses = miss / (past.stage_weights @ usual)
    order = np.argsort(in_usual_misses)
    # As in conformal prediction, a small sample has to reach further out to cover the same share.
    wider = (0.5 + (SHARES - 0.5) * (1 + 2 / len(np.unique(student)))).clip(0, 1)

    def shape(near: Floats, pooled: Floats | None = None) -> Floats:
        weight = near[order] + 1e-12
        own: Floats = np.interp(wider, (weight.cumsum() - weight / 2) / weight.sum(), in_usual_misses[order])
        students = float(once_each(student, near).sum())
        return own if pooled is None else own + (pooled - own) * POOLING / (students + POOLING)

    overall = shape(np.ones(len(past)))
    misses = np.zeros((len(STAGES), len(LEVELS), len(SHARES)))
    for level, at_level in enumerate(nearness((centre - mean) / deviation, LEVELS).T):
        of_level = shape(at_level, overall)
        for stage, at_stage in enumerate(past.stage_weights.T):
            misses[stage, level] = usual[stage] * shape(at_level * at_stage, of_level)
    return Spread(mean=mean, deviation=deviation, usual=usual, misses=misses)
