"""What an admin is asked to confirm about a program, with the evidence, and what confirming does."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from core.arrays import Bools
from core.records.attendance import attendance
from core.records.curriculum import with_settings
from core.records.degree import Degree, degree_of, stated_graduates, years_studied
from core.records.ledger import Ledger
from core.records.program import Basis, Course, Program
from core.records.records import Records, Status
from core.records.terms import time_of_today
from core.records.units import from_units
from core.words import count

_MIDDLE_HALF = (0.25, 0.75)


@dataclass(frozen=True)
class Facts:
    """None is unknown."""

    program: str
    credits: Decimal | None
    credits_basis: Basis
    credits_evidence: str
    years: int | None
    years_basis: Basis
    years_evidence: str
    max_load: Decimal | None
    enrolled: int
    graduated: int
    left: int
    moved: int
    presumed_graduated: int  # Of `graduated`.
    presumed_left: int  # Of `left`.
    graduates_evidence: str
    open_terms: list[str]
    confirmed: bool


def facts_of(records: Records) -> Facts:
    """Of settled records."""
    program = records.program
    students = records.students
    ledger = Ledger(records)
    degree = degree_of(ledger, attendance(records))
    everyone = np.bincount(students.status, minlength=len(Status)).tolist()
    presumed = np.bincount(students.status[~students.status_given], minlength=len(Status)).tolist()
    return Facts(
        program=program.name,
        credits=program.known_credits,
        credits_basis=program.credits_basis,
        credits_evidence=_credits_evidence(ledger, degree),
        years=program.known_years,
        years_basis=program.years_basis,
        years_evidence=_years_evidence(ledger, degree),
        max_load=program.max_load,
        enrolled=everyone[Status.ENROLLED],
        graduated=everyone[Status.GRADUATED],
        left=everyone[Status.LEFT],
        moved=everyone[Status.MOVED],
        presumed_graduated=presumed[Status.GRADUATED],
        presumed_left=presumed[Status.LEFT],
        graduates_evidence=_graduates_evidence(ledger),
        open_terms=[term.name for term in sorted(program.terms, key=lambda term: term.time) if term.open],
        confirmed=program.confirmed,
    )


def confirmed(records: Records) -> Records:
    """Settled records with what was presumed now stated. What is unknown stays unknown.

    Of the statuses only graduation is final: the enrolled will graduate, and a leaver may come back.
    """
    program = records.program
    known = {"credits_to_graduate": program.known_credits, "years": program.known_years}
    courses = tuple(_confirmed_course(program, course) for course in program.courses)
    program = replace(with_settings(program, known), courses=courses, confirmed=True)
    return with_status(replace(records, program=program), presumed_graduates(records), Status.GRADUATED)


def with_status(records: Records, chosen: Bools, status: Status | None) -> Records:
    """As an admin states it today. None withdraws the statement."""
    students = replace(
        records.students,
        status=records.students.status.copy(),
        status_given=records.students.status_given.copy(),
        said_at=records.students.said_at.copy(),
    )
    students.status[chosen] = Status.ENROLLED if status is None else status
    students.status_given[chosen] = status is not None
    students.said_at_of("status")[chosen] = np.nan if status is None else time_of_today()
    return replace(records, students=students)


def presumed_graduates(records: Records) -> Bools:
    graduated: Bools = records.students.status == Status.GRADUATED
    return graduated & ~records.students.status_given


def _confirmed_course(program: Program, course: Course) -> Course:
    if program.course_index[course.code] == program.term_result_course:
        return course
    values: dict[str, Any] = {"required": course.required}
    if not course.foreign:
        values["year"] = course.year
        if not program.credits_assumed:
            values["credits"] = course.credits
    return with_settings(course, values)


def _credits_evidence(ledger: Ledger, degree: Degree) -> str:
    earned = ledger.earned_credits
    if witnesses := _witnesses(ledger, degree):
        chosen, who = witnesses
        low, high = (from_units(units) for units in np.quantile(earned[chosen], _MIDDLE_HALF, method="lower"))
        span = count(low, "credit") if low == high else f"{low:f} to {count(high, 'credit')}"
        return f"The middle half of {who} earned {span}."
    if degree.catalogue:
        return f"The catalogue's required courses come to {count(from_units(degree.catalogue), 'credit')}."
    most = from_units(earned.max(initial=0))
    return f"No cohort is seen to have finished. The most that anyone has earned is {count(most, 'credit')}."


def _years_evidence(ledger: Ledger, degree: Degree) -> str:
    program = ledger.records.program
    studied = years_studied(ledger.records)
    witnesses = _witnesses(ledger, degree)
    if witnesses and studied[witnesses[0]].any():
        chosen, who = witnesses
        in_time = int(np.count_nonzero(studied[chosen] <= program.years))
        return f"Of {who}, {in_time:,} took their last course within {count(program.years, 'year')}."
    if witnesses or degree.catalogue:
        return f"The courses run to year {program.course_years.max(initial=1)}."
    if studied.any():
        return f"No cohort is seen to have finished. Students have been here up to {count(int(studied.max()), 'year')}."
    return "No cohort is seen to have finished."


def _witnesses(ledger: Ledger, degree: Degree) -> tuple[Bools, str] | None:
    """Those who show where the degree ends, and what to call them."""
    stated = stated_graduates(ledger)
    if stated.any():
        return stated, f"the {stated.sum():,} stated graduates with a full record"
    if degree.finishers.any():
        return degree.finishers, f"the {degree.finishers.sum():,} students who appear to have finished"
    return None


def _graduates_evidence(ledger: Ledger) -> str:
    records = ledger.records
    presumed = presumed_graduates(records)
    stated = int(np.count_nonzero(records.students.status == Status.GRADUATED) - presumed.sum())
    said = f"{stated:,} stated" if stated else "None stated"
    if not presumed.any():
        return f"{said}, and none presumed."
    if not records.program.courses:
        return f"{said}. {presumed.sum():,} presumed from having a final GPA."
    least = count(from_units(ledger.earned_credits[presumed].min()), "credit")
    return f"{said}. {presumed.sum():,} presumed, each with at least {least} and no course in progress."
