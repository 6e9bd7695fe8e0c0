"""Each student's way through the university, from their first term. It names nobody."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.attendance import last_times
from core.records.graduates import final_gpas
from core.records.ledger import Ledger
from core.records.program import FLOAT_ERROR, Program
from core.records.records import Records, Status
from core.records.terms import UNDATED, is_coded, term_time

NO_COHORT = "Not known"
_YEAR_DIGITS = 4
_HALF_A_YEAR = 0.5


@dataclass(frozen=True)
class EarlierStay:
    """Where a student was before a change of major. Unknown times are NaN."""

    program_no: int
    first_term: float
    last_term: float


@dataclass(frozen=True)
class Paths:
    """One position per student whose record a program holds. Years count from the student's first term."""

    cohorts: tuple[str, ...]
    groups: tuple[str, ...]
    cohort: Ints
    group: Ints
    entered: Ints  # The number of the program that they began in.
    moved: Bools
    began: Floats  # The time of their first term, or NaN with no calendar.
    status: Ints
    presumed: Bools
    returned: Bools
    years_seen: Floats  # Until the latest term that has closed.
    years_to_degree: Floats
    final_gpa: Floats


def paths_of(ledger: Ledger, program_no: int, earlier: Mapping[str, list[EarlierStay]]) -> Paths:
    """`earlier` is by student ID."""
    records = ledger.records
    people = records.students
    program = records.program
    taken = _calendar_times(records)
    began = np.full(len(records), np.nan)
    np.fmin.at(began, records.attempts.student, taken)

    entered = np.full(len(records), program_no, dtype=np.int32)
    last_elsewhere = np.full(len(records), np.nan)
    for position, student in enumerate(people.id.tolist()):
        stays = [stay for stay in earlier.get(student, ()) if _start(stay) >= UNDATED]
        if not stays:
            continue
        first_stay = min(stays, key=_start)
        if not people.first_term[position] <= _start(first_stay):
            entered[position] = first_stay.program_no
        began[position] = np.fmin(began[position], _start(first_stay))
        # Grades on another scale stayed behind, so only the stay shows that they were here.
        if np.isnan(people.moved_after[position]):
            last_elsewhere[position] = max(stay.last_term for stay in stays)

    graduated = people.status == Status.GRADUATED
    years_to_degree = np.where(graduated, _years(program, began, degree_times(records)), np.nan)
    years_in = taken - began[records.attempts.student] + FLOAT_ERROR
    returned = records.per_student((years_in >= 1) & (years_in < 2)) > 0
    returned |= last_elsewhere - began + FLOAT_ERROR >= 1
    returned |= years_to_degree < 2

    # Someone on the roster who has taken nothing has not entered yet.
    has_entered = ~np.isnan(began) | (np.diff(records.offsets) > 0) | bool(np.isnan(began).all())
    counted = np.flatnonzero(has_entered & (people.status != Status.MOVED))
    final_gpa = np.where(graduated, final_gpas(ledger), np.nan)
    # In an order of their own, so that a position does not lead back to an ID.
    counted = counted[np.lexsort((final_gpa[counted], people.status[counted], began[counted]))]

    first_year = np.where(np.isnan(began), NO_COHORT, np.nan_to_num(began).astype(int).astype(str))
    labels = np.where(people.cohort != "", people.cohort, first_year).astype(str)
    cohorts, cohort = np.unique(labels[counted], return_inverse=True)
    groups, group = np.unique(people.group[counted].astype(str), return_inverse=True)
    now = np.full(len(records), latest_closed_time(program))
    return Paths(
        cohorts=tuple(cohorts.tolist()),
        groups=tuple(groups.tolist()),
        cohort=cohort.astype(np.int32),
        group=group.astype(np.int32),
        entered=entered[counted],
        moved=entered[counted] != program_no,
        began=began[counted],
        status=people.status[counted],
        presumed=~people.status_given[counted],
        returned=returned[counted],
        years_seen=_years(program, began, now)[counted],
        years_to_degree=years_to_degree[counted],
        final_gpa=final_gpa[counted],
    )


def degree_times(records: Records) -> Floats:
    """Per student: when their degree is dated, where that can be set against terms, else their last term."""
    coded = _has_coded_terms(records.program)

    def time_of(text: str) -> float:
        # A code's digits only order its year, so a date cannot be placed among codes, nor a bare year anywhere.
        if len(text) <= _YEAR_DIGITS or is_coded(text) != coded:
            return np.nan
        return term_time(text) or np.nan

    texts = records.students.graduated_on.tolist()
    times = {text: time_of(text) for text in set(texts)}
    stated = np.array([times[text] for text in texts], dtype=float)
    return np.where(np.isnan(stated), last_times(records), stated)


def latest_closed_time(program: Program) -> float:
    """NaN with no calendar."""
    closed = [term.time for term in program.terms if not term.open and term.time >= UNDATED]
    return max((*closed, program.university_time or 0)) or np.nan


def _start(stay: EarlierStay) -> float:
    return float(np.fmin(stay.first_term, stay.last_term))


def _calendar_times(records: Records) -> Floats:
    times = records.program.term_times
    return np.where(times < UNDATED, np.nan, times)[records.attempts.term]


def _has_coded_terms(program: Program) -> bool:
    return any(is_coded(term.name) for term in program.terms)


def _years(program: Program, start: Floats, end: Floats) -> Floats:
    """Coded terms lie hundredths apart, so all but a year's first are put in its second half."""

    def spread(times: Floats) -> Floats:
        if not (program.seasons and _has_coded_terms(program)):
            return times
        return np.where(times % 1 > program.seasons[0] + FLOAT_ERROR, times + _HALF_A_YEAR, times)

    return spread(end) - spread(start) + FLOAT_ERROR
