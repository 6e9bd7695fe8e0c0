"""The reasons to talk to a student, how much each weighs, and which of them say the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntFlag, auto


class Reason(IntFlag):
    """Stored as bits, so a new one goes last."""

    GRADUATION = auto()
    PROBATION = auto()
    UNLIKE_GRADUATES = auto()
    DROP = auto()
    SCHOLARSHIP = auto()
    BEHIND = auto()
    KEY_COURSE = auto()
    INDICATOR = auto()
    HONOURS = auto()
    LEAVING = auto()
    RULE = auto()
    STOPPED = auto()
    LOST_CREDITS = auto()

    @property
    def label(self) -> str:
        return _ABOUT[self][0]

    @property
    def stake(self) -> float:
        return _ABOUT[self][1]


# In the order in which they are told: the university's own lines come before an estimate. A stake is the
# chance of leaving that would be as urgent. These are judgements and not measurements: losing the degree
# comes first, then money, then time, then a better GPA.
_ABOUT = {
    Reason.STOPPED: ("Not attending", 0.0),  # They have a list of their own.
    Reason.GRADUATION: ("Graduation line", 0.20),
    Reason.RULE: ("Standing rule", 0.20),
    Reason.PROBATION: ("Probation line", 0.15),
    Reason.LEAVING: ("May leave", 0.0),  # The student's own chance stands here.
    Reason.SCHOLARSHIP: ("Scholarship line", 0.08),
    Reason.LOST_CREDITS: ("Credits lost", 0.08),
    Reason.DROP: ("Sharp drop", 0.05),
    Reason.UNLIKE_GRADUATES: ("No comparable history", 0.04),
    Reason.BEHIND: ("Behind", 0.03),
    Reason.INDICATOR: ("Early warning", 0.02),
    Reason.KEY_COURSE: ("Key course", 0.01),
    Reason.HONOURS: ("Honours", 0.0),
}
IN_ORDER = tuple(_ABOUT)
ALARMS = sum(Reason) - Reason.HONOURS  # Only these put a student in the queue.

_LOW_GPA = Reason.GRADUATION | Reason.PROBATION
# A reason is not told, or counted, beside one that already says it.
_SAID_BY = {
    Reason.LEAVING: Reason.STOPPED,
    Reason.PROBATION: Reason.GRADUATION,
    Reason.SCHOLARSHIP: _LOW_GPA,
    Reason.LOST_CREDITS: Reason.RULE | Reason.LEAVING,
    Reason.DROP: Reason.RULE | Reason.LEAVING | Reason.LOST_CREDITS,
    Reason.UNLIKE_GRADUATES: _LOW_GPA | Reason.RULE | Reason.LEAVING,
    Reason.INDICATOR: _LOW_GPA,
    Reason.KEY_COURSE: _LOW_GPA | Reason.RULE | Reason.LEAVING | Reason.LOST_CREDITS,
    Reason.HONOURS: Reason.STOPPED,
}


@dataclass(frozen=True)
class Flag:
    reason: int
    text: str
    evidence: (
        str  # The grades behind it. After a contact it returns when these change, not when a model does.
    )
    from_forecast: bool = False

    @property
    def label(self) -> str:
        return Reason(self.reason).label

    @property
    def good_news(self) -> bool:
        return self.reason == Reason.HONOURS


def bits_of(flags: Sequence[Flag]) -> int:
    return sum({int(flag.reason) for flag in flags})


def merged(flags: Sequence[Flag]) -> list[Flag]:
    """One flag for each thing that there is to say, the most urgent first."""
    present = bits_of(flags)
    told = []
    for reason in IN_ORDER if present else ():
        own = [flag for flag in flags if flag.reason == reason]
        if own and not present & _SAID_BY.get(reason, 0):
            told.append(replace(own[0], text=" ".join(flag.text for flag in own)))
    return told
