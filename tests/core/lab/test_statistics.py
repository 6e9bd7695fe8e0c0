import numpy as np
import pytest
from scipy import stats

from core.lab.statistics import correlations, group_tables, two_groups
from tests.core.lab.samples import filled, simulated

NORMAL = stats.norm.ppf(np.linspace(0.01, 0.99, 60))


def test_normal_groups_get_the_t_test_and_others_wilcoxons():
    assert two_groups(NORMAL + 1, NORMAL)[1::2] == (
        "t",
        stats.ttest_ind(NORMAL + 1, NORMAL, equal_var=False).pvalue,
    )
    skewed = np.exp(2 * NORMAL)
    assert two_groups(skewed, NORMAL)[1::2] == ("Wilcoxon", stats.mannwhitneyu(skewed, NORMAL).pvalue)


def test_each_kind_of_pair_gets_its_own_correlation_on_the_students_who_have_both():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 100))
    first, second = (a + b > 0).astype(int), (a > 0.3).astype(int)
    gappy, unknown = np.where(np.arange(100) < 20, np.nan, a + b), np.where(np.arange(100) < 30, -1, second)
    matrix = correlations(np.column_stack([a, gappy]), np.column_stack([first, unknown]))
    assert matrix[0, 1] == pytest.approx(stats.pearsonr(a[20:], gappy[20:]).statistic)
    assert matrix[1, 2] == pytest.approx(stats.pointbiserialr(first[20:], gappy[20:]).statistic)
    assert matrix[2, 3] == pytest.approx(stats.pearsonr(first[30:], second[30:]).statistic)
    assert matrix == pytest.approx(matrix.T)


def test_on_the_german_scale_the_high_group_has_the_lower_marks_and_a_positive_d():
    effects, tests = group_tables(filled(simulated(scale="german")))
    course, d, low, high, _ = effects.rows[0]
    high_mean, low_mean = next(row[2:4] for row in tests.rows if row[0] == course)
    assert 1 <= high_mean < low_mean
    assert 0 < low < d < high
