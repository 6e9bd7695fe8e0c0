"""Growing trees with scikit-learn, for the study. Nothing that serves a page imports this."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from core.arrays import Floats, Ints
from core.records.graduates import SMALLEST_GROUP
from core.roadmap.model import MOST_LEAVES, Stability
from core.roadmap.pruning import Forks, total_from
from core.roadmap.publishing import NO_VARIATION, correlation
from core.roadmap.sample import RoadmapSample
from core.roadmap.study import FOLDS, CrossValidation, Curve, GrownTree, Study

PAPER_VALUES = np.arange(2, 141)
RESAMPLES = 25
VALUE_GROWTH = 1.1  # Beyond the paper's values, each is this many times the last,
LARGEST_VALUE_SHARE = 0.25  # up to this share of the students.
SLOPE_ROUNDS = 5
SLOPE_LEAVES = 10
NEAR_EQUAL = 0.9  # A course tells about as much as another if its best fork removes this share as much error.
MUCH_WEIGHTIER = 2  # Times the credits, as a lecture course has of its lab's.

GradeMatrix = NDArray[np.float32]


def regressor(columns: int, **settings: Any) -> DecisionTreeRegressor:
    """CART, with no small leaf and no fork that rewards the lower grade."""
    settings = {"random_state": 0} | settings
    return DecisionTreeRegressor(min_samples_leaf=SMALLEST_GROUP, monotonic_cst=[1] * columns, **settings)


def run_study(sample: RoadmapSample, most_leaves: int = MOST_LEAVES) -> Study:
    training, known, test = sample.parts
    table = sample.steps[: test.stop].astype(np.float32)
    prior = sample.filled_prior
    slope = 0.0
    if sample.kind == "personal":
        slope = _slope(table[training], prior[training], sample.final_merit[training])
    outcome = sample.final_merit - slope * prior
    # No tree can fork on a column that does not vary.
    table[:, outweighed(sample.steps[training], outcome[training], sample.credits)] = 0

    values = splitting_values(training.stop)
    validation = cross_validate(table[known], outcome[known])
    grown = _grow(table[training], outcome[training])
    tree = _as_arrays(grown, _forks(grown, held_out_errors=np.zeros(grown.node_count)))
    predicted = _predict_each(grown, table[test], values) + slope * prior[test, None]
    actual = sample.final_merit[test]
    students = tree.forks.students.astype(float)
    forks = total_from(students, np.ones(len(students)), values.astype(float))
    curve = Curve(
        values=values,
        leaves=1 + forks.astype(int),
        cross_validated_rmse=validation.curve(values),
        test_rmse=np.sqrt(((predicted - actual[:, None]) ** 2).mean(axis=0)),
        test_correlation=correlation(predicted, actual),
    )
    study = Study(
        sample=sample,
        slope=slope,
        tree=tree,
        validation=validation,
        curve=curve,
        most_leaves=most_leaves,
        stability={},
    )
    leaves = 1 + int(study.levels(study.automatic).kept.sum())
    return replace(study, stability=_stability(table[training], outcome[training], sample.columns, leaves))


def outweighed(steps: Ints, outcome: Floats, credits: Ints) -> list[int]:
    """The courses that give way to a near equal with more credits, which does more for a GPA.

    Any course gives way to a much weightier one. The most telling course gives way to any weightier one.
    """
    gains = np.array([_best_gain(steps[:, column], outcome) for column in range(len(credits))])
    left_out: list[int] = []
    is_first = True
    for course in np.argsort(-gains, kind="stable").tolist():
        weightier = credits > credits[course] if is_first else credits >= MUCH_WEIGHTIER * credits[course]
        if (weightier & (gains >= NEAR_EQUAL * gains[course])).any():
            left_out.append(course)
        else:
            is_first = False
    return left_out


def _best_gain(steps: Ints, outcome: Floats) -> float:
    """The squared error that the best single fork on one course removes."""
    below = np.bincount(steps).cumsum()
    above = len(steps) - below
    shortfall = -np.bincount(steps, outcome - outcome.mean()).cumsum()
    allowed = (below >= SMALLEST_GROUP) & (above >= SMALLEST_GROUP) & (shortfall > 0)
    gains = shortfall[allowed] ** 2 * len(steps) / (below[allowed] * above[allowed])
    return float(gains.max(initial=0))


def splitting_values(students: int) -> Ints:
    """Every value that the paper tried, then steps of a tenth up to a quarter of the students."""
    last = int(PAPER_VALUES[-1])
    steps = np.log(students * LARGEST_VALUE_SHARE / last) / np.log(VALUE_GROWTH)
    further = last * VALUE_GROWTH ** np.arange(1, steps)
    return np.concatenate((PAPER_VALUES, further.round().astype(int)))


def cross_validate(table: GradeMatrix, outcome: Floats) -> CrossValidation:
    """One tree per fold serves every splitting value: each value's tree is that one, cut off early."""
    folds = []
    error = 0.0
    for rows in np.array_split(np.arange(len(outcome)), FOLDS):
        grown = _grow(np.delete(table, rows, axis=0), np.delete(outcome, rows))
        paths = grown.decision_path(table[rows])
        misses = np.repeat(outcome[rows], np.diff(paths.indptr)) - grown.value[paths.indices, 0, 0]
        errors = np.bincount(paths.indices, misses**2, grown.node_count)
        folds.append(_forks(grown, errors))
        error += errors[0]
    return CrossValidation(tuple(folds), len(outcome), float(error))


def _grow(table: GradeMatrix, outcome: Floats, **settings: Any) -> Any:
    # On a small program, scikit-learn's checks of its input would take longer than the growing.
    with config_context(skip_parameter_validation=True):
        return regressor(table.shape[1], **settings).fit(table, outcome, check_input=False).tree_


def _parents(grown: Any) -> Ints:
    parents = np.full(grown.node_count, -1)
    forks = np.flatnonzero(grown.children_left >= 0)
    parents[grown.children_left[forks]] = forks
    parents[grown.children_right[forks]] = forks
    return parents


def _fork_numbers(grown: Any) -> Ints:
    """Per node: its position among the forks, or -1. Ends with the -1 that the root's parent picks."""
    is_fork = grown.children_left >= 0
    return np.append(np.where(is_fork, is_fork.cumsum() - 1, -1), -1).astype(np.int32)


def _forks(grown: Any, held_out_errors: Any) -> Forks:
    forks = np.flatnonzero(grown.children_left >= 0)

    def removed(errors: Floats) -> Floats:
        gain: Floats = (
            errors[forks] - errors[grown.children_left[forks]] - errors[grown.children_right[forks]]
        )
        return gain

    return Forks(
        parent=_fork_numbers(grown)[_parents(grown)[forks]],
        students=grown.n_node_samples[forks],
        gain=removed(grown.impurity * grown.n_node_samples / grown.n_node_samples[0]),
        held_out_gain=removed(held_out_errors),
    )


def _as_arrays(grown: Any, forks: Forks) -> GrownTree:
    nodes = np.flatnonzero(grown.children_left >= 0)
    numbers = _fork_numbers(grown)
    return GrownTree(
        forks=forks,
        column=grown.feature[nodes],
        step=np.floor(grown.threshold[nodes]).astype(int) + 1,
        below=numbers[grown.children_left[nodes]],
        meets=numbers[grown.children_right[nodes]],
        variance=float(grown.impurity[0]),
    )


def _predict_each(grown: Any, table: GradeMatrix, values: Ints) -> Floats:
    """Students by splitting values. A prediction is the root's mean plus the change at each fork passed."""
    parents = _parents(grown)
    means = grown.value[:, 0, 0]
    is_grown = grown.n_node_samples[parents][:, None] >= values
    changes = np.where(is_grown, (means - means[parents])[:, None], 0.0)
    changes[0] = means[0]
    predicted: Floats = grown.decision_path(table) @ changes
    return predicted


def _slope(table: GradeMatrix, prior: Floats, final: Floats) -> float:
    """Take turns: grow a tree on what the prior GPA leaves unexplained, then refit the slope within leaves."""

    def within(groups: Ints) -> float:
        means = np.bincount(groups, prior) / np.maximum(np.bincount(groups), 1)
        spread = prior - means[groups]
        if spread @ spread <= NO_VARIATION:
            return 0.0
        return max(0.0, float(spread @ final / (spread @ spread)))

    slope = within(np.zeros(len(final), dtype=int))
    for _ in range(SLOPE_ROUNDS):
        grown = _grow(table, final - slope * prior, max_leaf_nodes=SLOPE_LEAVES)
        slope = within(grown.apply(table))
    return slope


def _stability(
    table: GradeMatrix, outcome: Floats, columns: tuple[str, ...], leaves: int
) -> dict[str, Stability]:
    random = np.random.RandomState(0)
    anywhere = Counter[int]()
    first = Counter[int]()
    for _ in range(RESAMPLES):
        rows = random.randint(len(outcome), size=len(outcome))
        grown = _grow(table[rows], outcome[rows], max_leaf_nodes=max(2, leaves), random_state=random)
        used = grown.feature[grown.children_left >= 0].tolist()
        anywhere.update(set(used))
        first.update(used[:1])
    return {
        on: Stability(resamples=RESAMPLES, anywhere=anywhere[column], first=first[column])
        for column, on in enumerate(columns)
    }
