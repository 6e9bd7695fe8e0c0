"""Growing trees with scikit-learn, for the study. Nothing that serves a page imports this."""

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
from core.roadmap.publishing import correlation
from core.roadmap.sample import RoadmapSample
from core.roadmap.study import FOLDS, CrossValidation, Curve, Study, Tree

PAPER_VALUES = np.arange(2, 141)
RESAMPLES = 25
SLOPE_ROUNDS, SLOPE_LEAVES = 5, 10

GradeMatrix = NDArray[np.float32]


def regressor(columns: int, sign: int, **settings: Any) -> DecisionTreeRegressor:
    """CART, with no small leaf and no fork that rewards the lower grade."""
    settings = {"random_state": 0} | settings
    return DecisionTreeRegressor(min_samples_leaf=SMALLEST_GROUP, monotonic_cst=[sign] * columns, **settings)


def run_study(sample: RoadmapSample, most_leaves: int = MOST_LEAVES) -> Study:
    training, known, test = sample.parts
    table, sign, prior = sample.steps[: test.stop].astype(np.float32), sample.sign, sample.filled_prior
    slope = 0.0
    if sample.kind == "personal":
        slope = _slope(table[training], prior[training], sample.final_gpa[training], sign)
    outcome = sample.final_gpa - slope * prior

    values = splitting_values(training.stop)
    validation = cross_validate(table[known], outcome[known], sign)
    grown = _grow(table[training], outcome[training], sign)
    tree = _as_arrays(grown, _forks(grown, np.zeros(grown.node_count)))
    predicted = _predict_each(grown, table[test], values) + slope * prior[test, None]
    actual, students = sample.final_gpa[test], tree.forks.students.astype(float)
    curve = Curve(
        values,
        1 + total_from(students, np.ones(len(students)), values.astype(float)).astype(int),
        validation.curve(values),
        np.sqrt(((predicted - actual[:, None]) ** 2).mean(axis=0)),
        correlation(predicted, actual),
    )
    study = Study(sample, slope, tree, validation, curve, most_leaves, {})
    leaves = 1 + int(study.levels(study.automatic).kept.sum())
    return replace(study, stability=_stability(table[training], outcome[training], sample, leaves))


def splitting_values(students: int) -> Ints:
    """Every value that the paper tried, then steps of a tenth up to a quarter of the students."""
    last = int(PAPER_VALUES[-1])
    further = last * 1.1 ** np.arange(1, np.log(students / 4 / last) / np.log(1.1))
    return np.concatenate((PAPER_VALUES, further.round().astype(int)))


def cross_validate(table: GradeMatrix, outcome: Floats, sign: int) -> CrossValidation:
    """One tree per fold serves every splitting value: each value's tree is that one, cut off early."""
    folds, error = [], 0.0
    for rows in np.array_split(np.arange(len(outcome)), FOLDS):
        grown = _grow(np.delete(table, rows, axis=0), np.delete(outcome, rows), sign)
        paths = grown.decision_path(table[rows])
        misses = np.repeat(outcome[rows], np.diff(paths.indptr)) - grown.value[paths.indices, 0, 0]
        errors = np.bincount(paths.indices, misses**2, grown.node_count)
        folds.append(_forks(grown, errors))
        error += errors[0]
    return CrossValidation(tuple(folds), len(outcome), float(error))


def _grow(table: GradeMatrix, outcome: Floats, sign: int, **settings: Any) -> Any:
    # On a small program, scikit-learn's checks of its input would take longer than the growing.
    with config_context(skip_parameter_validation=True):
        return regressor(table.shape[1], sign, **settings).fit(table, outcome, check_input=False).tree_


def _parents(grown: Any) -> Ints:
    parents, forks = np.full(grown.node_count, -1), np.flatnonzero(grown.children_left >= 0)
    parents[grown.children_left[forks]] = parents[grown.children_right[forks]] = forks
    return parents


def _fork_numbers(grown: Any) -> Ints:
    """Per node: its position among the forks, or -1. Ends with the -1 that the root's parent picks."""
    is_fork = grown.children_left >= 0
    return np.append(np.where(is_fork, is_fork.cumsum() - 1, -1), -1).astype(np.int32)


def _forks(grown: Any, held_out_errors: Any) -> Forks:
    forks = np.flatnonzero(grown.children_left >= 0)
    errors = np.stack([grown.impurity * grown.n_node_samples / grown.n_node_samples[0], held_out_errors])
    gains = errors[:, forks] - errors[:, grown.children_left[forks]] - errors[:, grown.children_right[forks]]
    return Forks(_fork_numbers(grown)[_parents(grown)[forks]], grown.n_node_samples[forks], *gains)


def _as_arrays(grown: Any, forks: Forks) -> Tree:
    nodes, numbers = np.flatnonzero(grown.children_left >= 0), _fork_numbers(grown)
    return Tree(
        forks,
        grown.feature[nodes],
        np.floor(grown.threshold[nodes]).astype(int) + 1,
        numbers[grown.children_left[nodes]],
        numbers[grown.children_right[nodes]],
        float(grown.impurity[0]),
    )


def _predict_each(grown: Any, table: GradeMatrix, values: Ints) -> Floats:
    """Students by splitting values. A prediction is the root's mean plus the change at each fork passed."""
    parents, means = _parents(grown), grown.value[:, 0, 0]
    changes = (means - means[parents])[:, None] * (grown.n_node_samples[parents][:, None] >= values)
    changes[0] = means[0]
    predicted: Floats = grown.decision_path(table) @ changes
    return predicted


def _slope(table: GradeMatrix, prior: Floats, final: Floats, sign: int) -> float:
    """Take turns: grow a tree on what the prior GPA leaves unexplained, then refit the slope within leaves."""

    def within(groups: Ints) -> float:
        spread = prior - (np.bincount(groups, prior) / np.maximum(np.bincount(groups), 1))[groups]
        return max(0.0, float(spread @ final / (spread @ spread))) if spread @ spread > 1e-9 else 0.0

    slope = within(np.zeros(len(final), dtype=int))
    for _ in range(SLOPE_ROUNDS):
        slope = within(_grow(table, final - slope * prior, sign, max_leaf_nodes=SLOPE_LEAVES).apply(table))
    return slope


def _stability(
    table: GradeMatrix, outcome: Floats, sample: RoadmapSample, leaves: int
) -> dict[str, Stability]:
    random = np.random.RandomState(0)
    anywhere, first = np.zeros((2, table.shape[1]), dtype=int)
    for _ in range(RESAMPLES):
        rows = random.randint(len(outcome), size=len(outcome))
        used = _grow(
            table[rows], outcome[rows], sample.sign, max_leaf_nodes=max(2, leaves), random_state=random
        ).feature
        anywhere[used[used >= 0]] += 1
        first[used[:1][used[:1] >= 0]] += 1
    counts = zip(sample.columns, anywhere.tolist(), first.tolist(), strict=True)
    return {column: Stability(RESAMPLES, *both) for column, *both in counts}
