"""Bagging and a random forest of 1,000 trees, with out-of-bag curves and both importances, on one core."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from threadpoolctl import threadpool_limits

from benchmarks.cohort import cohort
from benchmarks.measure import Options, Row, seconds
from core.arrays import Floats, Ints
from core.lab.forest import FORESTS, out_of_bag
from core.lab.sample import draw_sample
from core.lab.setup import MODELS, Setup
from core.records.ledger import Ledger

TREES = 1000


def plain(name: str, x: Floats, y: Ints, seed: int) -> float:
    """One fit, the curves from its trees, and scikit-learn's importances with one shuffle in place of five."""
    forest = RandomForestClassifier(TREES, max_features=FORESTS[name], random_state=seed).fit(x, y)
    y = np.searchsorted(forest.classes_, y)
    votes, curves = np.zeros((len(y), forest.n_classes_)), []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        rows = np.flatnonzero(np.bincount(drawn, minlength=len(y)) == 0)
        votes[rows] += tree.predict_proba(x[rows])
        judged, wrong = votes.any(axis=1), votes.argmax(axis=1) != y
        curves.append((wrong[judged].mean(), np.bincount(y, wrong & judged) / np.bincount(y, judged).clip(1)))
    permutation_importance(forest, x, forest.classes_[y], n_repeats=1, random_state=seed)
    assert forest.feature_importances_.any()
    return float(curves[-1][0])


def run(options: Options) -> Iterator[Row]:
    ledger = Ledger(cohort(options, 1000))
    sample, _ = draw_sample(ledger, Setup(min(2, ledger.records.program.years)))
    x, y = sample.filled_from(sample).x, sample.y
    with threadpool_limits(1):
        for name in FORESTS:
            ours, peer = (
                partial(out_of_bag, name, x, y, TREES, options.seed),
                partial(plain, name, x, y, options.seed),
            )
            work = f"{MODELS[name]}, {TREES:,} trees on {len(y):,} students, with curves and importances"
            note = f"out-of-bag error {ours().errors[-1, 0]:.3f} against {peer():.3f}"
            yield Row(work, seconds(ours, 1), "scikit-learn", seconds(peer, 1), 2, note)
