"""The lines that an admin draws, under or over which a student is brought to an advisor's notice."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from core.errors import GradepathError
from core.records.policy import Policy


@dataclass(frozen=True)
class Lines:
    """A line that is None raises no flag. The GPA needed to graduate belongs to the policy."""

    probation: Decimal | None
    scholarship: Decimal | None
    honours: Decimal | None
    key_target: (
        Decimal | None
    )  # The final GPA whose key-course minimums apply to students with no agreed plan.
    drop: Decimal | None  # A term's GPA this much worse than the GPA before it is a sharp drop.

    @classmethod
    def usual(cls, policy: Policy) -> Self:
        """Read off the degree classes: on the four-point scale, 2.0, none, 3.5, 2.5 and 0.8."""
        lowest, highest = policy.span
        cuts = list(policy.degree_classes.values())
        cuts = cuts[:-1] or cuts
        return cls(cuts[-1], None, cuts[0], cuts[-2:][0], (highest - lowest) / 5)

    def check(self, policy: Policy) -> None:
        for line in (self.probation, self.scholarship, self.honours, self.key_target):
            if line is not None:
                policy.check_target(line)
        if self.drop is not None and not 0 < self.drop <= policy.span[1] - policy.span[0]:
            raise GradepathError("A sharp drop must be above zero and fit on the scale.")
