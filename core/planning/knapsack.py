"""Choose one grade per course, at the least total cost, so that the weighted points reach a need."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.arrays import Floats, Ints, run_starts

_SLACK = 1e-9  # Keeps float error in the bounds from discarding the best answer.
MOST_TOTALS = 2000  # Beyond this many partial sums, those that are nearly equal are merged.


def cheapest(costs: Floats, weights: Sequence[int], points: Sequence[int], need: int) -> list[int] | None:
    """The best column for each row of `costs`, or None if even the last columns fall short.

    Costs rise along each row and are infinite where a grade is not allowed; `points` rise too. The answer always
    meets the need exactly as integers, and no column of it can be lowered. It is the cheapest unless sums had to
    be merged, which takes year weights or a very fine scale, and then it is the cheapest to within that merging.
    """

    def spare(choice: list[int]) -> int:
        return sum(weight * points[column] for weight, column in zip(weights, choice, strict=True)) - need

    lowest: list[int] = costs.argmin(axis=1).tolist()
    if spare(lowest) >= 0:
        return lowest
    highest = [len(points) - 1 if weight else column for weight, column in zip(weights, lowest, strict=True)]
    if spare(highest) < 0:
        return None
    # In the smallest whole steps, floats hold most sums exactly. Integers have the last word all the same.
    steps = [value - points[0] for value in points]
    by_weight, by_step = math.gcd(*weights), math.gcd(*steps)
    values = np.outer([float(weight // by_weight) for weight in weights], [step // by_step for step in steps])
    wanted = -((points[0] * sum(weights) - need) // (by_weight * by_step))
    choice = next((each for each in _candidates(costs, values, float(wanted)) if spare(each) >= 0), highest)
    left = spare(choice)
    for row, weight in enumerate(weights):
        while (
            choice[row] > lowest[row]
            and (saved := weight * (points[choice[row]] - points[choice[row] - 1])) <= left
        ):
            choice[row], left = choice[row] - 1, left - saved
    return choice


def _candidates(costs: Floats, values: Floats, need: float) -> Iterator[list[int]]:
    """The cheapest first.

    Putting a price on points gives a lower bound, and every choice a regret: what it adds to that bound. The best
    answer has little, so the search allows little at first and widens until it finds one.
    """
    price = _price(costs, values, need)
    priced = costs - price * values
    regret = priced - priced.min(axis=1, keepdims=True)
    gap = price * np.diff(values, axis=1).max() / 64 + _SLACK
    widest = np.where(np.isfinite(regret), regret, 0).max(axis=1).sum() + price * values[:, -1].sum()
    while gap < 4 * widest + 2 * _SLACK:
        yield from _search(regret, values, need, gap, price)
        gap *= 3


def _price(costs: Floats, values: Floats, need: float) -> float:
    """The cost per point at which the steps up, bought cheapest first, meet the need."""
    with np.errstate(invalid="ignore", divide="ignore"):
        gains = np.diff(values, axis=1)
        rates = np.diff(costs, axis=1) / gains
    usable = np.isfinite(rates)
    order = np.argsort(rates[usable])
    start = values[np.arange(len(costs)), costs.argmin(axis=1)].sum()
    last = np.searchsorted(start + gains[usable][order].cumsum(), need)
    return float(rates[usable][order][min(int(last), len(order) - 1)])


def _search(regret: Floats, values: Floats, need: float, gap: float, price: float) -> Iterator[list[int]]:
    """A dynamic program: for each sum so far, its least regret. Points beyond the need count as regret too."""
    allowed = regret <= gap
    choice, free = allowed.argmax(axis=1), allowed.sum(axis=1) > 1
    least, most = values[np.arange(len(values)), choice], np.where(allowed, values, 0).max(axis=1)
    # Each sum is kept as its surplus over the need, were all later rows to take their least.
    surplus, regrets, room = np.array([least.sum() - need]), np.zeros(1), (most - least).sum()
    trail: list[tuple[int, Ints, Ints]] = []
    for row in np.flatnonzero(free).tolist():
        columns, room = np.flatnonzero(allowed[row]), room - (most[row] - least[row])
        surplus = np.add.outer(surplus, values[row, columns] - least[row]).ravel()
        regrets = np.add.outer(regrets, regret[row, columns]).ravel()
        kept = np.flatnonzero((surplus >= -room) & (regrets + price * np.maximum(surplus, 0) <= gap))
        if not len(kept):
            return
        sums = surplus[kept]
        if len(kept) > MOST_TOTALS:
            sums = sums // max(np.ptp(sums) // MOST_TOTALS, 1)
        order = np.lexsort((regrets[kept], sums))
        kept = kept[order][run_starts(sums[order])]
        surplus, regrets = surplus[kept], regrets[kept]
        trail.append((row, columns, kept))
    totals = regrets + price * surplus
    for end in np.argsort(totals, kind="stable").tolist():
        if surplus[end] >= 0 and totals[end] <= gap:
            state = end
            for row, options, parents in reversed(trail):
                state, option = divmod(int(parents[state]), len(options))
                choice[row] = options[option]
            yield choice.tolist()
