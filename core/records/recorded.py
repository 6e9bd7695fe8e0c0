"""Where the registrar's own GPA and ours disagree."""

from dataclasses import dataclass

import numpy as np

from core.records.ledger import Ledger
from core.records.records import NOT_GIVEN
from core.records.units import UNIT


@dataclass(frozen=True)
class Difference:
    student: str
    recorded: str
    computed: str


def differences(ledger: Ledger) -> list[Difference]:
    """The widest first. GPAs are compared as printed, or to as many decimals as the records give, if more."""
    people, policy = ledger.records.students, ledger.policy
    known = np.flatnonzero(people.recorded_gpa != NOT_GIVEN)
    if not len(known):
        return []
    recorded, computed = people.recorded_gpa[known], ledger.gpas[known]
    decimals = next(d for d in range(policy.decimals, 5) if not (recorded % (UNIT // 10**d)).any())
    ours = np.floor(computed * 10**decimals + 0.5 * (policy.rounding == "round") + 1e-9) * (
        UNIT // 10**decimals
    )
    # The policy says how its own decimals are cut. A file with more of them may have rounded or truncated.
    gap = (
        np.abs(ours - recorded) if decimals == policy.decimals else np.abs(computed * UNIT - recorded) + 1e-6
    )
    differing = np.flatnonzero(gap >= UNIT // 10**decimals)
    return [
        Difference(
            people.id[known[i]], f"{recorded[i] / UNIT:.{decimals}f}", f"{ours[i] / UNIT:.{decimals}f}"
        )
        for i in differing[np.argsort(-gap[differing], kind="stable")].tolist()
    ]
