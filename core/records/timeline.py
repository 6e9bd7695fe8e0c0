"""When attempts happened, in years of study, and the records as they stood back then."""

from dataclasses import replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.ledger import AnyLedger, Ledger
from core.records.program import FLOAT_ERROR, Program, years_between
from core.records.records import NOT_GIVEN, Records, RepeatFlag
from core.records.terms import SEASON_DECIMALS, UNDATED, term_time
from core.records.units import UNIT

_COURSE_UNITS = 3 * UNIT  # The credits of a typical course.
_REGULAR_LOAD = 0.25  # A regular season has more than this share of the busiest season's attempts.


def entry_times(records: Records) -> Floats:
    """Per student: the time of the entry term where the cohort names one, else of their first term."""
    first = np.full(len(records), np.nan)
    np.fmin.at(first, records.attempts.student, records.program.term_times[records.attempts.term])
    stated = _cohort_times(records)

    # A bare entry year does not say in which season that year began, so take the season of the first term.
    bare_year = stated % 1 == 0
    stated = np.where(bare_year, stated + first % 1, stated)

    # 202410 may be Fall 2023 or Fall 2024, so a cohort that is written another way is only right to a year.
    within_a_year = np.abs(first - stated) < 1 + FLOAT_ERROR
    doubtful = _unlike_the_term_codes(records) & within_a_year

    # Terms with no calendar, such as "Semester 3", have small times that no entry year can be set against.
    # Nor is a cohort that is only numbered, such as intake 8, a time.
    no_calendar = (first < UNDATED) | (stated < UNDATED)
    return np.where(np.isnan(stated) | doubtful | no_calendar, first, stated)


def _cohort_times(records: Records) -> Floats:
    """Per student: the time that their cohort names, or NaN."""
    cohorts = records.students.cohort.tolist()
    times = {cohort: term_time(cohort) or np.nan for cohort in set(cohorts)}
    return np.array([times[cohort] for cohort in cohorts], dtype=float)


def _unlike_the_term_codes(records: Records) -> Bools:
    """Per student: whether terms are named by codes of digits, and their cohort is not such a code."""
    widths = {len(term.name) for term in records.program.terms if term.name.isdigit()}
    if not widths:
        return np.zeros(len(records), dtype=bool)
    alike = [cohort.isdigit() and len(cohort) in widths for cohort in records.students.cohort.tolist()]
    return ~np.array(alike, dtype=bool)


def calendar_years(records: Records) -> Floats:
    """Per attempt: how many years into the student's studies it was taken, from 1. NaN with no term."""
    taken = records.program.term_times[records.attempts.term]
    entered = entry_times(records)[records.attempts.student]
    return years_between(entered, taken)


def term_seasons(program: Program) -> Floats:
    """Per term: the part of the year in which it falls."""
    times = np.array([term.time for term in program.terms], dtype=float)
    seasons: Floats = (times % 1).round(SEASON_DECIMALS)
    return seasons


def regular_seasons(records: Records) -> tuple[float, ...]:
    """The parts of the year in which full terms fall. A light summer session is not one."""
    seasons, season_of_term = np.unique(term_seasons(records.program), return_inverse=True)
    term = records.attempts.term
    dated = term != NOT_GIVEN
    # A term result is one attempt however light its term was, so it is weighed in courses.
    courses = np.where(records.is_term_result, np.maximum(records.attempts.credits / _COURSE_UNITS, 1), 1)
    load = np.bincount(season_of_term[term[dated]], courses[dated], minlength=len(seasons))
    return tuple(seasons[load > _REGULAR_LOAD * load.max(initial=0)].tolist())


def study_years(ledger: Ledger) -> Ints:
    """Per attempt: the year of study in which it was taken, wherever its term says so.

    With no term, it is put in its course's year, and a retake in the following one so that it cannot leak back.
    """
    taken = calendar_years(ledger.records)
    undated = np.isnan(taken)
    if undated.any():
        presumed = np.where(ledger.retake, ledger.course_year + 1, ledger.course_year)
        taken = np.where(undated, presumed, taken)
    return taken.astype(np.int8)


def rewind(ledger: AnyLedger, keep: Bools) -> AnyLedger:
    """The ledger with only these attempts. A repeat flag that a dropped retake caused is lifted."""
    attempts = ledger.records.attempts
    retaken = ledger.before_another(ledger.graded)
    still_retaken = ledger.before_another(ledger.graded & keep)
    flags = np.where(retaken & ~still_retaken, int(RepeatFlag.NONE), attempts.flag).astype(
        attempts.flag.dtype
    )
    kept = replace(attempts, flag=flags).take(keep)
    return replace(ledger, records=replace(ledger.records, attempts=kept))


def as_of(ledger: AnyLedger, year: int) -> AnyLedger:
    """The ledger as it stood at the end of a year of study. Year 0 is before the first grade."""
    return rewind(ledger, study_years(ledger) <= year)
