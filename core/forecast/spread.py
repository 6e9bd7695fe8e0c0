"""How far forecasts miss: learned from misses on unseen students, by level and by how much is left."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.forecast.centre import reach
from core.forecast.features import Situations

SHARES = np.concatenate(([0.001, 0.01, 0.025], np.arange(1, 20) / 20, [0.975, 0.99, 0.999]))
LOW, HIGH = (int(np.abs(SHARES - share).argmin()) for share in (0.1, 0.9))
LEVELS = np.array(
    [-1.2, 0.0, 1.2]
)  # Standard deviations of the forecast, at which misses have their own shape.
POOLING = 100  # Students. A level with this many is shaped half by them and half by everyone.


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float  # Of final GPAs.
    weights: Floats  # Of the logarithm of the usual miss.
    shapes: Floats  # Levels by shares: quantiles of the miss, in usual misses.

    def misses(self, now: Situations, centre: Floats, doubt: Floats) -> Floats:
        """Students by shares: quantiles of the final GPA less the forecast. `doubt` is a variance to add."""
        level = (centre - self.mean) / self.deviation
        usual = np.exp(_predictors(now, level) @ self.weights)
        # The mean absolute miss of a bell curve is this share of its standard deviation.
        widened = reach(now) * np.sqrt(usual**2 + doubt * 2 / np.pi)
        misses: Floats = widened[:, None] * (_nearness(level) @ self.shapes)
        return misses


def _predictors(now: Situations, level: Floats) -> Floats:
    level, left = level.clip(-2, 2), np.log(reach(now))
    blank = np.exp(-20 * now.done)  # The first few grades narrow a forecast fastest.
    columns = [np.ones(len(now)), blank, left, left**2, now.done, level, level**2 / 2, level * now.done]
    return np.column_stack([*columns, 4 * now.failing.clip(0, 0.4)])


def _nearness(level: Floats) -> Floats:
    return (1 - np.abs(level.clip(LEVELS[0], LEVELS[-1])[:, None] - LEVELS) / LEVELS[-1]).clip(0)


def fit_spread(past: Situations, centre: Floats, final: Floats, students: int) -> Spread:
    """`centre` must be of students that it was not fitted on."""
    mean, deviation = float(final.mean()), float(final.std()) + 1e-6
    level, miss = (centre - mean) / deviation, (final - centre) / reach(past)
    # Where nothing is left the answer is arithmetic, and says nothing about how forecasts miss.
    share = (past.left > 0) + 1e-6
    share *= students / share.sum()
    x = _predictors(past, level)
    weights = _usual_miss(x, np.abs(miss) + deviation / 1000, share)
    miss /= np.exp(x @ weights)
    # As in conformal prediction, a small sample has to reach further out to cover the same share.
    wider = (0.5 + (SHARES - 0.5) * (1 + 2 / students)).clip(0, 1)

    def quantiles(weight: Floats) -> Floats:
        return np.quantile(miss, wider, weights=weight + 1e-12, method="inverted_cdf")

    pooled, shapes = quantiles(share), []
    for near in _nearness(level).T * share:
        own = near.sum() / (near.sum() + POOLING)
        shapes.append(own * quantiles(near) + (1 - own) * pooled)
    return Spread(mean, deviation, weights, np.array(shapes))


def _usual_miss(x: Floats, size: Floats, share: Floats) -> Floats:
    """A gamma regression with a log link, by Fisher scoring. The first two weights go unpenalised."""
    penalty = np.diag([1e-6, 0.1, *[2.0] * (x.shape[1] - 2)])
    information = (x.T * share) @ x + penalty
    weights = np.zeros(x.shape[1])
    weights[0] = np.log(np.average(size, weights=share))
    for _ in range(25):
        surprise = (size / np.exp(x @ weights) - 1).clip(max=10)
        weights += 0.7 * np.linalg.solve(information, x.T @ (share * surprise) - penalty @ weights)
    return weights
