"""One student's final GPA as an exact, linear function of the grades still to come."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from core.records.ledger import pool_weights
from core.records.policy import Policy
from core.records.remaining import Remaining
from core.records.units import UNIT


@dataclass(frozen=True)
class Equation:
    """GPA = (settled + the sum of each weight times its course's points in units) / divisor."""

    policy: Policy
    settled: int
    weights: tuple[int, ...]
    divisor: int

    def gpa(self, points: list[int]) -> Fraction:
        total = self.settled + sum(weight * p for weight, p in zip(self.weights, points, strict=True))
        gpa = Fraction(total, self.divisor)
        return gpa if self.policy.cap is None else min(gpa, Fraction(self.policy.cap))

    def shortfall(self, target: Decimal) -> Fraction:
        """What the weighted points must add up to."""
        return Fraction(target) * self.divisor - self.settled

    def required_average(self, target: Decimal) -> Decimal | None:
        """Rounded toward the better grade, so that earning it is enough. None where no grade is left to matter."""
        if not any(self.weights):
            return None
        exact, sign = self.shortfall(target) / (sum(self.weights) * UNIT), self.policy.sign
        decimals = max(2, self.policy.decimals)
        return Decimal(sign * math.ceil(sign * exact * 10**decimals)).scaleb(-decimals)


def equation(work: Remaining) -> Equation | None:
    """For the work of one student. None where nothing counts now and nothing will."""
    policy = work.program.policy
    points, kept = (column[0].tolist() for column in work.kept)
    credits = [old + new for old, new in zip(kept, work.coming[0].tolist(), strict=True)]
    if not any(credits):
        return None
    weights = [weight if total else 0 for weight, total in zip(pool_weights(policy), credits, strict=True)]
    weights = weights if any(weights) else list(map(Fraction, credits))
    per_credit = [
        Fraction(weight) / sum(weights) / (total or 1) for weight, total in zip(weights, credits, strict=True)
    ]
    common = math.lcm(*(share.denominator for share in per_credit))
    whole = [int(share * common) for share in per_credit]
    return Equation(
        policy,
        settled=sum(share * p for share, p in zip(whole, points, strict=True)),
        weights=tuple(
            whole[p] * c for p, c in zip(work.pool.tolist(), work.graded_credits.tolist(), strict=True)
        ),
        divisor=common * UNIT,
    )
