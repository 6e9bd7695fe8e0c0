"""Targets to offer a student: one to start from, and the one that has even odds."""

import math
from bisect import bisect_left
from decimal import Decimal
from fractions import Fraction

from core.forecast.model import StudentForecast
from core.planning.courses import required_of
from core.planning.equation import equation
from core.planning.planner import Planner
from core.records.ledger import StudentLedger
from core.records.policy import Policy
from core.records.remaining import student_remaining
from core.records.units import UNIT

EVEN_ODDS = 0.5
WORTH_TRYING = 0.3  # The least chance of a target that is offered unasked.
MOST_STRETCH = 0.1  # With no forecast: of the scale, the most that it asks beyond the student's usual grades.
_STEPS_IN_SCALE = 20  # At least, so a round GPA is in tenths on a scale of four or ten, and whole on 100.
_FINE_STEPS = 10  # In one round step.


def default_target(planner: Planner, ledger: StudentLedger) -> Decimal:
    """The next round GPA, if that is neither a long shot nor short of where the student is heading.

    It is never under a pass, the probation line or the GPA needed to graduate.
    """
    policy = ledger.policy
    step = _round_step(policy)
    forecast = planner.forecaster.predict_student(ledger) if planner.forecaster else None
    if forecast and forecast.comparable:
        heading = _best_with_chance(policy, forecast, EVEN_ODDS, step)
        utmost = _best_with_chance(policy, forecast, WORTH_TRYING, step)
    else:
        heading = _at_usual_grades(planner, ledger, stretch=0)
        utmost = _at_usual_grades(planner, ledger, stretch=MOST_STRETCH)
    merit = heading
    if (gpa := ledger.gpa()) is not None:
        next_round = _round_down(policy.merit(gpa), step) + step
        merit = max(heading, min(next_round, utmost))
    lines = [line for line in (policy.passing, planner.probation, policy.graduation_gpa) if line is not None]
    merit = max(merit, *map(policy.merit, lines))
    return policy.from_merit(min(merit, policy.merit(policy.best)))


def even_odds_target(policy: Policy, forecast: StudentForecast | None) -> Decimal | None:
    """None with no forecast, and where it would not be enough to graduate."""
    if forecast is None or not forecast.comparable or forecast.settled:
        return None
    step = _round_step(policy) / _FINE_STEPS
    target = policy.from_merit(_best_with_chance(policy, forecast, EVEN_ODDS, step))
    return target if policy.meets(target, policy.graduation_gpa or policy.passing) else None


def _round_step(policy: Policy) -> Decimal:
    lowest, highest = policy.span
    return Decimal(10) ** math.floor(math.log10((highest - lowest) / _STEPS_IN_SCALE))


def _round_down(merit: Fraction | Decimal, step: Decimal) -> Decimal:
    return math.floor(Fraction(merit) / Fraction(step)) * step


def _best_with_chance(policy: Policy, forecast: StudentForecast, chance: float, step: Decimal) -> Decimal:
    """The best merit, in whole steps, that has at least this chance."""
    worst = policy.merit(policy.worst)
    steps = range(int((policy.merit(policy.best) - worst) / step) + 1)

    def is_too_hard(count: int) -> bool:
        return (forecast.chance(policy.from_merit(worst + count * step)) or 0) < chance

    return worst + max(bisect_left(steps, True, key=is_too_hard) - 1, 0) * step


def _at_usual_grades(planner: Planner, ledger: StudentLedger, stretch: float) -> Decimal:
    """The round merit of the final GPA, were the student to earn their usual grades and this share of the scale."""
    policy = ledger.policy
    waivers = planner.waivers.get(ledger.student_id, ())
    work = student_remaining(ledger, required_of(ledger, planner.customs, waivers))
    sums = equation(work)
    if sums is None:
        return policy.merit(policy.passing)
    rungs = work.program.ladder_merits
    merits = planner.prospects.expected(ledger, work.course).mean * UNIT + stretch * (rungs[-1] - rungs[0])
    merits = merits.clip(work.program.floor_merits[work.course], rungs[-1])
    return _round_down(policy.merit(sums.gpa(merits.round().astype(int).tolist())), _round_step(policy))
