"""Presume what nobody has stated: years, credits, statuses and requirements. What was stated stays."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Ints
from core.records.attendance import attendance, last_times, with_open_terms
from core.records.confirming import with_status
from core.records.curriculum import LISTED
from core.records.degree import (
    TOP,
    Degree,
    catalogued,
    degree_of,
    furthest,
    median,
    stated_graduates,
    years_studied,
)
from core.records.ledger import Ledger
from core.records.policy import Meaning, clean_mark
from core.records.program import MOST_YEARS, Program
from core.records.records import NOT_GIVEN, Records, Status, Students
from core.records.requirements import least_credits
from core.records.statuses import statuses
from core.records.timeline import calendar_years, regular_seasons
from core.records.units import UNIT, from_units, to_units

REQUIRED_SHARE = 0.75  # Of graduates.
SIZEABLE_YEAR = 1 / 6  # Of the busiest year's attempts. A stray late course does not lengthen a degree.
LATEST_YEAR_IN_CODE = 6  # A first digit above it numbers a level, not a year.
ENOUGH_MARKS = 200  # To conclude that a mark nobody has is not awarded.


def settle(records: Records) -> Records:
    """Refresh everything that is presumed. Run it on a whole program after any change to its records."""
    program = replace(records.program, terms=with_open_terms(records), latest_term=_latest_term(records))
    records = replace(records, program=program, students=_without_earlier_statuses(records))
    records = replace(records, program=_with_foreign(records))
    records = replace(records, program=_with_credits(records))
    records = replace(records, program=_with_years(Ledger(records)))

    ledger = Ledger(records)
    attending = attendance(records)
    degree = degree_of(ledger, attending)
    status = statuses(ledger, degree, attending)

    program = _with_requirements(ledger, graduated=status == Status.GRADUATED)
    program = _with_pass_fail(ledger, program)
    program = _with_credits_to_graduate(ledger, program, degree)
    program = _with_length(ledger, program, degree)
    program = replace(program, seasons=regular_seasons(records), unused_marks=_unused_marks(ledger))
    return Records(program, replace(records.students, status=status), records.attempts)


def _without_earlier_statuses(records: Records) -> Students:
    """Whoever withdrew from one program and then took courses in this one has not left this one."""
    students = records.students
    said_at = students.said_at_of("status")
    said_before_moving = said_at <= students.moved_after
    went_on = last_times(records) > said_at
    outdated = said_before_moving & went_on & np.isin(students.status, (Status.ENROLLED, Status.LEFT))
    return with_status(records, outdated, None).students if outdated.any() else students


def _infer(program: Program, name: str, values: Sequence[object]) -> Program:
    courses = (
        course if name in course.given or getattr(course, name) == value else replace(course, **{name: value})  # type: ignore[arg-type]
        for course, value in zip(program.courses, values, strict=True)
    )
    return replace(program, courses=tuple(courses))


def _latest_term(records: Records) -> int:
    used = np.flatnonzero(np.bincount(records.attempts.term + 1)[1:])
    return int(used[np.argmax(records.program.term_times[used])]) if len(used) else NOT_GIVEN


def _with_foreign(records: Records) -> Program:
    """A course is foreign if only carried attempts name it, and no catalogue claims it."""
    program = records.program
    course = program.present_course[records.attempts.course]
    carried = set(np.unique(course[records.carried & ~records.is_term_result]).tolist())
    only_carried = carried - set(np.unique(course[~records.carried]).tolist()) if carried else set()
    claimed = [LISTED in c.given or ("required" in c.given and c.required) for c in program.courses]
    foreign = [present in only_carried and not claimed[present] for present in program.present_course]
    return _infer(program, "foreign", foreign)


def _with_credits(records: Records) -> Program:
    """A course has the credits that its attempts most often carry, else those of a typical course."""
    program = records.program
    attempts = records.attempts
    known = attempts.credits != NOT_GIVEN
    usual = _commonest_credits(records, known & records.carried)
    usual |= _commonest_credits(records, known & ~records.carried)
    for position, course in enumerate(program.courses):
        if "credits" in course.given:
            usual[position] = to_units(course.credits)
    for position, present in enumerate(program.present_course.tolist()):
        if position in usual:
            usual.setdefault(present, usual[position])  # A new code that nobody has taken yet.

    of_courses = sorted(units for position, units in usual.items() if position != program.term_result_course)
    typical = of_courses[len(of_courses) // 2] if of_courses else UNIT
    values = [from_units(usual.get(position, typical)) for position in range(len(program.courses))]
    return replace(_infer(program, "credits", values), credits_assumed=not usual)


def _commonest_credits(records: Records, among: Bools) -> dict[int, int]:
    """By course. Of equally common credits, the greater."""
    course = records.attempts.course[among].astype(np.int64)
    credits = records.attempts.credits[among]
    width = int(credits.max(initial=0)) + 1
    # Course and credits as one number, so that pairs can be counted. A course's last pair stands.
    pairs, counts = np.unique(course * width + credits, return_counts=True)
    return dict(divmod(pair, width) for pair in pairs[np.argsort(counts, kind="stable")].tolist())


def _with_years(ledger: Ledger) -> Program:
    """A course's year is the median over first attempts, else what its code says."""
    records = ledger.records
    program = records.program
    first_attempts = ~ledger.retake & ~records.is_term_result
    own = _median_years(ledger, first_attempts & ~records.carried)
    carried = _median_years(ledger, first_attempts & records.carried)
    years = [
        int(own[position] or carried[position]) or _year_in_code(course.code)
        for position, course in enumerate(program.courses)
    ]
    program = _infer(program, "year", years)
    if "years" in program.given:
        return program

    year = np.where(records.is_term_result, ledger.course_year, program.course_years[ledger.course])
    load = np.bincount(year[~records.carried], minlength=1)
    if not load.any():
        return replace(program, years=int(program.course_years.max(initial=1)))
    last_sizeable = np.flatnonzero(load >= SIZEABLE_YEAR * load.max())[-1]
    return replace(program, years=int(program.course_years[catalogued(ledger)].max(initial=last_sizeable)))


def _median_years(ledger: Ledger, among: Bools) -> Ints:
    """Per course: the median year of study of these attempts, or 0 where none has a term."""
    count = len(ledger.records.program.courses)
    table = np.zeros((count, MOST_YEARS + 1), dtype=np.int64)
    if among.any():
        years = np.nan_to_num(calendar_years(ledger.records)[among]).astype(np.int64)
        np.add.at(table, (ledger.course[among], years), 1)
    running = table[:, 1:].cumsum(axis=1)
    total = running[:, -1:]
    return np.where(total[:, 0] > 0, (2 * running < total).sum(axis=1) + 1, 0)


def _year_in_code(code: str) -> int:
    number = re.search(r"(?<![0-9])[0-9]{3,4}(?![0-9])", code)
    return min(max(int(number[0][0]), 1), LATEST_YEAR_IN_CODE) if number else 1


def _with_requirements(ledger: Ledger, graduated: Bools) -> Program:
    """A course is required if three quarters of graduates took it.

    With no graduates, the catalogue's courses are, and with no catalogue those that the furthest students took.
    """
    records = ledger.records
    program = records.program
    own_courses = ~records.carried & ~records.is_term_result
    witnesses = (records.per_student(own_courses) > 0) & (ledger.earned_credits > 0)
    # Someone who came from another program shows only a part of this one.
    from_the_start = witnesses & (records.per_student(records.carried) == 0)
    if from_the_start.any():
        witnesses = from_the_start

    required = catalogued(ledger)
    judges = witnesses & graduated
    if not judges.any() and not required.any():
        judges = furthest(ledger.earned_credits, witnesses) if witnesses.any() else ~graduated
    if judges.any():
        taken = ledger.course[judges[records.attempts.student] & own_courses & ~ledger.retake & ledger.main]
        required = np.bincount(taken, minlength=len(program.courses)) >= REQUIRED_SHARE * judges.sum()
    # No share of all graduates can speak for a course that is stated to hold for only some of them.
    required |= np.array(
        [course.is_conditional and not course.choice for course in program.courses], dtype=bool
    )
    return _infer(program, "required", required.tolist())


def _with_credits_to_graduate(ledger: Ledger, program: Program, degree: Degree) -> Program:
    earned = ledger.earned_credits
    known = degree.stated or median(earned[stated_graduates(ledger)]) or degree.credits
    # Unknown, it takes at least the required courses and, with no catalogue, what anybody has earned.
    required = np.isin(np.arange(len(program.courses)), program.required_courses)
    at_least = least_credits(Ledger(replace(ledger.records, program=program)), required)
    if not catalogued(ledger).any():
        at_least = max(at_least, int(earned.max(initial=0)))
    return replace(program, credits_to_graduate=from_units(known or at_least), end_assumed=not known)


def _with_length(ledger: Ledger, program: Program, degree: Degree) -> Program:
    """The years that its courses span are the degree's only if somebody is known to have reached the end."""
    if "years" in program.given:
        return replace(program, years_assumed=False)
    stated = stated_graduates(ledger)
    finishers = stated if stated.any() else degree.finishers
    studied = years_studied(ledger.records)
    if finishers.any():
        has_courses = not ledger.records.is_term_result.all()
        years = program.years if has_courses else median(studied[finishers]) or program.years
        return replace(program, years=years, years_assumed=False)
    if catalogued(ledger).any():
        return replace(program, years_assumed=not degree.catalogue)
    # Unknown, it lasts at least as long as the furthest students have been at it.
    ahead = furthest(ledger.earned_credits, studied > 0)
    longest = int(np.quantile(studied[ahead], TOP, method="lower")) if ahead.any() else 0
    return replace(program, years=max(program.years, longest), years_assumed=True)


def _with_pass_fail(ledger: Ledger, program: Program) -> Program:
    """Transfer credit says nothing about how a course is marked here."""
    transfer = set(map(clean_mark, program.policy.transfer))
    own = np.array([mark not in transfer for mark in program.marks], dtype=bool)
    passes = (own & (program.mark_table[0] == Meaning.CREDIT)).take(ledger.records.attempts.mark)
    passed, graded = (
        np.bincount(ledger.course[rows], minlength=len(program.courses)) for rows in (passes, ledger.graded)
    )
    return _infer(program, "pass_fail", ((passed > 0) & (graded == 0)).tolist())


def _unused_marks(ledger: Ledger) -> frozenset[str]:
    """Whole letters are always awarded. A plus or minus is not, if plenty of grades never show it."""
    program = ledger.records.program
    awarded = ledger.graded & ~ledger.records.is_term_result
    counts = np.bincount(ledger.records.attempts.mark[awarded], minlength=len(program.marks))
    seen = {program.marks[mark] for mark in np.flatnonzero(counts)}
    signed = {mark for mark in map(clean_mark, program.policy.grades) if mark.endswith(("+", "-"))}
    enough = ENOUGH_MARKS if seen & signed else ENOUGH_MARKS // 10
    return frozenset(signed - seen if counts.sum() >= enough else ())
