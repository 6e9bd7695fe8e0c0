"""Bagging and random forests of scikit-learn's trees, with what Breiman reads from the out-of-bag students.

scikit-learn's own forests spend more time preparing each small tree than growing it, and have neither the
error by number of trees nor out-of-bag importance. One pass over the trees gives all of them here.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from core.arrays import Floats, Ints
from core.progress import Progress, unreported

# How many predictors each fork may choose from.
FORESTS = {"bagging": None, "random-forest": "sqrt"}


@dataclass(frozen=True)
class Member:
    tree: Any  # scikit-learn's fitted structure.
    labels: Ints  # The class that each node predicts.
    out_of_bag: Ints

    def predict(self, x: Any) -> Ints:
        """`x` is float32."""
        leaves: Ints = self.tree.apply(x)
        return self.labels[leaves]


@dataclass(frozen=True)
class OutOfBag:
    errors: Floats  # Trees so far by (all students, then each class).
    accuracy_decrease: Floats  # Per predictor, when it is shuffled among a tree's out-of-bag students.
    gini_decrease: Floats  # Per predictor, summed over students and averaged over trees.


def grow_forest(name: str, x: Floats, y: Ints, trees: int, seed: int) -> Iterator[Member]:
    random, columns = np.random.RandomState(seed), np.asfortranarray(x, dtype=np.float32)
    # The squared error of one 0/1 column per class is the Gini index, so these are the classifier's own trees.
    # The regressor grows them a quarter faster, as it does not check and encode the classes each time.
    model, targets = (
        DecisionTreeRegressor(max_features=FORESTS[name], random_state=random),
        np.eye(y.max() + 1)[y],
    )
    for _ in range(trees):
        drawn = np.bincount(random.randint(len(y), size=len(y)), minlength=len(y))
        with config_context(skip_parameter_validation=True, assume_finite=True):
            tree = model.fit(columns, targets, sample_weight=drawn.astype(float), check_input=False).tree_
        yield Member(tree, tree.value[:, :, 0].argmax(axis=1), np.flatnonzero(drawn == 0))


def vote(members: list[Member], x: Floats, classes: int) -> Ints:
    x32, votes = np.ascontiguousarray(x, dtype=np.float32), np.zeros((len(x), classes), dtype=np.int32)
    students = np.arange(len(x))
    for member in members:
        votes[students, member.predict(x32)] += 1
    winners: Ints = votes.argmax(axis=1)
    return winners


def out_of_bag(
    name: str, x: Floats, y: Ints, trees: int, seed: int, progress: Progress = unreported
) -> OutOfBag:
    x32, random = np.ascontiguousarray(x, dtype=np.float32), np.random.default_rng(seed)
    classes, width = int(y.max()) + 1, x.shape[1]
    votes, judged, wrong = np.zeros((len(y), classes), np.int32), np.zeros(len(y)), np.zeros(len(y))
    tallies, accuracy, gini = np.zeros((2, trees, classes)), np.zeros(width), np.zeros(width)
    for index, member in enumerate(grow_forest(name, x, y, trees, seed)):
        if index % 100 == 0:
            progress(index / trees, f"Out-of-bag error: tree {index + 1:,} of {trees:,}")
        rows = member.out_of_bag
        own, actual = x32[rows], y[rows]
        predicted = member.predict(own)
        votes[rows, predicted] += 1
        judged[rows], wrong[rows] = 1, votes[rows].argmax(axis=1) != actual
        tallies[:, index] = np.bincount(y, wrong), np.bincount(y, judged)
        decrease = member.tree.compute_feature_importances(normalize=False)
        gini += decrease * len(y) * classes  # The tree's impurity is a mean over students and classes.
        # One copy of the students for each predictor that the tree uses, with only that one shuffled.
        used = np.flatnonzero(decrease)
        copies = np.tile(own, (len(used), 1, 1))
        copies[np.arange(len(used)), :, used] = own[random.permutation(len(rows))][:, used].T
        shuffled = member.predict(copies.reshape(-1, width)).reshape(len(used), len(rows))
        accuracy[used] += ((predicted == actual).sum() - (shuffled == actual).sum(axis=1)) / max(len(rows), 1)
    mistakes, students = np.concatenate([tallies.sum(axis=2, keepdims=True), tallies], axis=2)
    return OutOfBag(mistakes / np.where(students, students, np.nan), accuracy / trees, gini / trees)
