import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from core.lab.measures import Confusion, common_language, effect_size, holm, marascuilo, mcnemar, wilson


def test_11_of_19_and_18_of_21_give_the_papers_accuracy_sensitivity_and_specificity():
    actual, predicted = np.repeat([1, 1, 0, 0], [11, 8, 18, 3]), np.repeat([1, 0, 0, 1], [11, 8, 18, 3])
    found = Confusion.of(actual, predicted, 2)
    shares = found.accuracy, np.divide(*found.sensitivity(1)), np.divide(*found.specificity(1))
    assert np.round(shares, 3).tolist() == [0.725, 0.579, 0.857]


def test_a_d_of_1_46_is_a_common_language_effect_size_of_84_9_percent():
    assert round(100 * common_language(1.46), 1) == 84.9


def test_the_interval_of_d_is_the_papers_for_two_groups_of_twenty():
    low = stats.zscore(np.arange(20.0), ddof=1)
    assert effect_size(low + 1.46, low) == pytest.approx((1.46, 0.73, 2.19), abs=0.015)


def test_marascuilo_gives_the_worked_example_of_five_groups_of_300():
    difference, critical = marascuilo([36, 46, 42, 63, 38], [300] * 5)
    assert (round(difference[3, 0], 3), round(critical[3, 0], 3)) == (0.090, 0.093)
    assert (np.abs(difference) <= critical).all()


@pytest.mark.parametrize("seed", range(5))
def test_kappa_precision_recall_interval_and_mcnemar_equal_the_libraries(seed):
    actual, first, second = np.random.default_rng(seed).integers(0, 3, (3, 80))
    found = Confusion.of(actual, first, 3)
    precision, recall, *_ = precision_recall_fscore_support(actual, first)
    assert found.kappa == pytest.approx(cohen_kappa_score(actual, first))
    assert [np.divide(*found.precision(label)) for label in range(3)] == pytest.approx(precision)
    assert [np.divide(*found.sensitivity(label)) for label in range(3)] == pytest.approx(recall)
    assert wilson(found.right, 80) == pytest.approx(
        stats.binomtest(found.right, 80).proportion_ci(method="wilson")
    )
    a, b = first == actual, second == actual
    assert mcnemar(a, b) == pytest.approx(stats.binomtest(int((a > b).sum()), int((a != b).sum())).pvalue)


def test_models_that_never_disagree_do_not_differ():
    right = np.array([True, False, True])
    assert mcnemar(right, right) == 1


def test_holm_steps_down_and_never_reorders():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
