"""Choose one grade per course, at the least total cost, so that the weighted points reach a need."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats

_SLACK = 1e-9  # Keeps float error in the bounds from discarding the best answer.


def cheapest(costs: Floats, weights: Sequence[int], points: Sequence[int], need: int) -> list[int] | None:
    """The best column for each row of `costs`, or None if even the last columns fall short.

    Costs rise along each row and are infinite where a grade is not allowed; `points` rise too. The search is
    exact. Putting a price on points gives a lower bound and a good first answer, and only the few choices that
    could beat that answer go into the dynamic program.
    """
    rows = np.arange(len(costs))

    def total(choice: list[int]) -> int:
        return sum(weight * points[column] for weight, column in zip(weights, choice, strict=True))

    lowest: list[int] = costs.argmin(axis=1).tolist()
    if total(lowest) >= need:
        return lowest
    highest = [len(points) - 1 if weight else column for weight, column in zip(weights, lowest, strict=True)]
    if total(highest) < need:
        return None
    scale = max(weights) * (points[-1] - points[0])
    values = np.outer([weight / scale for weight in weights], points)
    price = _price(costs, values, need / scale)
    priced = costs - price * values
    regret = priced - priced.min(axis=1, keepdims=True)
    first = _first_answer(regret, values, need / scale)
    first = first if total(first) >= need else highest
    gap = regret[rows, first].sum() + price * (total(first) - need) / scale + _SLACK

    options: list[list[tuple[int, int, float]]] = [[] for _ in rows]
    for row, column in np.argwhere(regret <= gap).tolist():
        options[row].append((column, weights[row] * points[column], float(regret[row, column])))
    return _search(options, need, gap, price / scale)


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


def _first_answer(regret: Floats, values: Floats, need: float) -> list[int]:
    """Start from the choices that the price favours, and take the least regretted steps up until it is enough."""
    rows = np.arange(len(regret))
    choice = (regret <= _SLACK).argmax(axis=1)
    padded = np.column_stack((regret, np.full(len(regret), np.inf)))
    while values[rows, choice].sum() < need - _SLACK:
        steps = np.where(
            values[:, -1] > values[:, 0], padded[rows, choice + 1] - padded[rows, choice], np.inf
        )
        if not np.isfinite(steps.min()):
            break
        choice[steps.argmin()] += 1
    columns: list[int] = choice.tolist()
    return columns


def _search(options: list[list[tuple[int, int, float]]], need: int, gap: float, price: float) -> list[int]:
    """Keep, for each total so far, its least regret; drop what cannot reach the need or beat the first answer."""
    most, least = sum(row[-1][1] for row in options), sum(row[0][1] for row in options)
    states: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
    for row in options:
        most, least = most - row[-1][1], least - row[0][1]
        grown: dict[int, tuple[float, tuple[int, ...]]] = {}
        for so_far, (regretted, choice) in states.items():
            for column, value, regret in row:
                total, cost = so_far + value, regretted + regret
                hopeful = total + most >= need and cost + price * max(total + least - need, 0) <= gap
                if hopeful and (total not in grown or cost < grown[total][0]):
                    grown[total] = cost, (*choice, column)
        states = grown
    return list(states[min(states, key=lambda total: states[total][0] + price * (total - need))][1])
