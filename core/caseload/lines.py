"""The lines that an admin draws, under or over which a student is brought to an advisor's notice."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Self

from core.errors import GradepathError
from core.records.policy import Policy
from core.words import gpa_text

FOUR_POINT_PROBATION = Decimal(2)  # The one line that nearly all who use such a scale share.
MOST_TERMS_RUNNING = 6
MOST_RULES = 10


class Measure(StrEnum):
    TERM_GPA = "Term GPA"
    GPA = "Cumulative GPA"
    TERM_SHARE = "Share of the term's credits earned"
    SHARE = "Share of all credits earned"

    @property
    def is_share(self) -> bool:
        return self in (Measure.TERM_SHARE, Measure.SHARE)


@dataclass(frozen=True)
class StandingRule:
    """It holds for a student who fell short of the line in each of their latest `terms` regular terms."""

    measure: Measure
    line: Decimal  # A GPA, or a share in percent.
    terms: int = 1

    @property
    def line_text(self) -> str:
        return f"{self.line.normalize():f}%" if self.measure.is_share else gpa_text(self.line)

    @property
    def text(self) -> str:
        running = f", {self.terms} terms running" if self.terms > 1 else ""
        return f"{self.measure} short of {self.line_text}{running}"

    def check(self, policy: Policy) -> None:
        if not 1 <= self.terms <= MOST_TERMS_RUNNING:
            raise GradepathError(f"A rule can cover from 1 to {MOST_TERMS_RUNNING} terms running.")
        if not self.measure.is_share:
            _check_on_scale(policy, self.line, name="A rule's GPA")
        elif not (self.line.is_finite() and 1 <= self.line <= 100):
            raise GradepathError("Give a share of credits in percent, from 1 to 100: two thirds is 67.")


@dataclass(frozen=True)
class Lines:
    """A line that is None raises no flag. The GPA needed to graduate belongs to the policy."""

    probation: Decimal | None
    scholarship: Decimal | None
    honours: Decimal | None
    # The final GPA whose key-course minimums apply to students with no agreed plan.
    key_target: Decimal | None
    drop: Decimal | None  # A term's GPA this much worse than the GPA before it is a sharp drop.
    rules: tuple[StandingRule, ...] = ()

    @classmethod
    def usual(cls, policy: Policy) -> Self:
        """On the four-point scale: 2.0, none, 3.5, 2.5 and 0.8. Other scales have no probation line."""
        lowest, highest = policy.span
        is_four_point = policy.worst == 0 and int(policy.best) == 4
        cuts = list(policy.degree_classes.values())
        cuts = cuts[:-1] or cuts
        return cls(
            probation=FOUR_POINT_PROBATION if is_four_point else None,
            scholarship=None,
            honours=cuts[0],
            key_target=cuts[-2:][0],
            drop=(highest - lowest) / 5,
        )

    def check(self, policy: Policy) -> None:
        named = {
            "The probation line": self.probation,
            "The scholarship line": self.scholarship,
            "The honours line": self.honours,
            "The key courses' aim": self.key_target,
        }
        for name, line in named.items():
            if line is not None:
                _check_on_scale(policy, line, name)
        lowest, highest = policy.span
        if self.drop is not None and not 0 < self.drop <= highest - lowest:
            raise GradepathError("A sharp drop must be above zero and fit on the scale.")
        if self.probation is not None and self.honours is not None:
            gap = policy.merit(self.honours - self.probation)
            if gap <= 0:
                raise GradepathError("The honours line must be a better GPA than the probation line.")
        if len(self.rules) > MOST_RULES:
            raise GradepathError(f"A program can have {MOST_RULES} standing rules.")
        for rule in self.rules:
            rule.check(policy)


def _check_on_scale(policy: Policy, line: Decimal, name: str) -> None:
    lowest, highest = policy.span
    if not (line.is_finite() and lowest <= line <= highest):
        raise GradepathError(f"{name} of {line} is off the scale. Choose {lowest} to {highest}.")
