"""Admission and test scores, with each gap filled from the scores that the student does have."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.records.graduates import SMALLEST_GROUP
from core.records.records import Students

MOST_SCORES = 24
FARTHEST = 4.0  # Standard deviations. A mistyped score must not run away with a forecast.


@dataclass(frozen=True)
class ScoreNorms:
    names: tuple[str, ...]
    mean: Floats
    spread: Floats
    correlation: Floats

    def read(self, students: Students) -> tuple[Floats, Floats]:
        """Students by scores, twice: the standardised score, and the variance of those that are filled in."""
        raw = _table(students, self.names)
        known = ~np.isnan(raw)
        values = np.where(known, (raw - self.mean) / self.spread, 0).clip(-FARTHEST, FARTHEST)
        if known.all():
            return values, np.zeros_like(values)
        # The usual Gaussian conditioning, solved once for each pattern of gaps.
        _, first, pattern = np.unique(known @ 2 ** np.arange(len(self.names)), True, True)
        seen = known[first]
        system = np.where(seen[:, :, None] & seen[:, None, :], self.correlation, np.eye(len(self.names)))
        weights = np.linalg.solve(system, seen[:, :, None] * self.correlation)
        for score, column in enumerate(values.T.copy()):
            values += column[:, None] * weights[pattern, score] * ~known
        return values, (1 - (weights * self.correlation).sum(axis=1)).clip(0)[pattern]


def _table(students: Students, names: tuple[str, ...]) -> Floats:
    table = np.full((len(students), len(names)), np.nan)
    for column, name in enumerate(names):
        table[:, column] = students.scores.get(name, np.nan)
    return table


def fit_score_norms(students: Students) -> ScoreNorms:
    known = {name: values[~np.isnan(values)] for name, values in students.scores.items()}
    usable = [name for name, values in known.items() if len(values) >= 2 * SMALLEST_GROUP and np.ptp(values)]
    names = tuple(sorted(usable, key=lambda name: (-len(known[name]), name))[:MOST_SCORES])
    mean, spread = (np.array([measure(known[name]) for name in names]) for measure in (np.mean, np.std))
    values = (_table(students, names) - mean) / spread
    seen, values = 1.0 * ~np.isnan(values), np.nan_to_num(values)
    # Pairs that few students share are drawn toward zero, and pairwise estimates need not form a valid whole.
    pairwise = values.T @ values / (seen.T @ seen + SMALLEST_GROUP)
    np.fill_diagonal(pairwise, 1)
    sizes, directions = np.linalg.eigh(pairwise)
    return ScoreNorms(names, mean, spread, directions * sizes.clip(0.05) @ directions.T)
