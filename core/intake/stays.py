"""Which program holds each student's record.

A student has one record for each level and scale. It lies in the program of their latest term, or of their degree.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from core.records.policy import Policy, clean_mark

# Added to the time of a degree, so that what it states outranks the word of any term or roster.
DEGREE_OUTRANKS = 10_000
# Added to a time to come after it, and before the next term.
JUST_AFTER = 1e-5


@dataclass
class Stay:
    """One student's time in one program, from what is stored and what a file says. Unknown times are NaN."""

    program: str
    first_term: float = math.nan
    last_term: float = math.nan
    said_at: float = math.nan  # The latest time for which anything put them here.
    weight: int = 0  # The file's rows that do so for that time. It decides between two programs in one term.
    stored_record: bool = False  # Their grades or details are stored here now.

    @property
    def rank(self) -> tuple[float, int, str]:
        return (-math.inf if math.isnan(self.said_at) else self.said_at), self.weight, self.program


@dataclass
class Career:
    """One student's stays that make one record."""

    holder: Stay
    earlier: list[Stay] = field(default_factory=list)
    current: bool = True  # False where they have gone on to a program on another scale.

    @property
    def moved_after(self) -> float:
        """The last term in another program before they settled in this one."""
        ends = [stay.last_term for stay in self.earlier if not stay.last_term > self.holder.last_term]
        known = [end for end in ends if not math.isnan(end)]
        if not known:
            return math.nan
        # A term that they spent in both programs belongs to this one.
        return max(known) - JUST_AFTER if max(known) == self.holder.last_term else max(known)


def careers(stays: Iterable[Stay], can_join: Callable[[str, str], bool]) -> list[Career]:
    """For one student's stays at one level. `can_join` says whether a program takes in another's grades."""
    found: list[Career] = []
    for stay in sorted(stays, key=lambda stay: stay.rank, reverse=True):
        joined = next((career for career in found if can_join(career.holder.program, stay.program)), None)
        if joined is None:
            found.append(Career(stay, current=not found))
        else:
            joined.earlier.append(stay)
    return found


def same_scale(one: Policy, other: Policy) -> bool:
    """Either may know marks that the other lacks, but no mark is worth more in one."""
    if (one.worst, one.best) != (other.worst, other.best):
        return False
    points = {clean_mark(mark): worth for mark, worth in one.grades.items()}
    return all(points.get(clean_mark(mark), worth) == worth for mark, worth in other.grades.items())
