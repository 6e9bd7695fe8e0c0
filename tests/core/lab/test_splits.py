import numpy as np
import pytest

from core.errors import NotEnoughHistory
from core.lab.setup import Setup
from core.lab.splits import choose_validation, folds, pooled_cohorts, random_split
from tests.core.lab.samples import filled, scored


def cohorts_of(*sizes):
    cohort = np.repeat([str(2010 + index) for index in range(len(sizes))], sizes)
    return filled(scored(np.resize([2, 3], len(cohort)), cohort=cohort.tolist(), exam=range(len(cohort))))


def test_cohorts_go_in_time_order_and_small_ones_are_pooled():
    cohort = np.repeat(["Fall 2020", "Spring 2020", "Spring 2021", "Fall 2021", ""], [30, 30, 50, 5, 9])
    pools = pooled_cohorts(cohort.astype(object))
    assert {name: len(rows) for name, rows in pools.items()} == {
        "Spring 2020–Fall 2020": 60,
        "Spring 2021–Fall 2021": 55,
    }


@pytest.mark.parametrize(
    ("sizes", "kind"),
    [((50, 50), "cohorts"), ((60, 70, 4), "cohorts"), ((49, 49, 49, 49), "k-fold"), ((200,), "k-fold")],
)
def test_cohorts_of_fifty_predict_the_next_and_others_get_k_fold(sizes, kind):
    assert choose_validation(cohorts_of(*sizes), Setup(1)).kind == kind


def test_one_cohort_cannot_predict_the_next():
    with pytest.raises(NotEnoughHistory, match="two cohorts"):
        choose_validation(cohorts_of(80), Setup(1, validation="cohorts"))


def test_folds_test_everyone_once_and_share_each_class_evenly():
    y = np.repeat([0, 1, 2], [50, 25, 1])
    splits = folds(y, 5, seed=3)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(76))
    for split in splits:
        assert not set(split.train) & set(split.test)
        assert np.bincount(y[split.test])[:2].tolist() == [10, 5]


def test_a_random_split_tests_the_chosen_share_of_each_class():
    y = np.repeat([0, 1], [100, 50])
    assert np.bincount(y[random_split(y, 30, seed=0).test]).tolist() == [30, 15]
