"""A fully grown tree as arrays, and its smaller selves: cut off at a splitting value, or pruned by cost."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints


@dataclass(frozen=True)
class Forks:
    """One position per fork of a fully grown tree, parents first."""

    parent: Ints  # -1 for the root.
    students: Ints
    # The squared error that the fork removes, per student that grew the tree, and in all from held-out ones.
    gain: Floats
    held_out_gain: Floats


def total_from(keys: Floats, amounts: Floats, thresholds: Floats) -> Floats:
    """For each threshold, the sum of the amounts whose key is at least that."""
    order = np.argsort(-keys, kind="stable")
    totals: Floats = np.concatenate(([0.0], amounts[order].cumsum()))
    return totals[np.searchsorted(-keys[order], -thresholds, side="right")]


def strengths(forks: Forks, splitting: int) -> Floats:
    """Per fork, the cost of a leaf at which weakest-link pruning removes it; -1 if it is never grown.

    A fork falls together with those below it that are stronger than it is, so each joins them, strongest
    first, into one block with a common gain per leaf. That gives the whole pruning sequence in one pass.
    """
    grown = np.flatnonzero(forks.students >= splitting).tolist()
    parent = forks.parent.tolist()
    gains = forks.gain.tolist()
    strength = [-1.0] * len(parent)
    # By fork: the strength, the gain and the number of forks of each block below it.
    blocks: dict[int, list[tuple[float, float, int]]] = {}
    for fork in reversed(grown):
        below = sorted(blocks.pop(fork, ()))
        gain = gains[fork]
        size = 1
        while below and below[-1][0] > gain / size:
            _, more_gain, more = below.pop()
            gain += more_gain
            size += more
        strength[fork] = gain / size
        blocks.setdefault(parent[fork], []).extend([*below, (gain / size, gain, size)])
    for fork in grown[1:]:
        strength[fork] = min(strength[fork], strength[parent[fork]])
    return np.array(strength)
