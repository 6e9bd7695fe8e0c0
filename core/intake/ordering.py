"""Giving terms times that agree with the order in which the admin named them."""

from itertools import groupby

from core.records.terms import UNDATED

Times = dict[str, float | None]  # By a term's key. None where its name does not tell.

# Where terms start that have an order and no date: clear of Semester 1, and of any year.
FIRST_UNDATED = 100.0
_STEP = 0.5  # Terms that only have an order are taken to be half a year apart.
_SHORT_STEP = (
    0.11  # But a single one beside known terms is a short session, which ends before the next begins.
)
# Terms with one time are one term. This keeps a fitted time off any that a name can have.
_OFF_THE_GRID = 0.00001
_TIME_DECIMALS = 6


def in_order(times: Times, order: list[str]) -> Times:
    """Terms keep their own times where those agree with the order, and the others are fitted in beside them."""
    anchors = _anchors(times, order)
    others = [time for key, time in times.items() if key not in order and time is not None]
    if not anchors:
        if others:
            return times  # Nothing says where among the others they lie, so that is still to be asked.
        return times | {key: FIRST_UNDATED + _STEP * place for place, key in enumerate(order)}

    fixed = [*others, *anchors.values()]
    placed = times | anchors
    before = None
    for is_anchor, keys in groupby(order, anchors.__contains__):
        run = list(keys)
        if is_anchor:
            before = anchors[run[-1]]
        elif before is None:
            placed |= _beside(min(anchors.values()), run[::-1], fixed, direction=-1)
        else:
            placed |= _beside(before, run, fixed, direction=1)
    return placed


def _anchors(times: Times, order: list[str]) -> dict[str, float]:
    """The terms that have a time, dated ones if there are any. Those that are out of order trade times."""
    timed = {key: time for key in order if (time := times[key]) is not None}
    dated = {key: time for key, time in timed.items() if time >= UNDATED}
    first_at: dict[float, str] = {}
    for key, time in (dated or timed).items():
        first_at.setdefault(time, key)
    return dict(zip(first_at.values(), sorted(first_at), strict=True))


def _beside(anchor: float, keys: list[str], fixed: list[float], *, direction: int) -> dict[str, float]:
    """Times that lead away from the anchor, and stop short of the next term."""
    distances = [(time - anchor) * direction for time in fixed]
    room = min((distance for distance in distances if distance > 0), default=None)
    step = _SHORT_STEP if len(keys) == 1 and anchor >= UNDATED else _STEP
    if room is not None:
        step = min(step, room / (len(keys) + 1))
    return {
        key: round(anchor + direction * step * steps + _OFF_THE_GRID, _TIME_DECIMALS)
        for steps, key in enumerate(keys, 1)
    }
