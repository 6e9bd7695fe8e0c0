from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from core.records.gpa import PoolTotals, credit_shares, exact_credit_shares, pool_weights
from core.records.presets import PRESETS
from core.records.units import UNIT


def gpa_of(years, weights=(), cap=None):
    """From each pool's (average, credits)."""
    policy = replace(PRESETS["4.0"], year_weights=tuple(map(Decimal, weights)), cap=cap)
    credits = np.array([[held * UNIT for _, held in years]])
    averages = np.array([[average * UNIT for average, _ in years]])
    totals = PoolTotals(policy, pool_weights(policy), averages * credits, credits)
    exact = totals.exact_gpa(0)
    np.testing.assert_array_equal(totals.gpas, [np.nan if exact is None else float(exact)])
    return exact


def test_years_count_by_their_weights_and_not_by_their_credits():
    assert gpa_of([(4, 30), (2, 10), (3, 50)], weights=(0, 1, 2)) == Fraction(8, 3)


def test_a_year_that_has_not_begun_carries_no_weight():
    assert gpa_of([(4, 30), (2, 10), (0, 0)], weights=(1, 1, 2)) == 3


def test_years_with_no_weight_show_their_running_average():
    assert gpa_of([(4, 30), (2, 10), (0, 0)], weights=(0, 0, 1)) == Fraction(7, 2)


def test_the_cap_holds_for_the_whole_and_not_for_each_year():
    assert gpa_of([(4, 10), (2, 10)], weights=(1, 1), cap=Decimal("3.5")) == 3
    assert gpa_of([(4, 10)], cap=Decimal("3.5")) == Fraction(7, 2)


def test_with_no_credit_there_is_no_gpa():
    assert gpa_of([(0, 0)]) is None


@pytest.mark.parametrize("weights", [(1, 1, 1), (0, 1, 2), (0, 0, 1)])
def test_the_shares_in_floats_are_the_exact_ones(weights):
    weights = tuple(map(Fraction, weights))
    credits = np.random.default_rng(0).integers(0, 3, (100, 3)) * 15 * UNIT
    credits = credits[credits.any(axis=1)]
    exact = [exact_credit_shares(weights, own) for own in credits.tolist()]
    np.testing.assert_allclose(credit_shares(weights, credits), np.array(exact, dtype=float))
