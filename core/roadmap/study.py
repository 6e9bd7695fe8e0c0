"""The splitting-value study of one roadmap. It holds enough to show the tree for any value at once."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.roadmap.model import Roadmap, Stability
from core.roadmap.pruning import Forks, strengths, total_from
from core.roadmap.sample import RoadmapSample

FOLDS = 10
ABOUT_AS_GOOD = 1.01  # Times the least cross-validated error.


@dataclass(frozen=True)
class GrownTree:
    """One position per fork. A side that is a leaf is -1."""

    forks: Forks
    column: Ints
    step: Ints  # The least that meets the fork.
    below: Ints
    meets: Ints
    variance: float  # The cost with no fork at all.


@dataclass(frozen=True)
class CrossValidation:
    folds: tuple[Forks, ...]
    students: int
    error: float  # The squared error of all held-out students with no fork at all.

    def cost(self, keys: list[Floats], thresholds: Floats) -> Floats:
        """For each threshold, the mean squared error when each fold keeps the forks whose key reaches it."""
        gains = np.concatenate([fold.held_out_gain for fold in self.folds])
        return np.maximum(self.error - total_from(np.concatenate(keys), gains, thresholds), 0) / self.students

    def curve(self, values: Ints) -> Floats:
        """The root mean squared error for each splitting value."""
        return np.sqrt(self.cost([fold.students.astype(float) for fold in self.folds], values.astype(float)))


@dataclass(frozen=True)
class Curve:
    """One position per splitting value, before pruning."""

    values: Ints
    leaves: Ints
    cross_validated_rmse: Floats
    test_rmse: Floats
    test_correlation: Floats  # NaN where the tree has no fork.


@dataclass(frozen=True)
class Levels:
    """One position per pruning level, from the lone root to the whole tree. Costs are mean squared errors."""

    leaves: Ints
    resubstitution: Floats
    cross_validated: Floats
    chosen: int
    kept: Bools  # Per fork of the tree, at the chosen level.


@dataclass(frozen=True)
class Study:
    sample: RoadmapSample
    slope: float
    tree: GrownTree
    validation: CrossValidation
    curve: Curve
    most_leaves: int
    stability: dict[str, Stability]
    other_tracks: Roadmap | None = None  # Handed on to every roadmap that is published from it.

    @property
    def automatic(self) -> int:
        """The greatest splitting value, and so the smallest tree, that is about as good as the best."""
        errors = self.curve.cross_validated_rmse
        return int(self.curve.values[errors <= ABOUT_AS_GOOD * errors.min()][-1])

    @property
    def has_forks(self) -> bool:
        """Whether any fork outlasts the automatic pruning."""
        return bool(self.levels(self.automatic).kept.any())

    def levels(self, splitting: int) -> Levels:
        """Breiman's cost-complexity pruning of the tree that this splitting value grows."""
        forks = self.tree.forks
        strength = strengths(forks, splitting)
        # Level i keeps the forks that are at least as strong as weakest[i].
        weakest = np.concatenate(([np.inf], np.unique(strength[strength > 0])[::-1]))
        leaves = 1 + total_from(strength, np.ones(len(strength)), weakest).astype(int)
        # In the folds, a level stands for the geometric middle of the costs at which it is the best subtree.
        middles = np.concatenate(([np.inf], np.sqrt(weakest[1:] * np.append(weakest, 0)[2:])))
        cost = self.validation.cost([strengths(fold, splitting) for fold in self.validation.folds], middles)
        errors = np.sqrt(cost[leaves <= self.most_leaves])
        chosen = int(np.argmax(errors <= ABOUT_AS_GOOD * errors.min()))
        resubstitution = self.tree.variance - total_from(strength, forks.gain, weakest)
        return Levels(
            leaves=leaves,
            resubstitution=resubstitution,
            cross_validated=cost,
            chosen=chosen,
            kept=strength >= weakest[chosen],
        )
