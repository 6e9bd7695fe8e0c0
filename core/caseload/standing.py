"""One line of a caseload: where a student stands, and the reasons to talk to them."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import IntFlag, auto

from core.plain import to_json
from core.records.records import Status

SAVED_FILTERS = "caseload filters"  # The account's setting that holds them.


class Reason(IntFlag):
    """Stored as bits, so a new one goes last. They are also in order of urgency."""

    GRADUATION = auto()
    PROBATION = auto()
    UNLIKE_GRADUATES = auto()
    DROP = auto()
    SCHOLARSHIP = auto()
    BEHIND = auto()
    KEY_COURSE = auto()
    INDICATOR = auto()
    HONOURS = auto()

    @property
    def label(self) -> str:
        return _ABOUT[self][0]


# A label, and the weight that the reason adds to a student's place in the list.
_ABOUT = {
    Reason.GRADUATION: ("Graduation line", 100),
    Reason.PROBATION: ("Probation line", 90),
    Reason.UNLIKE_GRADUATES: ("No comparable history", 80),
    Reason.DROP: ("Sharp drop", 60),
    Reason.SCHOLARSHIP: ("Scholarship line", 50),
    Reason.BEHIND: ("Behind the plan", 40),
    Reason.KEY_COURSE: ("Key course", 30),
    Reason.INDICATOR: ("Early warning", 20),
    Reason.HONOURS: ("Honours", 10),
}


@dataclass(frozen=True)
class Flag:
    reason: int
    text: str
    evidence: str  # The grades behind it. A handled flag returns when these change, not when a model does.

    @property
    def label(self) -> str:
        return Reason(self.reason).label

    @property
    def good_news(self) -> bool:
        return self.reason == Reason.HONOURS


@dataclass(frozen=True)
class Standing:
    program: str
    student_id: str
    name: str
    cohort: str
    status: int
    year: int  # 0 unless enrolled.
    gpa: str
    weakness: float  # From 0 for the best GPA to 1 for the worst. It breaks ties in the list.
    forecast: str  # The 80% range, or "".
    news: str  # What the latest upload changed, or "".
    flags: tuple[Flag, ...]
    status_stated: bool = True

    @property
    def stage(self) -> str:
        return f"year {self.year}" if self.year else self.status_text

    @property
    def status_text(self) -> str:
        word = Status(self.status).word
        return word if self.status_stated or self.status == Status.ENROLLED else f"presumed {word}"

    def open_reasons(self, handled: Collection[tuple[int, str]]) -> int:
        return sum({flag.reason for flag in self.flags if (flag.reason, flag.evidence) not in handled})

    def priority(self, open_reasons: int) -> float:
        urgency = sum(_ABOUT[reason][1] for reason in Reason(open_reasons)) if open_reasons else 0
        return urgency + self.weakness - (0 if self.year else 2)


@dataclass(frozen=True)
class Filter:
    program: str | None = None
    cohort: str | None = None
    year: int | None = None
    reason: int | None = None
    changed: bool = False

    @property
    def label(self) -> str:
        year, reason = self.year and f"Year {self.year}", self.reason and Reason(self.reason).label
        parts = (self.program, self.cohort, year, reason, self.changed and "New grades")
        return " · ".join(str(part) for part in parts if part)

    @property
    def text(self) -> str:
        """For a link."""
        return to_json(self).decode()
