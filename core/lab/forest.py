"""What Breiman reads from a forest's out-of-bag students, and scikit-learn does not give.

That is the error by number of trees, and each predictor's importance to students whom a tree never saw.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from core.arrays import Bools, Floats, Ints
from core.progress import Progress, unreported

# How many predictors each fork may choose from. Bagging is a forest that may choose from all.
FORESTS = {"bagging": None, "random-forest": "sqrt"}
TREES_PER_REPORT = 100  # Each report of progress may be a write to the database.


@dataclass(frozen=True)
class OutOfBag:
    errors: Floats  # Trees so far by (all students, then each class).
    accuracy_decrease: Floats  # Per predictor, when it is shuffled among a tree's out-of-bag students.
    gini_decrease: Floats  # Per predictor, summed over students and averaged over trees.


def new_forest(name: str, *, trees: int, seed: int) -> RandomForestClassifier:
    return RandomForestClassifier(n_estimators=trees, max_features=FORESTS[name], random_state=seed)


def out_of_bag(
    forest: RandomForestClassifier, x: Floats, y: Ints, *, seed: int, progress: Progress = unreported
) -> OutOfBag:
    """`forest` has been fitted to these same students."""
    random = np.random.default_rng(seed)
    trees = len(forest.estimators_)
    # A forest's trees know a class by its position among those that occur.
    actual = np.searchsorted(forest.classes_, y)
    votes = np.zeros((len(y), len(forest.classes_)), dtype=int)
    errors = []
    accuracy_decrease = np.zeros(x.shape[1])
    gini_decrease = np.zeros(x.shape[1])
    for index, (tree, drawn) in enumerate(zip(forest.estimators_, forest.estimators_samples_, strict=True)):
        if index % TREES_PER_REPORT == 0:
            progress(index / trees, f"Out-of-bag error: tree {index + 1:,} of {trees:,}")
        unseen = np.flatnonzero(np.bincount(drawn, minlength=len(y)) == 0)
        if len(unseen):
            predicted = tree.predict(x[unseen]).astype(int)
            votes[unseen, predicted] += 1
            accuracy = np.mean(predicted == actual[unseen])
            for column, shuffled in _shuffled_accuracies(tree, x[unseen], actual[unseen], random).items():
                accuracy_decrease[column] += accuracy - shuffled
        errors.append(_error_rates(y, wrong=votes.argmax(axis=1) != actual, judged=votes.sum(axis=1) > 0))
        gini_decrease += tree.feature_importances_ * _impurity_removed(tree)
    return OutOfBag(np.array(errors), accuracy_decrease / trees, gini_decrease / trees)


def _error_rates(y: Ints, *, wrong: Bools, judged: Bools) -> list[float]:
    """Of all the judged students, then of those in each class. NaN where there are none."""
    groups = [judged, *(judged & (y == label) for label in range(y.max() + 1))]
    return [wrong[group].mean() if group.any() else np.nan for group in groups]


def _shuffled_accuracies(
    tree: DecisionTreeClassifier, x: Floats, actual: Ints, random: np.random.Generator
) -> dict[int, float]:
    """For each predictor that the tree uses: its accuracy when only that one is shuffled."""
    used = np.flatnonzero(tree.feature_importances_).tolist()
    if not used:
        return {}
    order = random.permutation(len(x))
    copies = np.tile(x, (len(used), 1, 1))
    for copy, column in zip(copies, used, strict=True):
        copy[:, column] = x[order, column]
    # One call for all the copies, since a call costs more than the few students in it.
    predicted = tree.predict(np.concatenate(copies)).reshape(len(used), len(x))
    return dict(zip(used, (predicted == actual).mean(axis=1).tolist(), strict=True))


def _impurity_removed(tree: DecisionTreeClassifier) -> float:
    """Summed over the students. scikit-learn's importances are shares of this."""
    nodes = tree.tree_
    impurity = nodes.impurity * nodes.weighted_n_node_samples
    is_leaf = nodes.children_left < 0
    return float(impurity[0] - impurity[is_leaf].sum())
