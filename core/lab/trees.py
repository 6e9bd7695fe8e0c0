"""Single decision trees: scikit-learn's by Gini and information gain, and our own by any other criterion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import xlogy
from sklearn.tree import DecisionTreeClassifier

from core.arrays import Floats, Ints
from core.lab import cuts
from core.lab.predictors import Condition
from core.lab.results import ClassNode, ClassTree, commonest
from core.lab.sample import LabSample
from core.trees.tree import ROOT, Node, Split

DEEPEST = 10

# Takes a node's students and its place, as the sides taken from the root, and gives its fork.
ForkFinder = Callable[[Ints, tuple[bool, ...]], Condition | None]


def _assemble(sample: LabSample, fork_at: ForkFinder) -> ClassTree:
    """A fork whose two sides end in one class says nothing, and is folded away."""
    nodes: list[ClassNode] = []
    y = sample.y

    def add(rows: Ints, place: tuple[bool, ...]) -> ClassNode:
        counts = np.bincount(y[rows], minlength=len(sample.classes))
        node: ClassNode = Node(id=len(nodes), students=len(rows), outcome=tuple(counts.tolist()))
        nodes.append(node)
        if fork := fork_at(rows, place):
            passes = fork.holds(sample.x[rows])
            below = add(rows[~passes], (*place, False))
            meets = add(rows[passes], (*place, True))
            if below.split or meets.split or commonest(below) != commonest(meets):
                split = Split(on=fork.column, merit=fork.value, below=below.id, meets=meets.id)
                nodes[node.id] = replace(node, split=split)
            else:
                del nodes[below.id :]
        return nodes[node.id]

    add(np.arange(len(sample)), place=())
    return ClassTree(nodes=tuple(nodes), predictors=sample.predictors, classes=sample.classes)


def grow(
    criterion: cuts.Criterion, sample: LabSample, min_leaf: int, weights: Floats | None = None
) -> ClassTree:
    """Each fork's score is added to its predictor's place in `weights`."""
    y = sample.y
    classes = len(sample.classes)

    def fork_at(rows: Ints, place: tuple[bool, ...]) -> Condition | None:
        if len(place) >= DEEPEST:
            return None
        found = cuts.best_cut(sample.x[rows], y[rows], classes, min_leaf, criterion)
        if found is None:
            return None
        condition, score = found
        if weights is not None:
            weights[condition.column] += score
        return condition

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
    root = tree.nodes[ROOT]
    leaves = np.array([tree.nodes[leaf].outcome for leaf in tree.leaves])
    residual = _deviance(leaves)
    return TreeFit(
        misclassification=1 - leaves.max(axis=1).sum() / root.students,
        residual_mean_deviance=residual / max(root.students - len(leaves), 1),
        pseudo_r2=1 - residual / _deviance(np.array([root.outcome])),
    )


def _deviance(counts: Ints) -> np.float64:
    """`counts` is nodes by classes."""
    shares = counts / counts.sum(axis=1, keepdims=True)
    return np.float64(-2 * xlogy(counts, shares).sum())
