"""When attempts happened, in years of study, and the records as they stood back then."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.ledger import AnyLedger, Ledger
from core.records.program import MOST_YEARS
from core.records.records import Records, RepeatFlag
from core.records.terms import term_time


def entry_times(records: Records) -> Floats:
    """Per student: the time of the entry term where the cohort names one, else of their first term."""
    times = records.program.term_times[records.attempts.term]
    first = np.full(len(records), np.nan)
    np.fmin.at(first, records.attempts.student, times)
    cohorts = records.students.cohort.tolist()
    known = {cohort: term_time(cohort) or np.nan for cohort in set(cohorts)}
    stated = np.array([known[cohort] for cohort in cohorts], dtype=float)
    # A bare entry year does not say in which season that year began, so take the season of the first term.
    stated = np.where(stated % 1 == 0, stated + first % 1, stated)
    # 202410 may be Fall 2023 or Fall 2024, so a cohort that is written another way is only right to a year.
    if widths := {len(term.name) for term in records.program.terms if term.name.isdigit()}:
        alike = np.array([cohort.isdigit() and len(cohort) in widths for cohort in cohorts], dtype=bool)
        stated[~alike & (np.abs(first - stated) < 1 + 1e-6)] = np.nan
    # Terms with no calendar, such as "Semester 3", have small times that no entry year can be set against.
    return np.where(np.isnan(stated) | (first < 1000), first, stated)


def calendar_years(records: Records) -> Floats:
    """Per attempt: how many years into the student's studies it was taken, from 1. NaN with no term."""
    since: Floats = (
        records.program.term_times[records.attempts.term] - entry_times(records)[records.attempts.student]
    )
    return (np.floor(since + 1e-6) + 1).astype(np.float64).clip(1, MOST_YEARS)


def regular_seasons(records: Records) -> tuple[float, ...]:
    """The parts of the year in which full terms fall. A light summer session is not one."""
    seasons, of_term = np.unique((records.program.term_times[:-1] % 1).round(4), return_inverse=True)
    per_term = np.bincount(records.attempts.term + 1, minlength=len(of_term) + 1)[1:]
    load = np.bincount(of_term, per_term, minlength=len(seasons))
    return tuple(seasons[load > load.max(initial=0) / 4].tolist())


def study_years(ledger: Ledger) -> Ints:
    """Per attempt: a first attempt belongs to its course's year, and a retake to the year it was taken in.

    A retake with no term is put in the following year, so that it cannot leak back.
    """
    years, rows = ledger.course_year.copy(), np.flatnonzero(ledger.retake)
    taken = calendar_years(ledger.records)[rows]
    years[rows] = np.where(np.isnan(taken), years[rows] + 1, np.fmax(taken, years[rows]))
    return years


def rewind(ledger: AnyLedger, keep: Bools) -> AnyLedger:
    """The ledger with only these attempts. A repeat flag that a dropped retake caused is lifted."""
    attempts = ledger.records.attempts
    caused = ledger.before_another(ledger.graded) & ~ledger.before_another(ledger.graded & keep)
    flags = np.where(caused, int(RepeatFlag.NONE), attempts.flag).astype(attempts.flag.dtype)
    kept = replace(attempts, flag=flags).take(keep)
    return replace(ledger, records=replace(ledger.records, attempts=kept))


def as_of(ledger: AnyLedger, year: int) -> AnyLedger:
    """The ledger as it stood at the end of a year of study. Year 0 is before the first grade."""
    return rewind(ledger, study_years(ledger) <= year)
