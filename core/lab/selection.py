"""Treatments of a training part: oversampling small classes, and keeping only some predictors."""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from core.arrays import Floats, Ints
from core.lab import cuts
from core.lab.rules import cover
from core.lab.sample import LabSample
from core.lab.trees import TREES, grow

KEPT_EACH_ROUND = 0.75
FEWEST_VOTES = 2


def oversample(sample: LabSample) -> LabSample:
    """Each class is copied until it is as large as the largest."""
    y = sample.y
    counts = sample.counts
    copies = [np.resize(np.flatnonzero(y == label), counts.max()) for label in np.flatnonzero(counts)]
    return sample.take(np.concatenate(copies))


def _by_tree(criterion: cuts.Criterion, sample: LabSample, min_leaf: int) -> Floats:
    weights = np.zeros(len(sample.predictors))
    grow(criterion, sample, min_leaf, weights)
    return weights


def _by_rules(sample: LabSample, min_leaf: int) -> Floats:
    weights = np.zeros(len(sample.predictors))
    for rule in cover(sample, min_leaf):
        weights[[condition.column for condition in rule.conditions]] += rule.right
    return weights


WEIGHTS: dict[str, Callable[[LabSample, int], Floats]] = {
    "gini": partial(_by_tree, cuts.gini),
    "gain-ratio": partial(_by_tree, cuts.gain_ratio),
    "chi-squared": partial(_by_tree, cuts.chi_squared),
    "rules": _by_rules,
}


def eliminate(weighting: str, sample: LabSample, min_leaf: int, keep: int) -> Ints:
    """Weigh the predictors, drop the lightest quarter, and weigh the rest again, until `keep` are left."""
    # Predictors that no fork or rule uses all weigh nothing. The best cut of each alone ranks those.
    alone = np.zeros(len(sample.predictors))
    every = cuts.all_cuts(sample.x, sample.y, classes=len(sample.classes), least=1)
    np.maximum.at(alone, every.column, cuts.chi_squared(every))
    columns = np.arange(len(alone))
    while len(columns) > keep:
        weights = WEIGHTS[weighting](sample.narrow(columns), min_leaf)
        heaviest = np.lexsort((-alone[columns], -weights))[: max(keep, int(len(columns) * KEPT_EACH_ROUND))]
        columns = np.sort(columns[heaviest])
    return columns


def vote(sample: LabSample, min_leaf: int) -> Ints:
    """The predictors in at least two of the four trees; all of them, where the trees share none."""
    trees = [grow_tree(sample, min_leaf) for grow_tree in TREES.values()]
    votes = Counter[int]()
    for tree in trees:
        votes.update({split.on for split in tree.splits.values()})
    shared = sorted(column for column, number in votes.items() if number >= FEWEST_VOTES)
    return np.array(shared or range(len(sample.predictors)))


def select(treatment: str, sample: LabSample, min_leaf: int, keep: int) -> Ints:
    if treatment in WEIGHTS:
        return eliminate(treatment, sample, min_leaf, keep)
    return vote(sample, min_leaf) if treatment == "vote" else np.arange(len(sample.predictors))
