"""Single decision trees: scikit-learn's by Gini and information gain, and our own by any other criterion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from core.arrays import Floats, Ints
from core.lab import cuts
from core.lab.predictors import Condition
from core.lab.results import ClassTree, Node
from core.lab.sample import LabSample

DEEPEST = 10

# Takes a node's students and its place, as the sides taken from the root, and gives its fork.
Forks = Callable[[Ints, tuple[bool, ...]], Condition | None]


def _assemble(sample: LabSample, fork_at: Forks) -> ClassTree:
    """A fork whose two sides end in one class says nothing, and is folded away."""
    nodes, y = list[Node](), sample.y

    def add(rows: Ints, place: tuple[bool, ...]) -> int:
        index, leaf = len(nodes), Node(tuple(np.bincount(y[rows], minlength=len(sample.classes)).tolist()))
        nodes.append(leaf)
        if fork := fork_at(rows, place):
            passes = fork.holds(sample.x[rows])
            below, meets = add(rows[~passes], (*place, False)), add(rows[passes], (*place, True))
            if len(nodes) == index + 3 and nodes[below].predicted == nodes[meets].predicted:
                del nodes[below:]
            else:
                nodes[index] = Node(leaf.counts, fork, below, meets)
        return index

    add(np.arange(len(sample)), ())
    return ClassTree(tuple(nodes), sample.predictors, sample.classes)


def grow(
    criterion: cuts.Criterion, sample: LabSample, min_leaf: int, weights: Floats | None = None
) -> ClassTree:
    """Each fork's score is added to its predictor's place in `weights`."""
    y, classes = sample.y, len(sample.classes)

    def fork_at(rows: Ints, place: tuple[bool, ...]) -> Condition | None:
        found = len(place) < DEEPEST and cuts.best_cut(sample.x[rows], y[rows], classes, min_leaf, criterion)
        if not found:
            return None
        if weights is not None:
            weights[found[0].column] += found[1]
        return found[0]

    return _assemble(sample, fork_at)


def _grow_by_library(criterion: str, sample: LabSample, min_leaf: int) -> ClassTree:
    model = DecisionTreeClassifier(
        criterion=criterion, min_samples_leaf=min_leaf, max_depth=DEEPEST, random_state=0
    )
    fitted = model.fit(sample.x, sample.y).tree_

    def fork_at(rows: Ints, place: tuple[bool, ...]) -> Condition | None:
        node = 0
        for meets in place:
            node = (fitted.children_right if meets else fitted.children_left)[node]
        if (column := int(fitted.feature[node])) < 0:
            return None
        # scikit-learn cuts between two values, in float32. Ours is the lowest real mark that passes there.
        values = sample.x[rows, column]
        return Condition(column, float(values[values.astype(np.float32) > fitted.threshold[node]].min()))

    return _assemble(sample, fork_at)


TREES: dict[str, Callable[[LabSample, int], ClassTree]] = {
    "tree-gini": partial(_grow_by_library, "gini"),
    "tree-information-gain": partial(_grow_by_library, "entropy"),
    "tree-gain-ratio": partial(grow, cuts.gain_ratio),
    "tree-accuracy": partial(grow, cuts.accuracy),
}


@dataclass(frozen=True)
class TreeFit:
    misclassification: float
    residual_mean_deviance: float
    pseudo_r2: float


def tree_fit(tree: ClassTree) -> TreeFit:
    """On the tree's own students, with deviance as in R's `tree` package."""
    leaves, root = (
        np.array([tree.nodes[leaf].counts for leaf in tree.leaves]),
        np.array([tree.nodes[0].counts]),
    )
    residual, null = (-2 * xlogy(c, c / c.sum(axis=1, keepdims=True)).sum() for c in (leaves, root))
    students = root.sum()
    return TreeFit(
        1 - leaves.max(axis=1).sum() / students,
        residual / max(students - len(leaves), 1),
        1 - residual / null,
    )
