"""Which terms are still open, and who is still taking courses. Grades alone decide, never a status."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.graduates import SMALLEST_GROUP
from core.records.policy import Meaning
from core.records.program import FLOAT_ERROR
from core.records.records import NOT_GIVEN, Records
from core.records.terms import UNDATED, Term

MOSTLY_BLANK = 0.5  # Such a term has not ended, or not begun.
PARTLY_BLANK = 0.1  # More than the odd incomplete that any finished term has.
THIN = 2 / 3  # Of the grades of a year before. A program does not shrink that fast, so rows are missing.
FULL_TERM = 0.25  # Of the year's busiest term. Missing a lighter one, such as a summer, means nothing.
LONGEST_BREAK = 1.0  # In years. Whoever has been away for longer is gone.
_SAME_SEASON = 0.005  # In years: terms this near to a year apart fall in the same season.


@dataclass(frozen=True)
class Attendance:
    """Per student. All are false for someone whose attempts lie in no calendar."""

    current: Bools  # Took courses in the latest full term that has closed, or after it.
    stopped: Bools  # Did not.
    gone: Bools  # Has stopped, and for longer than LONGEST_BREAK.

    @property
    def undated(self) -> Bools:
        return ~self.current & ~self.stopped


def with_open_terms(records: Records) -> tuple[Term, ...]:
    """The program's terms, each marked as open or not."""
    is_blank = records.program.mark_table[0][records.attempts.mark] == Meaning.BLANK
    rows = _rows_per_term(records)
    blanks = _rows_per_term(records, is_blank)
    found = set()
    for term in reversed(_terms_in_use(records)):
        if blanks[term] >= MOSTLY_BLANK * rows[term]:
            found.add(term)
            continue
        if blanks[term] >= PARTLY_BLANK * rows[term] or _is_thin(records, term):
            found.add(term)
        break
    terms = records.program.terms
    return tuple(replace(term, open=term.held_open or index in found) for index, term in enumerate(terms))


def attendance(records: Records) -> Attendance:
    """The program's terms must already be marked as open or not."""
    last = last_times(records)
    latest_full, present = _landmarks(records)
    gone = present - last > LONGEST_BREAK + FLOAT_ERROR
    stopped = gone | (last < latest_full)
    return Attendance(current=~stopped & ~np.isnan(last), stopped=stopped, gone=gone)


def last_times(records: Records) -> Floats:
    """Per student: the time of their last term, or NaN where they have none in a calendar."""
    times = records.program.term_times
    times = np.where(times < UNDATED, np.nan, times)
    last = np.full(len(records), np.nan)
    taking = np.flatnonzero(np.diff(records.offsets))
    last[taking] = np.fmax.reduceat(times[records.attempts.term], records.offsets[taking])
    return last


def _landmarks(records: Records) -> tuple[float, float]:
    """The times of the latest full term that has closed, and of the present term."""
    program = records.program
    times = program.term_times[:-1]
    used = _terms_in_use(records)
    if not used:
        return -np.inf, -np.inf
    rows = _rows_per_term(records)
    closed = [term for term in used if not program.terms[term].open]
    latest_full = -np.inf
    for term in reversed(closed):
        year_up_to_it = (times <= times[term]) & (times > times[term] - 1 + FLOAT_ERROR)
        if rows[term] >= FULL_TERM * rows[year_up_to_it].max():
            latest_full = times[term]
            break

    # Registrations for later terms do not move the present on.
    yet_to_close = [term for term in used if not closed or times[term] > times[closed[-1]]]
    present = times[yet_to_close[0] if yet_to_close else used[-1]]

    # A tiny or closed program's last few rows are no clock: the university may have gone on for years.
    university = program.university_time
    if university is not None and _students_in(records, used[-1]) < SMALLEST_GROUP:
        present = max(present, university)
    return float(latest_full), float(present)


def _is_thin(records: Records, term: int) -> bool:
    """It has far fewer rows, in all or for each student, than the same term a year before, else the last."""
    times = records.program.term_times
    earlier = [other for other in _terms_in_use(records) if UNDATED <= times[other] < times[term]]
    if not earlier:
        return False
    year_before = [other for other in earlier if abs(times[term] - times[other] - 1) < _SAME_SEASON]
    usual = (year_before or earlier)[-1]
    usual_students = _students_in(records, usual)
    if usual_students < SMALLEST_GROUP:
        return False
    rows = _rows_per_term(records)
    few_in_all = rows[term] < THIN * rows[usual]
    few_each = rows[term] / _students_in(records, term) < THIN * rows[usual] / usual_students
    return bool(few_in_all or few_each)


def _terms_in_use(records: Records) -> list[int]:
    """In order of time."""
    used = np.flatnonzero(_rows_per_term(records))
    return sorted(used.tolist(), key=lambda term: records.program.terms[term].time)


def _rows_per_term(records: Records, among: Bools | None = None) -> Ints:
    term = records.attempts.term if among is None else records.attempts.term[among]
    return np.bincount(term[term != NOT_GIVEN], minlength=len(records.program.terms))


def _students_in(records: Records, term: int) -> int:
    return len(np.unique(records.attempts.student[records.attempts.term == term]))
