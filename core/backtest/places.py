"""Which program each student was in at an earlier time."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.intake.levels import level_of
from core.records.records import Records, Status


@dataclass(frozen=True)
class Stay:
    """One student's time in one program. Unknown times are NaN."""

    program: str
    first_term: float
    last_term: float

    def covers(self, time: float) -> bool:
        return not self.first_term > time and self.last_term >= time


@dataclass(frozen=True)
class Place:
    here: Stay
    before: tuple[Stay, ...]

    @property
    def moved_after(self) -> float:
        return max((stay.last_term for stay in self.before), default=math.nan)


def former_stays(university: Sequence[Records], level: str) -> dict[str, list[Stay]]:
    """By ID: the programs of this level that the student has left, taking their grades along."""
    stays = defaultdict(list)
    for records in university:
        people = records.students
        if level_of(records.program) != level:
            continue
        for row in np.flatnonzero((people.status == Status.MOVED) & (np.diff(records.offsets) == 0)):
            stay = Stay(records.program.name, float(people.first_term[row]), float(people.last_term[row]))
            stays[people.id[row]].append(stay)
    return stays


def place_then(present: Stay, former: list[Stay], attended: list[float], has_degree: bool) -> Place:
    """`attended` has the times of the student's terms up to then, in order. Nothing later is in the result.

    They were where their latest term was, unless a degree had named their program by then.
    """
    latest = attended[-1]
    covering = [stay for stay in former if stay.covers(latest)]
    if has_degree or not covering:
        here = present
    else:
        # Of stays that overlap, the one that began later lies inside the other. In a tie the present one wins.
        rivals = [present, *covering] if present.first_term <= latest else covering
        here = max(rivals, key=_start)

    before = []
    for stay in (present, *former):
        if stay is here or not _start(stay) <= latest or (stay is present and math.isnan(stay.first_term)):
            continue
        # They came back to it later. Until then it had ended where the next one began.
        if not stay.last_term <= latest:
            ended = max((time for time in attended if time < _start(here)), default=_start(stay))
            stay = replace(stay, last_term=ended)
        before.append(stay)
    last_term = latest if here.last_term > latest else here.last_term
    first_term = math.nan if here.first_term > latest else here.first_term
    return Place(Stay(here.program, first_term, last_term), tuple(before))


def _start(stay: Stay) -> float:
    return -math.inf if math.isnan(stay.first_term) else stay.first_term
