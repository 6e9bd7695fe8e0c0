"""How many of the queued were contacted, and how soon. It says nothing of what a contact achieved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from core.records.graduates import SMALLEST_GROUP

LOOKING_BACK = timedelta(days=365)  # Within it a student counts once, from when they were first queued.
SOON = timedelta(weeks=1)
NO_EFFECT = "This shows whom advising reached. It cannot show whether a contact helped."

Wait = timedelta | None  # From being queued to the first contact. None with no contact yet.


@dataclass(frozen=True)
class Advising:
    queued: int
    contacted: int
    within_a_week: int
    median_days: float | None  # Of ten or more who were contacted.

    @property
    def sentence(self) -> str:
        opening = f"Of the {self.queued:,} students queued in the last year,"
        if not self.contacted:
            return f"{opening} none has been contacted yet."
        sentence = (
            f"{opening} advisors have contacted or tried to contact {self.contacted:,} "
            f"({self.contacted / self.queued:.0%}), {self.within_a_week:,} of them within a week."
        )
        if self.median_days is not None:
            sentence += f" The median wait was {self.median_days:.1f} days."
        return sentence


def advising(waits: Mapping[str, Sequence[Wait]], program: str | None) -> Advising | None:
    """`waits` are by program, one for each student. None where under ten were queued.

    The university's figures have the programs that queued under ten only if those make ten together.
    """
    if program:
        counted = list(waits.get(program, ()))
    else:
        counted = [wait for own in waits.values() if len(own) >= SMALLEST_GROUP for wait in own]
        pooled = [wait for own in waits.values() if len(own) < SMALLEST_GROUP for wait in own]
        if len(pooled) >= SMALLEST_GROUP:
            counted += pooled
    if len(counted) < SMALLEST_GROUP:
        return None
    days = [wait / timedelta(days=1) for wait in counted if wait is not None]
    return Advising(
        queued=len(counted),
        contacted=len(days),
        within_a_week=sum(wait is not None and wait <= SOON for wait in counted),
        median_days=round(median(days), 1) if len(days) >= SMALLEST_GROUP else None,
    )
