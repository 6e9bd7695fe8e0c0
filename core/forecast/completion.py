"""The chance of completing the degree, learned from those who graduated and those who left."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.forecast.features import Situations


@dataclass(frozen=True)
class Completion:
    graduated: int
    left: int
    weights: Floats

    def chance(self, now: Situations) -> Floats:
        chance: Floats = 0.5 + np.tanh(predictors(now) @ self.weights / 2) / 2
        return chance


def predictors(now: Situations) -> Floats:
    done = now.done[:, None]
    return np.hstack(
        [now.summary, done, done**2, np.sqrt(done) * now.summary[:, 1:], (1 - done) ** 4 * now.scores]
    )
