"""The regular terms that each student attended, with what was known of them when each term closed.

A later retake changes none of these figures, so they can differ from the transcript's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, run_ends, run_starts
from core.leaving.calendars import TermCalendar
from core.records.ledger import Ledger
from core.records.records import NOT_GIVEN, Status
from core.records.term_numbers import term_numbers
from core.records.timeline import term_seasons
from core.records.units import UNIT

TERMS_AWAY = 2  # Regular terms with no course, after which a student has left.


@dataclass(frozen=True)
class Work:
    """Sums over some attempts, in credits."""

    attempted: Floats
    earned: Floats
    graded: Floats
    points: Floats  # Points times credits.
    courses: Floats  # How many were graded. A term result is none.
    failed: Floats  # How many of those.

    @property
    def gpa(self) -> Floats:
        return ratio(self.points, self.graded)


@dataclass(frozen=True)
class Attended:
    """One position per student and regular term in which they took a course, by student and then by time."""

    ledger: Ledger
    calendar: TermCalendar
    student: Ints
    number: Ints  # Of the term, as `term_numbers` counts.
    in_term: Work
    so_far: Work  # With summers and transfer credit.

    @classmethod
    def of(cls, ledger: Ledger, calendar: TermCalendar) -> Self:
        records = ledger.records
        attempts = records.attempts
        program = calendar.applied_to(records.program)
        is_regular = np.append(np.isin(term_seasons(program), calendar.seasons), False)
        on_leave = records.is_term_result & (attempts.credits == 0)
        regular = np.flatnonzero(is_regular[attempts.term] & ~on_leave)
        numbers = term_numbers(program, program.term_times)[attempts.term[regular]].astype(np.int64)
        students = attempts.student[regular]
        is_last = run_ends(students) | run_ends(numbers)
        term_start = regular[run_starts(students) | run_starts(numbers)]
        term_end = regular[is_last] + 1
        record_start = records.offsets[students[is_last]]

        running = {name: np.append(0, np.cumsum(values)) for name, values in _amounts(ledger).items()}
        return cls(
            ledger,
            calendar,
            student=students[is_last],
            number=numbers[is_last],
            in_term=_work(running, start=term_start, end=term_end),
            so_far=_work(running, start=record_start, end=term_end),
        )

    def __len__(self) -> int:
        return len(self.student)

    @cached_property
    def closed(self) -> int:
        return self.calendar.closed(self.ledger.records)

    @cached_property
    def is_first(self) -> Bools:
        return run_starts(self.student)

    @cached_property
    def is_last(self) -> Bools:
        return run_ends(self.student)

    @cached_property
    def first(self) -> Ints:
        """The position of the same student's first term."""
        first: Ints = np.flatnonzero(self.is_first)[np.cumsum(self.is_first) - 1]
        return first

    def before(self, values: Floats | Ints) -> Floats:
        """The value of the student's previous term, or NaN."""
        return np.where(self.is_first, np.nan, np.roll(values, 1))

    @cached_property
    def next_number(self) -> Floats:
        """The student's next term, or infinity."""
        return np.where(self.is_last, np.inf, np.roll(self.number, -1))

    @cached_property
    def finished_here(self) -> Bools:
        """After this term the student took a degree, or went on in another program."""
        status = self.ledger.records.students.status[self.student]
        return self.is_last & np.isin(status, (Status.GRADUATED, Status.MOVED))

    def left(self, rows: Ints, after: Ints) -> Bools:
        """The outcome. Each row is its student's latest up to the term `after`."""
        away: Bools = self.next_number[rows] > after + TERMS_AWAY
        return away & ~self.finished_here[rows]

    def can_tell(self, after: Ints) -> Bools:
        """The terms that decide the outcome have closed."""
        return after + TERMS_AWAY <= self.closed


def ratio(part: Floats, whole: Floats) -> Floats:
    """NaN where there is no whole."""
    return part / np.where(whole > 0, whole, np.nan)


def _amounts(ledger: Ledger) -> dict[str, Ints]:
    """Per attempt, each field of Work in whole units, so that the sums are exact."""
    records = ledger.records
    credits = np.where(ledger.superseded, 0, ledger.credits).astype(np.int64)
    stated = records.attempts.earned
    is_course = ledger.graded & ~records.is_term_result
    return {
        "attempted": credits,
        "earned": np.where(ledger.passed, np.where(stated == NOT_GIVEN, credits, stated), 0),
        "graded": np.where(ledger.graded, credits, 0),
        "points": np.where(ledger.graded, ledger.quality_points // UNIT, 0),
        "courses": np.where(is_course, UNIT, 0),
        "failed": np.where(is_course & ~ledger.passed, UNIT, 0),
    }


def _work(running: dict[str, Ints], start: Ints, end: Ints) -> Work:
    return Work(**{name: (sums[end] - sums[start]) / UNIT for name, sums in running.items()})
