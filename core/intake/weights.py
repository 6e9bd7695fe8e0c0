"""Courses in years that the policy's `year_weights` do not reach."""

import numpy as np

from core.intake.choices import Question
from core.records.ledger import Ledger
from core.records.records import Records
from core.words import listed


def weight_notes(records: Records) -> list[str]:
    """Later years share the last weight. Where that leaves nothing to weigh against, the years are wrong."""
    weights = records.program.policy.year_weights
    if len(weights) < 2:
        return []
    ledger = Ledger(records)
    years = np.unique(ledger.course_year[ledger.counted]).tolist()
    beyond = [str(year) for year in years if year > len(weights)]
    if not beyond:
        return []
    found = f"The policy weighs {len(weights)} years, and there are grades in year {listed(beyond)}."
    if len(years) > 1 and years[0] >= len(weights):
        raise Question(
            "weights",
            f"{found} All would get the last weight, so none would be weighted. "
            "Correct the courses' years, or give each year a weight.",
        )
    return [f"{found} They count with year {len(weights)}."]
