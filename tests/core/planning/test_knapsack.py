import itertools

import numpy as np
import pytest

from core.planning.knapsack import cheapest


@pytest.mark.parametrize("seed", range(4))
def test_the_choice_costs_as_little_as_the_best_found_by_brute_force(seed):
    random = np.random.default_rng(seed)
    for _ in range(100):
        rows, columns = random.integers(1, 5), random.integers(2, 6)
        costs = random.exponential(size=(rows, columns)).cumsum(axis=1)
        costs[np.arange(columns) < random.integers(0, columns, (rows, 1))] = np.inf
        weights = (random.integers(0, 5, rows) * 10 ** int(seed * 5)).tolist()
        points = (random.integers(1, 5, columns).cumsum() - 20 * (seed % 2)).tolist()
        totals = {
            choice: sum(w * points[c] for w, c in zip(weights, choice, strict=True))
            for choice in itertools.product(range(columns), repeat=rows)
        }
        need = int(random.choice(list(totals.values()))) + int(random.integers(2))
        possible = [costs[range(rows), choice].sum() for choice, total in totals.items() if total >= need]
        choice = cheapest(costs, weights, points, need)
        if not possible:
            assert choice is None
        else:
            assert totals[tuple(choice)] >= need
            assert costs[range(rows), choice].sum() == pytest.approx(min(possible))


def test_a_long_sheet_with_unrelated_weights_is_enough_and_has_nothing_to_spare():
    random = np.random.default_rng(0)
    weights, points = (
        [int(w) * 10**9 + 7 for w in random.integers(10**8, 10**9, 60)],
        list(range(0, 100_001, 1000)),
    )
    costs = np.tile(np.logaddexp(0, np.linspace(-8, 4, len(points))), (60, 1))
    need = sum(weights) * 71_234
    choice = cheapest(costs, weights, points, need)
    spare = sum(w * points[c] for w, c in zip(weights, choice, strict=True)) - need
    assert 0 <= spare < min(w for w, c in zip(weights, choice, strict=True) if c) * 1000
