"""The moments at which the question is asked, in the past and today."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from core.arrays import Bools, Ints
from core.leaving.attended import TERMS_AWAY, Attended
from core.records.records import Status

LONGEST_ABSENCE = 2  # In regular terms. After longer a student is no longer presumed to be enrolled.
NEARLY_DONE = 0.9  # Of the credits to graduate. A last term or a thesis may be all that is missing.
DEGREE_DELAY = 2  # Regular terms more that it can take for a degree to be conferred and reach the records.


class Moment(StrEnum):
    """Each has a model of its own, since each knows something else about the student."""

    FINISHED = "finished"  # They took the latest term, and its grades are in.
    TAKING = "taking"  # They are in an open term. Only the terms before it are known.
    AWAY = "away"  # They missed the latest term.


@dataclass(frozen=True)
class Cases:
    rows: Ints  # In Attended: the latest closed term that the student took.
    asked: Ints  # The number of the term after which the two terms are counted.

    def take(self, which: Bools) -> "Cases":
        return Cases(self.rows[which], self.asked[which])


def past_cases(attended: Attended, moment: Moment) -> tuple[Cases, Bools]:
    """Those whose outcome is known, and whether each left."""
    rows: Ints = np.arange(len(attended))
    match moment:
        case Moment.FINISHED:
            cases = Cases(rows, asked=attended.number)
            latest = rows
        case Moment.TAKING:
            latest = rows[~attended.is_first]
            cases = Cases(latest - 1, asked=attended.number[latest])
        case Moment.AWAY:
            unfinished = rows[~attended.finished_here]
            each = np.repeat(unfinished, LONGEST_ABSENCE)
            missed = np.tile(np.arange(1, LONGEST_ABSENCE + 1), len(unfinished))
            cases = Cases(each, asked=attended.number[each] + missed)
            cases = cases.take(attended.next_number[each] > cases.asked)
            latest = cases.rows
    known = attended.can_tell(cases.asked) & ~_too_soon_for_a_degree(attended, cases)
    return cases.take(known), attended.left(latest, cases.asked)[known]


def _too_soon_for_a_degree(attended: Attended, cases: Cases) -> Bools:
    """A senior whose degree is on its way looks like a leaver. Those who stayed wait too, which keeps the rate true."""
    needed = attended.ledger.records.program.known_credits
    if not needed:
        return np.zeros(len(cases.rows), dtype=bool)
    nearly_done = attended.so_far.earned[cases.rows] >= NEARLY_DONE * float(needed)
    return nearly_done & (cases.asked + TERMS_AWAY + DEGREE_DELAY > attended.closed)


def present_cases(attended: Attended) -> dict[Moment, Cases]:
    """One for each enrolled student who has finished a regular term."""
    closed = attended.closed
    enrolled = attended.ledger.records.students.status[attended.student] == Status.ENROLLED
    rows = np.flatnonzero(enrolled & (attended.number <= closed) & (attended.next_number > closed))
    taking = np.isfinite(attended.next_number[rows])
    finished = ~taking & (attended.number[rows] == closed)
    cases = Cases(rows, asked=np.where(taking, attended.next_number[rows], closed).astype(np.int64))
    return {
        Moment.FINISHED: cases.take(finished),
        Moment.TAKING: cases.take(taking),
        Moment.AWAY: cases.take(~taking & ~finished),
    }
