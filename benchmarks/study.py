"""The splitting-value study: 139 values by 10 folds, beside scikit-learn's grid search on the same trees."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV, KFold

from benchmarks.cohort import cohort
from benchmarks.measure import Options, Row, seconds
from core.arrays import Floats, Ints
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.roadmap.growing import PAPER_VALUES, GradeMatrix, cross_validate, regressor
from core.roadmap.sample import RoadmapSample
from core.roadmap.study import FOLDS
from core.roadmap.training import samples

SIZES = (558, 20_000)


def our_curve(table: GradeMatrix, outcome: Floats, values: Ints = PAPER_VALUES) -> Floats:
    return cross_validate(table, outcome).curve(values)


def grid_search_curve(table: GradeMatrix, outcome: Floats, values: Ints = PAPER_VALUES) -> Floats:
    grid, folds = {"min_samples_split": values.tolist()}, KFold(FOLDS)
    search = GridSearchCV(
        regressor(table.shape[1]), grid, scoring="neg_mean_squared_error", cv=folds, refit=False
    )
    results = search.fit(table, outcome).cv_results_
    scores = [results[f"split{fold}_test_score"] for fold in range(FOLDS)]
    return np.sqrt(-np.average(scores, axis=0, weights=[len(rows) for _, rows in folds.split(table)]))


def run(options: Options) -> Iterator[Row]:
    for size in (None,) if options.file else SIZES:
        # Over half of a simulated program has graduated.
        ledger = Ledger(cohort(options, 2 * (size or 0)))
        sample = next((sample for _, sample in samples(ledger, graduates(ledger))), None)
        if isinstance(sample, RoadmapSample):
            yield _compare(sample.steps[:size].astype(np.float32), sample.final_merit[:size])


def _compare(table: GradeMatrix, outcome: Floats) -> Row:
    ours, theirs = partial(our_curve, table, outcome), []
    peer = seconds(lambda: theirs.append(grid_search_curve(table, outcome)), 1)
    note = f"the curves differ by at most {np.abs(ours() / theirs[0] - 1).max():.2%}"
    return Row(
        f"Splitting-value study, {len(outcome):,} students", seconds(ours), "GridSearchCV", peer, 40, note
    )
