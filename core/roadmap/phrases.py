"""Phrases that a roadmap's sentences share, so that each names the outcome and the prior GPA the same way."""

import math

from core.records.graduates import Outcome
from core.roadmap.model import Roadmap
from core.roadmap.routes import Advice
from core.words import count


def ended_with(outcome: Outcome, gpa: str) -> str:
    """Only graduates are said to have graduated."""
    return f"graduated with {gpa}" if outcome.is_final else f"had {gpa} after {outcome.credits} credits"


def gpa_named(outcome: Outcome, gpa: str) -> str:
    return f"a final GPA of {gpa}" if outcome.is_final else f"{gpa} after {outcome.credits} credits"


def cut_gpa(merit: float, roadmap: Roadmap) -> str:
    """A GPA cut toward the worse end, so that one just short of a minimum never prints as the minimum itself."""
    hundredths = math.floor(round(merit * 100, 7))
    return f"{roadmap.gpa_of(hundredths / 100):.2f}"


def whose_prior(advice: Advice) -> str:
    if advice.position.prior_merit is None:
        return f"a typical prior GPA of {advice.roadmap.typical_prior_gpa:.2f}"
    return f"a prior GPA of {cut_gpa(advice.position.prior_merit, advice.roadmap)}"


def others_without(others: int, what: str) -> str:
    return f"; {count(others, 'other') if others else 'nobody'} got there without {what}"
