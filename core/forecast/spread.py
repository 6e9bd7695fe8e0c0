"""How far forecasts miss: learned from misses on unseen students, by level and by how much is left."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.forecast.centre import reach
from core.forecast.ridge import once_each
from core.forecast.situations import Situations, nearness
from core.forecast.snapshots import Snapshots

SHARES = np.concatenate(([0.001, 0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99, 0.999]))
# Misses have a shape of their own in each cell: a level, in standard deviations of the final GPA, and a phase.
LEVELS = np.linspace(-1.5, 1.5, 5)
PHASES = np.linspace(0, 1, 5)
POOLING = 40  # Students. A cell with this many is shaped half by them and half by its whole phase.


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float  # Of final GPAs.
    weights: Floats  # Of the logarithm of the usual miss.
    shapes: Floats  # Cells by shares: quantiles of the miss, in usual misses.

    def misses(self, now: Situations, centre: Floats, doubt: Floats) -> Floats:
        """Students by shares: quantiles of the final GPA less the forecast. `doubt` is a variance to add."""
        level = (centre - self.mean) / self.deviation
        usual = np.exp(_predictors(now, level) @ self.weights)
        # The mean absolute miss of a bell curve is this share of its standard deviation.
        widened = reach(now) * np.sqrt(usual**2 + doubt * 2 / np.pi)
        misses: Floats = widened[:, None] * (
            _cells(now, level).reshape(len(now), len(self.shapes)) @ self.shapes
        )
        return misses


def _predictors(now: Situations, level: Floats) -> Floats:
    level, left = level.clip(-2, 2), np.log(now.left + 0.01) / 2
    blank = np.exp(-20 * now.done)  # The first few grades narrow a forecast fastest.
    columns = [np.ones(len(now)), blank, left, left**2, now.done, level, level**2 / 2, level * now.done]
    return np.column_stack([*columns, 4 * now.failing.clip(0, 0.4)])


def _cells(now: Situations, level: Floats) -> Floats:
    """Students by phases by levels: how much each student belongs to each."""
    return nearness(now.done, PHASES)[:, :, None] * nearness(level, LEVELS)[:, None, :]


def fit_spread(examples: Snapshots, centre: Floats, final: Floats) -> Spread:
    """`centre` must come from fits that did not see that student."""
    past, student = examples.situations, examples.student
    mean, deviation = float(final.mean()), float(final.std()) + 1e-6
    level, miss = (centre - mean) / deviation, (final - centre) / reach(past)
    # Where nothing is left the answer is arithmetic, and says nothing about how forecasts miss.
    still_open = np.where(past.left > 0, examples.weight, 1e-6)
    x = _predictors(past, level)
    weights = _usual_miss(x, np.abs(miss) + deviation / 1000, once_each(student, still_open))
    miss /= np.exp(x @ weights)
    order = np.argsort(miss)
    # As in conformal prediction, a small sample has to reach further out to cover the same share.
    wider = (0.5 + (SHARES - 0.5) * (1 + 2 / (student.max() + 1))).clip(0, 1)

    def shape(near: Floats, pooled: Floats | None = None) -> Floats:
        weight = (near * still_open)[order] + 1e-12
        own: Floats = np.interp(wider, (weight.cumsum() - weight / 2) / weight.sum(), miss[order])
        students = float(once_each(student, near * still_open).sum())
        return own if pooled is None else own + (pooled - own) * POOLING / (students + POOLING)

    overall, shapes = shape(np.ones(len(past))), []
    for phase in _cells(past, level).transpose(1, 2, 0):
        pooled = shape(phase.sum(axis=0), overall)
        shapes += [shape(cell, pooled) for cell in phase]
    return Spread(mean, deviation, weights, np.array(shapes))


def _usual_miss(x: Floats, size: Floats, share: Floats) -> Floats:
    """A gamma regression with a log link, by Fisher scoring. The first two weights are nearly free."""
    penalty = np.diag([1e-6, 0.1, *[2.0] * (x.shape[1] - 2)])
    information = (x.T * share) @ x + penalty
    weights = np.zeros(x.shape[1])
    weights[0] = np.log(np.average(size, weights=share))
    for _ in range(25):
        surprise = (size / np.exp(x @ weights) - 1).clip(max=10)
        weights += 0.7 * np.linalg.solve(information, x.T @ (share * surprise) - penalty @ weights)
    return weights
