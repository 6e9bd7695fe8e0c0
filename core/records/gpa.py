"""The rule that makes a GPA of points and credits.

A GPA is a weighted mean of pools, and each pool is averaged by its credits. A policy with year weights has a
pool for each weighted year. Any other policy has one, and so has a single term. The cap comes last.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.records.policy import Policy
from core.records.units import UNIT

ONE_POOL = (Fraction(1),)


def pool_weights(policy: Policy) -> tuple[Fraction, ...]:
    return tuple(Fraction(weight) for weight in policy.year_weights) or ONE_POOL


def pool_of(policy: Policy, years: Ints) -> Ints:
    """Years after the last weighted one share its pool."""
    return np.minimum(years, len(pool_weights(policy))) - 1


def exact_credit_shares(weights: tuple[Fraction, ...], credits: list[int]) -> list[Fraction]:
    """Per pool: the share of the GPA that one unit of its credit carries. Some pool must hold credit."""
    in_use = [weight if held else Fraction(0) for weight, held in zip(weights, credits, strict=True)]
    if not any(in_use):
        # Only years with no weight so far: the running average is all that can be shown.
        in_use = [Fraction(held) for held in credits]
    total = sum(in_use)
    return [weight / (total * max(held, 1)) for weight, held in zip(in_use, credits, strict=True)]


def credit_shares(weights: tuple[Fraction, ...], credits: Ints) -> Floats:
    """`exact_credit_shares` for students by pools, in floats. NaN for a student with no credit."""
    in_use = np.where(credits > 0, np.array(weights, dtype=float), 0.0)
    in_use = np.where(in_use.any(axis=1, keepdims=True), in_use, credits)
    with np.errstate(invalid="ignore"):
        shares: Floats = in_use / in_use.sum(axis=1, keepdims=True) / np.maximum(credits, 1)
    return shares


def exact_capped(policy: Policy, gpa: Fraction) -> Fraction:
    return gpa if policy.cap is None else min(gpa, Fraction(policy.cap))


def capped(policy: Policy, gpas: Floats) -> Floats:
    return gpas if policy.cap is None else np.minimum(gpas, float(policy.cap))


@dataclass(frozen=True)
class PoolTotals:
    """What a GPA is made of. The arrays are students by pools."""

    policy: Policy
    weights: tuple[Fraction, ...]
    quality_points: Ints  # Points times credits, in units squared.
    credits: Ints  # In units.

    def exact_gpa(self, student: int) -> Fraction | None:
        """None where nothing counts."""
        credits = self.credits[student].tolist()
        if not any(credits):
            return None
        shares = exact_credit_shares(self.weights, credits)
        points = self.quality_points[student].tolist()
        units = sum(share * pool_points for share, pool_points in zip(shares, points, strict=True))
        return exact_capped(self.policy, Fraction(units, UNIT))

    @cached_property
    def gpas(self) -> Floats:
        """Per student: the float nearest to the exact GPA, or NaN."""
        if len(self.weights) > 1:
            exact = map(self.exact_gpa, range(len(self.credits)))
            return np.array([np.nan if gpa is None else float(gpa) for gpa in exact])
        # One division of exact integers is correctly rounded, so a single pool needs no fractions.
        divisors = self.credits[:, 0] * float(UNIT)
        gpas = self.quality_points[:, 0] / np.where(divisors > 0, divisors, np.nan)
        return capped(self.policy, gpas)
