"""Every way to part students by one value, and the criteria that judge those ways."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.special import entr

from core.arrays import Floats, Ints
from core.lab.predictors import Condition

ROUNDING_ERROR = 1e-9  # Scores that differ by less are equal.


@dataclass(frozen=True)
class Cuts:
    """One position per cut. `below` and `meets` count each class on either side of it."""

    column: Ints
    value: Floats
    below: Floats
    meets: Floats

    def __len__(self) -> int:
        return len(self.value)

    def condition(self, cut: int, meets: bool = True) -> Condition:
        return Condition(int(self.column[cut]), float(self.value[cut]), meets)


Criterion: TypeAlias = Callable[[Cuts], Floats]


def all_cuts(x: Floats, y: Ints, classes: int, least: int) -> Cuts:
    """The cuts that leave at least `least` students on each side. `x` has no gaps."""
    order = np.argsort(x.T, axis=1)
    ordered = np.take_along_axis(x.T, order, axis=1)
    size = np.arange(1, len(y))
    value_rises = ordered[:, :-1] < ordered[:, 1:]
    both_large = (size >= least) & (len(y) - size >= least)
    column, last = np.nonzero(value_rises & both_large)
    labels = y[order]
    below = np.column_stack([(labels == label).cumsum(axis=1)[column, last] for label in range(classes)])
    meets = np.bincount(y, minlength=classes) - below
    return Cuts(column, ordered[column, last + 1], below.astype(float), meets.astype(float))


def _decrease(cuts: Cuts, impurity: Callable[[Floats], Floats]) -> Floats:
    """The impurity that a cut removes, summed over the students."""

    def total(counts: Floats) -> Floats:
        students = counts.sum(axis=1)
        summed: Floats = students * impurity(counts / students[:, None])
        return summed

    return total(cuts.below + cuts.meets) - total(cuts.below) - total(cuts.meets)


def gini(cuts: Cuts) -> Floats:
    return _decrease(cuts, lambda shares: 1 - (shares**2).sum(axis=1))


def information_gain(cuts: Cuts) -> Floats:
    return _decrease(cuts, lambda shares: entr(shares).sum(axis=1))


def accuracy(cuts: Cuts) -> Floats:
    gained: Floats = cuts.below.max(axis=1) + cuts.meets.max(axis=1) - (cuts.below + cuts.meets).max(axis=1)
    return gained


def gain_ratio(cuts: Cuts) -> Floats:
    """As in C4.5, only a cut of at least average gain competes: a lopsided one would win on its divisor."""
    gain = information_gain(cuts)
    share = cuts.below.sum(axis=1) / (cuts.below + cuts.meets).sum(axis=1)
    return np.where(gain >= gain.mean() - ROUNDING_ERROR, gain / (entr(share) + entr(1 - share)), 0)


def chi_squared(cuts: Cuts) -> Floats:
    both = cuts.below + cuts.meets
    share = cuts.below.sum(axis=1, keepdims=True) / both.sum(axis=1, keepdims=True)
    variance = np.maximum(both, 1) * share * (1 - share)
    statistic: Floats = ((cuts.below - share * both) ** 2 / variance).sum(axis=1)
    return statistic


def best_cut(
    x: Floats, y: Ints, classes: int, least: int, criterion: Criterion
) -> tuple[Condition, float] | None:
    """The best cut and its score, or None where no cut helps."""
    cuts = all_cuts(x, y, classes, least)
    if not len(cuts):
        return None
    scores = criterion(cuts)
    best = int(scores.argmax())
    return (cuts.condition(best), float(scores[best])) if scores[best] > ROUNDING_ERROR else None
