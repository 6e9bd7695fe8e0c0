"""What there is to see inside each model."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Ints
from core.lab.forest import new_forest, out_of_bag
from core.lab.measures import Confusion
from core.lab.models import booster, learnable
from core.lab.results import Cell, ClassTree, Format, ResultTable, if_then, plain_rows, rate
from core.lab.rules import Rule
from core.lab.sample import LabSample
from core.lab.setup import Setup
from core.lab.splits import Partition
from core.lab.trees import tree_fit
from core.progress import Progress
from core.records.graduates import SMALLEST_GROUP

SECTION = "Each model"
CURVE_POINTS = 50
_RULE_COLUMNS: dict[str, Format] = {
    "Rule": "text",
    "Students": "count",
    "Coverage": "share",
    "Accuracy": "share",
}
_OWN_STUDENTS = "Learned from all the students and counted on them, so the accuracy is flattering."


def confusion_table(name: str, test: Confusion, classes: tuple[str, ...]) -> ResultTable:
    measures = (test.precision, test.sensitivity, test.specificity)
    return ResultTable(
        SECTION,
        "Confusion matrix",
        f"On unseen students. Recall is sensitivity. A share of under {SMALLEST_GROUP} students is not shown.",
        {"Actual": "text"}
        | {f"Predicted {label}": "count" for label in classes}
        | dict.fromkeys(("Precision", "Recall", "Specificity"), "share"),
        plain_rows(
            (label, *test.counts[index], *(rate(*measure(index)) for measure in measures))
            for index, label in enumerate(classes)
        ),
        name,
    )


def _rule_row(sentence: str, covered: int, right: int, students: int) -> tuple[Cell, ...]:
    if covered < SMALLEST_GROUP:
        return sentence, None, None, None
    return sentence, covered, covered / students, right / covered


def tree_tables(name: str, tree: ClassTree) -> Iterator[ResultTable]:
    nodes = tree.nodes
    fit = tree_fit(tree)
    rows = (
        _rule_row(tree.sentence(leaf), nodes[leaf].students, max(nodes[leaf].outcome), nodes[0].students)
        for leaf in reversed(tree.leaves)
    )
    yield ResultTable(SECTION, "The tree as rules", _OWN_STUDENTS, _RULE_COLUMNS, plain_rows(rows), name)
    yield ResultTable(
        SECTION,
        "Fit of the tree",
        "On the students that it was grown from.",
        {
            "Leaves": "count",
            "Misclassification": "share",
            "Residual mean deviance": "number",
            "Pseudo R²": "number",
        },
        plain_rows([(len(tree.leaves), fit.misclassification, fit.residual_mean_deviance, fit.pseudo_r2)]),
        name,
    )


def rules_table(rules: list[Rule], sample: LabSample) -> ResultTable:
    rows = (
        _rule_row(
            if_then(sample.predictors, r.conditions, sample.classes[r.predicted]),
            r.covered,
            r.right,
            len(sample),
        )
        for r in rules
    )
    note = f"The first rule that fits a student decides. {_OWN_STUDENTS}"
    return ResultTable(SECTION, "The rules", note, _RULE_COLUMNS, plain_rows(rows), "rules")


def _points(length: int) -> Ints:
    return np.unique(np.linspace(0, length - 1, CURVE_POINTS).round().astype(int))


def forest_tables(name: str, sample: LabSample, setup: Setup, progress: Progress) -> Iterator[ResultTable]:
    progress(0, f"Out-of-bag error: growing {setup.trees:,} trees")
    forest = new_forest(name, trees=setup.trees, seed=setup.seed).fit(sample.x, sample.y)
    found = out_of_bag(forest, sample.x, sample.y, seed=setup.seed, progress=progress)
    shown = np.flatnonzero(sample.counts >= SMALLEST_GROUP)
    yield ResultTable(
        SECTION,
        "Out-of-bag error by number of trees",
        "Each student is judged only by the trees that did not learn from them.",
        {"Trees": "count", "All students": "share"} | {f"Class {sample.classes[c]}": "share" for c in shown},
        plain_rows((trees + 1, *found.errors[trees, [0, *shown + 1]]) for trees in _points(setup.trees)),
        name,
        "lines",
    )
    labels = sample.predictors.labels
    importances: list[tuple[str, Format, Floats, str]] = [
        (
            "accuracy",
            "share",
            found.accuracy_decrease,
            "What a tree loses out of bag when the predictor is shuffled.",
        ),
        ("Gini", "number", found.gini_decrease, "The impurity that forks on the predictor remove, per tree."),
    ]
    for measure, kind, values, note in importances:
        rows = plain_rows((labels[column], values[column]) for column in np.argsort(-values, kind="stable"))
        columns: dict[str, Format] = {"Predictor": "text", f"Mean decrease in {measure}": kind}
        yield ResultTable(SECTION, f"Importance by decrease in {measure}", note, columns, rows, name, "bars")


def boosting_tables(sample: LabSample, split: Partition, setup: Setup) -> Iterator[ResultTable]:
    seen = sample.take(split.train)
    train = seen.filled_from(seen)
    test = sample.take(split.test).filled_from(seen)
    if not learnable(train):
        return
    model = booster(setup).fit(train.x, train.y)
    errors = 1 - np.array([list(model.staged_score(part.x, part.y)) for part in (train, test)]).T
    yield ResultTable(
        SECTION,
        "Error by iteration",
        f"Trained on {len(train):,} students and tested on {len(test):,} others.",
        {"Iteration": "count", "Training": "share", "Test": "share"},
        plain_rows((iteration + 1, *errors[iteration]) for iteration in _points(len(errors))),
        "boosting",
        "lines",
    )
