"""Past students' records at several points on their way: the examples that a forecast learns from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints, run_starts
from core.forecast.norms import Norms
from core.forecast.situations import Situations, situations
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import rewind, study_years
from core.records.units import UNIT

CUTS = 5  # In a record of the degree's length, beside the ends of years.
MID_TERM = 0.2  # The share of cuts that fall inside a term, as when only some of its grades are in.
MID_YEAR = -1  # In place of a year, for a cut that is not the end of one.


@dataclass(frozen=True)
class Snapshots:
    student: Ints
    year: Ints  # Whose end it is, with 0 for admission, or MID_YEAR.
    situations: Situations

    def take(self, which: Ints | Bools) -> Self:
        return type(self)(self.student[which], self.year[which], self.situations.take(which))


def snapshots(norms: Norms, ledger: Ledger, degree_credits: Floats, years: int) -> Snapshots:
    """Records as they stood when each of so many years began, and cut off in between as a current student's is."""
    records = ledger.records
    year = study_years(ledger)
    everyone = np.arange(len(records))
    views: list[tuple[int, Ints, Bools]] = [(end, everyone, year <= end) for end in range(years)]
    views += [(MID_YEAR, who, keep) for who, keep in _cuts(ledger, year, degree_credits)]
    student = np.concatenate([who for _, who, _ in views])
    then = rewind(Ledger(records.take(student)), np.concatenate([keep for _, _, keep in views]))
    return Snapshots(
        student=student,
        year=np.concatenate([np.full(len(who), end) for end, who, _ in views]),
        situations=situations(norms, then, degree_credits[student]),
    )


def once_each(student: Ints, weight: Floats) -> Floats:
    """These weights, scaled so that a student counts once at most, however many snapshots they have."""
    return weight / np.maximum(np.bincount(student, weight), 1.0)[student]


def _cuts(ledger: Ledger, year: Ints, degree_credits: Floats) -> Iterator[tuple[Ints, Bools]]:
    """For each cut: the students who got that far, and which of their attempts lie before it.

    Cuts come after fixed numbers of credits. Cutting at shares of a record would give away its length.
    """
    records = ledger.records
    student = records.attempts.student
    if not len(student):
        return
    before_attempt, before_term = _credits_before(ledger, year)
    attempted = records.per_student(ledger.credits)
    random = np.random.default_rng(0)
    offset = random.random(len(records))
    for cut in range(2 * CUTS):
        credits = (cut + offset) * degree_credits * UNIT / CUTS
        mid_term = random.random(len(records)) < MID_TERM
        keep = np.where(mid_term[student], before_attempt, before_term) < credits[student]
        # A graduate's whole record is like no current student's. Anyone else's is.
        over = (records.per_student(~keep) == 0) & (records.students.status == Status.GRADUATED)
        reached = (credits <= attempted) & ~over
        yield np.flatnonzero(reached), keep[reached[student]]


def _credits_before(ledger: Ledger, year: Ints) -> tuple[Ints, Ints]:
    """Per attempt, in units: the credits that the student had attempted before it, and before its term.

    The order is by term, else by year, and then by course code, so a file's own order plays no part.
    """
    records = ledger.records
    student = records.attempts.student
    times = records.program.term_times[records.attempts.term]
    undated = (records.per_student(np.isnan(times)) > 0)[student]
    times = np.where(undated, year, times)
    by_code = np.argsort(np.argsort([course.code for course in records.program.courses]))
    order = np.lexsort((by_code[ledger.course], times, student))

    running = np.cumsum(ledger.credits[order], dtype=np.int64) - ledger.credits[order]
    starts_term = run_starts(student) | run_starts(times[order]) | undated
    at_term_start = np.maximum.accumulate(np.where(starts_term, running, 0))
    at_entry = running[records.offsets[student]]
    back = np.argsort(order)
    return (running - at_entry)[back], (at_term_start - at_entry)[back]
