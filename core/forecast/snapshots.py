"""Past students' records at many points on their way: the examples that a forecast learns from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints, run_starts
from core.forecast.norms import Norms
from core.forecast.situations import Situations
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import rewind, study_years

CUTS = 10  # In a record of the usual length.
YEAR_END_WEIGHT = 3.0  # About as many cuts lie near each end of a year, and both kinds must come out right.
MID_TERM = 0.2  # The share of cuts that fall inside a term, as when only some of its grades are in.


@dataclass(frozen=True)
class Snapshots:
    student: Ints
    weight: Floats
    situations: Situations


def snapshots(norms: Norms, ledger: Ledger, year_ends: bool = True) -> Snapshots:
    """Records cut off in time, as a current student's is, and as they stood at the end of each year."""
    records, year = ledger.records, study_years(ledger)
    everyone = np.arange(len(records))
    ends = [(everyone, year <= end) for end in range(records.program.years if year_ends else 1)]
    views = [*ends, *_cuts(ledger, year)]
    student = np.concatenate([who for who, _ in views])
    weight = np.where(np.arange(len(student)) < len(ends) * len(records), YEAR_END_WEIGHT, 1.0)
    then = rewind(Ledger(records.take(student)), np.concatenate([keep for _, keep in views]))
    return Snapshots(student, weight, norms.read(then))


def _cuts(ledger: Ledger, year: Ints) -> Iterator[tuple[Ints, Bools]]:
    """For each cut: the students who got that far, and which of their attempts lie before it.

    Cuts come after fixed numbers of attempts. Cutting at shares of a record would give away its length.
    """
    records, student = ledger.records, ledger.records.attempts.student
    lengths = np.diff(records.offsets)
    if not lengths.any():
        return
    place, term_start = _places(ledger, year)
    random = np.random.default_rng(0)
    step, offset = max(np.quantile(lengths, 0.75) / CUTS, 1), random.random(len(records))
    for cut in range(2 * CUTS):
        kept, whole_terms = (cut + offset) * step, random.random(len(records)) >= MID_TERM
        keep = np.where(whole_terms[student], term_start, place) < kept[student]
        # A graduate's whole record is like no current student's. A leaver's is: they had not left yet.
        over = (records.per_student(~keep) == 0) & (records.students.status == Status.GRADUATED)
        reached = (kept <= lengths) & ~over
        yield np.flatnonzero(reached), keep[reached[student]]


def _places(ledger: Ledger, year: Ints) -> tuple[Ints, Ints]:
    """Per attempt: its place in the student's record, and the place at which its term starts.

    The order is by term, else by year, and then by course code, so a file's own order plays no part.
    """
    records, student = ledger.records, ledger.records.attempts.student
    times = records.program.term_times[records.attempts.term]
    undated = (records.per_student(np.isnan(times)) > 0)[student]
    times = np.where(undated, year, times)
    by_code = np.argsort(np.argsort([course.code for course in records.program.courses]))
    order = np.lexsort((by_code[ledger.course], times, student))
    rows, back = np.arange(len(order)), np.argsort(order)
    starts = run_starts(student) | (np.diff(times[order], prepend=0) != 0) | undated
    return back - records.offsets[student], np.maximum.accumulate(rows * starts)[back] - records.offsets[
        student
    ]
