"""This week's list: how long it is, and who is on it."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from core.caseload.reasons import ALARMS, bits_of
from core.caseload.standing import Presence, Standing

USUAL_SHARE = 10  # One student in so many.
LONGEST_QUEUE = 5_000


def usual_size(enrolled: int) -> int:
    return math.ceil(enrolled / USUAL_SHARE)


def week_start(today: date) -> datetime:
    return datetime.combine(today - timedelta(days=today.weekday()), time.min)


def queue(standings: Sequence[Standing]) -> list[Standing]:
    """The list of usual size before anybody is contacted, the most urgent first."""
    enrolled = [each for each in standings if each.presence != Presence.PAST]
    waiting = [
        each
        for each in enrolled
        if each.presence == Presence.ATTENDING and bits_of(each.open_flags()) & ALARMS
    ]
    waiting.sort(key=lambda each: (each.rank(), each.student_id))
    return waiting[: usual_size(len(enrolled))]
