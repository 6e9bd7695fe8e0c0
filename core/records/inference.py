"""Work out what a file does not say: years, credits, statuses and requirements. What was stated stays."""

import re
from dataclasses import replace

import numpy as np

from core.arrays import Bools
from core.records.ledger import Ledger
from core.records.policy import Meaning, clean_mark
from core.records.program import MOST_YEARS, Program
from core.records.records import NOT_GIVEN, Records, Status
from core.records.statuses import catalogued, statuses
from core.records.timeline import calendar_years, regular_seasons
from core.records.units import UNIT, from_units, to_units

REQUIRED_SHARE = 0.75  # Of graduates.
ENOUGH_MARKS = 200  # To conclude that a mark nobody has is not awarded.


def settle(records: Records) -> Records:
    """Refresh everything that is inferred. Run it on a whole program after any change to its records."""
    records = replace(records, program=_with_credits(records))
    ledger = Ledger(records)
    program = replace(_with_years(ledger), latest_term=_latest_term(records))
    status, to_graduate = statuses(ledger, program)
    program = _with_pass_fail(ledger, _with_requirements(ledger, program, status == Status.GRADUATED))
    program = replace(program, end_assumed=not to_graduate)
    # With no sign of a finished degree, it takes at least the required courses and what anybody has earned.
    to_graduate = to_graduate or max(
        int(program.course_credits[program.required_courses].sum()), int(ledger.earned_credits.max(initial=0))
    )
    program = replace(
        program,
        credits_to_graduate=from_units(to_graduate),
        seasons=regular_seasons(records),
        unused_marks=_unused_marks(ledger),
    )
    return Records(program, replace(records.students, status=status), records.attempts)


def _infer(program: Program, name: str, values: list[object]) -> Program:
    courses = (
        course if name in course.given or getattr(course, name) == value else replace(course, **{name: value})  # type: ignore[arg-type]
        for course, value in zip(program.courses, values, strict=True)
    )
    return replace(program, courses=tuple(courses))


def _with_credits(records: Records) -> Program:
    """A course has the credits that its attempts most often carry, else those of a typical course."""
    program, attempts = records.program, records.attempts
    known = attempts.credits != NOT_GIVEN
    pairs = (attempts.course[known].astype(np.int64) << 32) | attempts.credits[known]
    pairs, counts = np.unique(pairs, return_counts=True)
    usual = {pair >> 32: pair & 0xFFFFFFFF for pair in pairs[np.argsort(counts, kind="stable")].tolist()}
    usual |= {
        i: to_units(course.credits) for i, course in enumerate(program.courses) if "credits" in course.given
    }
    typical = sorted(usual.values())[len(usual) // 2] if usual else UNIT
    values: list[object] = [from_units(usual.get(i, typical)) for i in range(len(program.courses))]
    return replace(_infer(program, "credits", values), credits_assumed=not usual)


def _with_years(ledger: Ledger) -> Program:
    """A course's year is the median over first attempts, else what its code says."""
    program, count = ledger.records.program, len(ledger.records.program.courses)
    years = np.nan_to_num(calendar_years(ledger.records)).astype(np.int64) * ~ledger.retake
    table = np.bincount(ledger.course * (MOST_YEARS + 1) + years, minlength=count * (MOST_YEARS + 1))
    running = table.reshape(count, MOST_YEARS + 1)[:, 1:].cumsum(axis=1)
    median = (2 * running < running[:, -1:]).sum(axis=1) + 1
    values: list[object] = [
        int(median[i]) if running[i, -1] else _year_in_code(course.code)
        for i, course in enumerate(program.courses)
    ]
    program = _infer(program, "year", values)
    if "years" in program.given:
        return program
    # A stray late course does not make a degree a year longer.
    load = np.bincount(program.course_years, np.bincount(ledger.course, minlength=count), minlength=2)
    if not load.any():
        return replace(program, years=int(program.course_years.max(initial=1)))
    sizeable = np.flatnonzero(load >= load.max() / 6)
    return replace(program, years=int(program.course_years[catalogued(ledger)].max(initial=sizeable[-1])))


def _year_in_code(code: str) -> int:
    number = re.search(r"(?<![0-9])[0-9]{3,4}(?![0-9])", code)
    return min(max(int(number[0][0]), 1), 6) if number else 1


def _latest_term(records: Records) -> int:
    used = np.flatnonzero(np.bincount(records.attempts.term + 1)[1:])
    return int(used[np.argmax(records.program.term_times[used])]) if len(used) else NOT_GIVEN


def _with_requirements(ledger: Ledger, program: Program, graduated: Bools) -> Program:
    """A course is required if three quarters of graduates took it.

    With no graduates, the catalogue's courses are, and with no catalogue those that the furthest students took.
    """
    earned, count = ledger.earned_credits, len(program.courses)
    required, judges = catalogued(ledger), graduated & (earned > 0)
    if judges.any() or not required.any():
        if not judges.any() and len(earned):
            judges = earned >= 0.8 * np.quantile(earned, 0.9)
        taken = ledger.course[judges[ledger.records.attempts.student] & ~ledger.retake]
        required = np.bincount(taken, minlength=count) >= REQUIRED_SHARE * judges.sum()
    return _infer(program, "required", (required & (program.present_course == np.arange(count))).tolist())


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
    counts = np.bincount(ledger.records.attempts.mark[ledger.graded], minlength=len(program.marks))
    seen = {program.marks[mark] for mark in np.flatnonzero(counts)}
    signed = {mark for mark in map(clean_mark, program.policy.grades) if mark.endswith(("+", "-"))}
    enough = ENOUGH_MARKS if seen & signed else ENOUGH_MARKS // 10
    return frozenset(signed - seen if counts.sum() >= enough else ())
