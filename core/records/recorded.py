"""Where the registrar's own GPA and ours disagree."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Ints
from core.records.ledger import Ledger
from core.records.policy import MOST_DECIMALS
from core.records.records import NOT_GIVEN
from core.records.units import UNIT

_FLOAT_ERROR = 1e-9  # In last digits: a GPA of exactly 3.30 must not be cut to 3.29.
_UNIT_ERROR = 1e-6  # In units: a gap of exactly one last digit must count as one.


@dataclass(frozen=True)
class Difference:
    student: str
    recorded: str
    computed: str


def differences(ledger: Ledger) -> list[Difference]:
    """The widest first. GPAs are compared as printed, or to as many decimals as the records give, if more."""
    people = ledger.records.students
    policy = ledger.policy
    known = np.flatnonzero(people.recorded_gpa != NOT_GIVEN)
    if not len(known):
        return []
    recorded = people.recorded_gpa[known]
    computed = ledger.gpas[known]
    decimals = max(policy.decimals, _decimals_used(recorded))
    last_digit = UNIT // 10**decimals

    digits = computed * 10**decimals
    if policy.rounding == "round":
        digits += 0.5
    printed = np.floor(digits + _FLOAT_ERROR) * last_digit

    if decimals == policy.decimals:
        gap = np.abs(printed - recorded)
    else:
        # The policy says how its own decimals are cut. A file with more of them may have rounded or truncated.
        gap = np.abs(computed * UNIT - recorded) + _UNIT_ERROR
    differing = np.flatnonzero(gap >= last_digit)
    widest_first = differing[np.argsort(-gap[differing], kind="stable")]
    return [
        Difference(
            student=people.id[known[row]],
            recorded=f"{recorded[row] / UNIT:.{decimals}f}",
            computed=f"{printed[row] / UNIT:.{decimals}f}",
        )
        for row in widest_first.tolist()
    ]


def _decimals_used(gpas: Ints) -> int:
    """The fewest decimals that write all of these exactly."""
    for decimals in range(MOST_DECIMALS):
        if not (gpas % (UNIT // 10**decimals)).any():
            return decimals
    return MOST_DECIMALS
