"""How good a classifier is, and whether two of them really differ. Every interval and test is at 95%."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from core.arrays import Bools, Floats, Ints

ALPHA = 0.05
Z = float(stats.norm.isf(ALPHA / 2))


@dataclass(frozen=True)
class Confusion:
    counts: Ints  # Actual classes by predicted ones.

    @classmethod
    def of(cls, actual: Ints, predicted: Ints, classes: int) -> "Confusion":
        return cls(np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, classes))

    @property
    def students(self) -> int:
        return int(self.counts.sum())

    @property
    def right(self) -> int:
        return int(self.counts.trace())

    @property
    def accuracy(self) -> float:
        return self.right / self.students

    @property
    def kappa(self) -> float | None:
        by_chance = float(self.counts.sum(axis=0) @ self.counts.sum(axis=1)) / self.students**2
        return (self.accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else None

    def precision(self, label: int) -> tuple[int, int]:
        """As hits and students, like the two below."""
        return int(self.counts[label, label]), int(self.counts[:, label].sum())

    def sensitivity(self, label: int) -> tuple[int, int]:
        return int(self.counts[label, label]), int(self.counts[label].sum())

    def specificity(self, label: int) -> tuple[int, int]:
        others = np.delete(self.counts, label, axis=0)
        return int(others.sum() - others[:, label].sum()), int(others.sum())


def wilson(hits: int, students: int) -> tuple[float, float]:
    """SciPy's `binomtest` has this too, but runs a whole test first: too slow inside a search for rules."""
    middle = hits + Z**2 / 2
    spread = Z * (hits * (students - hits) / students + Z**2 / 4) ** 0.5
    return max((middle - spread) / (students + Z**2), 0), min((middle + spread) / (students + Z**2), 1)


def marascuilo(hits: Sequence[float], students: Sequence[float]) -> tuple[Floats, Floats]:
    """Groups by groups: the difference in shares, and the critical range that a real one exceeds."""
    share = np.divide(hits, students)
    variance = share * (1 - share) / students
    critical = stats.chi2.isf(ALPHA, len(share) - 1)
    return np.subtract.outer(share, share), np.sqrt(critical * np.add.outer(variance, variance))


def mcnemar(first_right: Bools, second_right: Bools) -> float:
    """The exact two-sided p-value, from the students on whom only one of two models is right."""
    first = (first_right & ~second_right).sum()
    second = (second_right & ~first_right).sum()
    return min(1.0, 2 * float(stats.binom.cdf(min(first, second), first + second, 0.5)))


def holm(p_values: Sequence[float]) -> Floats:
    """P-values adjusted for being one of many."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def effect_size(high: Floats, low: Floats) -> tuple[float, float, float]:
    """Cohen's d and the ends of its interval."""
    total = len(high) + len(low)
    pooled = np.sqrt((high.var() * len(high) + low.var() * len(low)) / (total - 2))
    d = float((high.mean() - low.mean()) / pooled) if pooled else np.nan
    error = np.sqrt(total / (len(high) * len(low)) + d**2 / (2 * total))
    spread = float(stats.t.isf(ALPHA / 2, total - 2) * error)
    return d, d - spread, d + spread


def common_language(d: float) -> float:
    """The chance that a random member of the high group is above a random member of the low one."""
    return float(stats.norm.cdf(d / np.sqrt(2)))
