"""An advisor's attempt to reach a student. For staff only."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

RETRY_AFTER = timedelta(weeks=1)  # A student who did not answer must not drop out of sight.


class Outcome(StrEnum):
    MET = "met"
    NO_ANSWER = "no answer"
    REFERRED = "referred"
    HANDLED = "marked handled"  # All that is known of a mark from before there were contacts.


CHOICES = (Outcome.MET, Outcome.NO_ANSWER, Outcome.REFERRED)


@dataclass(frozen=True)
class Contact:
    id: int
    program: str
    student_id: str
    made_at: datetime | None  # None for Outcome.HANDLED.
    made_by: str
    outcome: str
    note: str
    follow_up: date | None
    evidence: list[str]  # Of the flags that it dealt with.
    was_queued: bool  # The student was on the week's list of whoever made it.

    def is_due(self, today: date) -> bool:
        return self.follow_up is not None and self.follow_up <= today
