"""One student's final GPA as an exact, linear function of the grades still to come."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from core.records.gpa import exact_capped, exact_credit_shares
from core.records.policy import Policy
from core.records.remaining import StudentRemaining
from core.records.units import UNIT

FEWEST_DECIMALS = 2  # Of a required average, even where the registrar prints a GPA with fewer.


@dataclass(frozen=True)
class Equation:
    """The GPA's merit = (settled + the sum of each weight times its course's merit in units) / divisor."""

    policy: Policy
    settled: int
    weights: tuple[int, ...]
    divisor: int

    def gpa(self, merits: Sequence[int]) -> Fraction:
        coming = sum(weight * merit for weight, merit in zip(self.weights, merits, strict=True))
        merit = Fraction(self.settled + coming, self.divisor)
        return exact_capped(self.policy, self.policy.from_merit(merit))

    def shortfall(self, target: Decimal) -> Fraction:
        """What the weighted merits must add up to."""
        return self.policy.merit(Fraction(target)) * self.divisor - self.settled

    def required_average(self, target: Decimal) -> Decimal | None:
        """Rounded toward the better grade, so that earning it is enough. None where no grade is left to matter."""
        if not any(self.weights):
            return None
        merit = self.shortfall(target) / (sum(self.weights) * UNIT)
        decimals = max(FEWEST_DECIMALS, self.policy.decimals)
        rounded_up = math.ceil(merit * 10**decimals)
        return Decimal(self.policy.from_merit(rounded_up)).scaleb(-decimals)


def equation(work: StudentRemaining) -> Equation | None:
    """None where nothing counts now and nothing will."""
    policy = work.program.policy
    [final_credits] = (work.kept.credits + work.coming).tolist()
    [kept_merits] = policy.merit(work.kept.quality_points).tolist()
    if not any(final_credits):
        return None
    shares = exact_credit_shares(work.kept.weights, final_credits)
    denominator = math.lcm(*(share.denominator for share in shares))
    numerators = [int(share * denominator) for share in shares]
    courses = zip(work.pool.tolist(), work.graded_credits.tolist(), strict=True)
    return Equation(
        policy,
        settled=sum(numerator * merit for numerator, merit in zip(numerators, kept_merits, strict=True)),
        weights=tuple(numerators[pool] * credits for pool, credits in courses),
        divisor=denominator * UNIT,
    )
