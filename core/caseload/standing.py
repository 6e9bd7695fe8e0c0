"""One line of a caseload: where a student stands, and the reasons to talk to them."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

from core.caseload.reasons import Flag, Reason, merged
from core.leaving.model import Leaving
from core.plain import to_json
from core.records.records import Status
from core.words import chance

__all__ = ["SAVED_FILTERS", "Filter", "Presence", "Reason", "Section", "Standing"]

SAVED_FILTERS = "caseload filters"  # The account's setting that holds them.
NOTABLE = 1.5  # Times the usual chance of leaving. From here on it is a reason.
LEAST_NOTABLE = 0.05  # Where hardly anybody leaves, twice the usual chance is still no reason.
TIE_BREAK = 1e-3  # The weight of the GPA, which is less than that of any reason.
# With little of the degree left, a talk can do little about these.
_NEED_ROOM = Reason.SCHOLARSHIP | Reason.UNLIKE_GRADUATES | Reason.INDICATOR | Reason.KEY_COURSE


class Presence(IntEnum):
    """In the order in which they are listed."""

    ATTENDING = 0
    STOPPED = 1  # Enrolled, but missed the latest term.
    PAST = 2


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
    evidence: str = ""  # It changes whenever a grade is added or corrected.
    room: float = 1  # The share of the degree that is still to be earned.
    leaving: Leaving | None = None
    forecast_note: str = ""  # That the forecast is borrowed, or of an outcome that stands in.

    @property
    def stage(self) -> str:
        return f"year {self.year}" if self.year else self.status_text

    @property
    def status_text(self) -> str:
        word = Status(self.status).word
        return word if self.status_stated or self.status == Status.ENROLLED else f"presumed {word}"

    @property
    def presence(self) -> Presence:
        if self.status != Status.ENROLLED:
            return Presence.PAST
        stopped = any(flag.reason == Reason.STOPPED for flag in self.flags)
        return Presence.STOPPED if stopped else Presence.ATTENDING

    def open_flags(self, handled: Collection[str] = ()) -> list[Flag]:
        """`handled` is the evidence that contacts have dealt with."""
        flags = list(self.flags)
        leaving = self.leaving
        if leaving and leaving.chance >= max(NOTABLE * leaving.usual, LEAST_NOTABLE):
            text = f"{leaving.facts} Chance of leaving: {chance(leaving.chance)}."
            flags.append(Flag(Reason.LEAVING, text, self.evidence, from_forecast=True))
        return [flag for flag in flags if flag.evidence not in handled]

    def urgency(self, handled: Collection[str] = ()) -> float:
        """From 0 to 1. Stakes combine as independent chances do, so small ones never outweigh a large one."""
        safe = 1.0
        if self.leaving and self.evidence not in handled:
            safe -= self.leaving.chance
        # Merged without the chance, or a student would fall in the list when theirs grew enough to be told.
        for flag in merged([flag for flag in self.flags if flag.evidence not in handled]):
            stake = Reason(flag.reason).stake
            safe *= 1 - (stake * self.room if flag.reason & _NEED_ROOM else stake)
        return 1 - safe

    def rank(self, handled: Collection[str] = ()) -> float:
        """The lowest is listed first. Each presence has a band of its own."""
        return 2 * self.presence - self.urgency(handled) - TIE_BREAK * self.weakness

    def without_forecasts(self) -> "Standing":
        flags = tuple(flag for flag in self.flags if not flag.from_forecast)
        return replace(self, forecast="", forecast_note="", flags=flags, leaving=None)


class Section(StrEnum):
    QUEUE = "This week"
    CURRENT = "All current"
    STOPPED = "Not attending"
    CONTACTED = "Contacted"
    PAST = "Past"


@dataclass(frozen=True)
class Filter:
    program: str | None = None
    cohort: str | None = None
    year: int | None = None
    reason: int | None = None
    changed: bool = False
    outcome: str | None = None  # Of the latest contact.
    section: Section | None = None  # None is everyone. It is no part of a saved filter.

    @property
    def population(self) -> "Filter":
        """Those from whom the week's list is drawn. The rest of the filter only narrows that list."""
        return Filter(program=self.program, cohort=self.cohort, year=self.year)

    @property
    def label(self) -> str:
        parts = (
            self.program,
            self.cohort,
            self.year and f"Year {self.year}",
            self.reason and Reason(self.reason).label,
            self.changed and "New grades",
            self.outcome and self.outcome.capitalize(),
        )
        return " · ".join(str(part) for part in parts if part)

    @property
    def text(self) -> str:
        """For a link."""
        return to_json(self).decode()
