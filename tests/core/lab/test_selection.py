import numpy as np
import pytest

from core.lab.selection import WEIGHTS, eliminate, oversample, vote
from core.lab.trees import TREES
from tests.core.lab.samples import filled, scored, simulated


def test_oversampling_evens_the_classes_with_copies_of_their_own_students():
    sample = filled(simulated())
    balanced = oversample(sample)
    assert set(balanced.counts) == {sample.counts.max()}
    assert set(balanced.rows) == set(sample.rows)


@pytest.mark.parametrize("weighting", WEIGHTS)
def test_elimination_keeps_the_two_predictors_that_matter(weighting):
    x = np.random.default_rng(0).normal(size=(8, 300))
    ledger = scored(
        np.clip(3 + 0.3 * (x[2] + x[5]), 0, 4), **{f"s{index}": values for index, values in enumerate(x)}
    )
    assert eliminate(weighting, filled(ledger, outcome="high-low"), 10, keep=2).tolist() == [2, 5]


def test_the_vote_keeps_what_at_least_two_of_the_four_trees_name():
    sample = filled(simulated())
    trees = [grow(sample, 20) for grow in TREES.values()]
    texts = [" ".join(map(tree.sentence, tree.leaves)) for tree in trees]
    expected = [
        label for label in sample.predictors.labels if sum(f"{label} is" in text for text in texts) >= 2
    ]
    assert 0 < len(expected) < len(sample.predictors)
    assert sample.narrow(vote(sample, 20)).predictors.labels == expected
