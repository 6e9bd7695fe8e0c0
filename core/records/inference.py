"""Work out what a file does not say: years, credits, statuses and requirements. What was stated stays."""

import re
from dataclasses import replace

import numpy as np

from core.arrays import Bools, Ints
from core.records.ledger import Ledger
from core.records.policy import clean_mark
from core.records.program import MOST_YEARS, Program
from core.records.records import NOT_GIVEN, Records, Status
from core.records.timeline import calendar_years
from core.records.units import UNIT, from_units, to_units

NEARLY_FULL = 0.9  # Of the credits to graduate.
REQUIRED_SHARE = 0.75  # Of graduates.
RECENT_YEARS = 1.0
SHORTEST_DEGREE = 12  # Courses. With less than this in anyone's record, nobody is taken for a graduate.
ENOUGH_MARKS = 200  # To conclude that a mark nobody has is not awarded.


def settle(records: Records) -> Records:
    """Refresh everything that is inferred. Run it on a whole program after any change to its records."""
    records = replace(records, program=_with_credits(records))
    ledger = Ledger(records)
    program = _with_years(ledger)
    status, to_graduate = _statuses(ledger, program)
    program = replace(
        _with_requirements(ledger, program, status == Status.GRADUATED),
        credits_to_graduate=from_units(to_graduate),
        latest_term=_latest_term(records),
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
    sizeable = np.flatnonzero(load >= load.max() / 6)
    stated = [course.year for course in program.courses if "year" in course.given and course.required]
    return replace(program, years=max(int(sizeable[-1]), *stated, 1))


def _year_in_code(code: str) -> int:
    number = re.search(r"(?<![0-9])[0-9]{3,4}(?![0-9])", code)
    return min(max(int(number[0][0]), 1), 6) if number else 1


def _latest_term(records: Records) -> int:
    used = np.flatnonzero(np.bincount(records.attempts.term + 1)[1:])
    return int(used[np.argmax(records.program.term_times[used])]) if len(used) else NOT_GIVEN


def _statuses(ledger: Ledger, program: Program) -> tuple[Ints, int]:
    """Graduated with nearly the full credits, else enrolled if recently active, else left."""
    records, students, earned = ledger.records, ledger.records.students, ledger.earned_credits
    last = np.full(len(records), np.nan)
    np.fmax.at(last, records.attempts.student, program.term_times[records.attempts.term])
    idle = np.fmax.reduce(last, initial=-np.inf) - last
    gone = idle > RECENT_YEARS + 1e-6
    stated = students.status_given & (students.status == Status.GRADUATED) & (earned > 0)
    full = _full_credits(ledger, program, stated, gone)
    # Blank grades in the latest term mean that the student is still at work, however near the end.
    latest = _latest_term(records)
    blank = program.marks.index("") if "" in program.marks else NOT_GIVEN
    studying = records.per_student((records.attempts.mark == blank) & (records.attempts.term == latest)) > 0
    done = (earned >= NEARLY_FULL * full) & (full > 0) & ~(studying & (earned < full))
    if not program.courses:
        # A table of scores and outcomes has no credits to judge by, so its GPAs can only be final ones.
        done = students.recorded_gpa != NOT_GIVEN
    inferred = np.select([done, gone], [Status.GRADUATED, Status.LEFT], Status.ENROLLED)
    status = np.where(students.status_given, students.status, inferred).astype(np.int8)
    graduates = earned[(status == Status.GRADUATED) & (earned > 0)]
    if "credits_to_graduate" not in program.given and len(graduates):
        full = _median(graduates)
    return status, full or int(program.course_credits[_present(program)].sum())


def _full_credits(ledger: Ledger, program: Program, stated: Bools, gone: Bools) -> int:
    """The credits of a finished degree, or 0 where the records give no sign of one."""
    earned = ledger.earned_credits
    if "credits_to_graduate" in program.given:
        return to_units(program.credits_to_graduate)
    if stated.any():
        return _median(earned[stated])
    listed = sum(to_units(c.credits) for c in program.courses if "required" in c.given and c.required)
    courses = ledger.records.per_student(ledger.earns)
    long_enough = courses >= SHORTEST_DEGREE
    if not long_enough.any() or program.years < 2:
        return listed
    # Judge by those who have stopped attending, if any: the most advanced current student may not be done.
    pool = earned[long_enough & gone] if (long_enough & gone).any() else earned[long_enough]
    top = max(float(np.quantile(pool, 0.9)), float(np.quantile(earned[long_enough], 0.75)))
    return max(_median(earned[earned >= 0.8 * top]), listed)


def _median(values: Ints) -> int:
    return int(np.sort(values)[(len(values) - 1) // 2])


def _present(program: Program) -> Bools:
    return np.equal(program.present_course, np.arange(len(program.courses)))


def _with_requirements(ledger: Ledger, program: Program, graduated: Bools) -> Program:
    """A course is required if three quarters of graduates took it. With no graduates, every course is."""
    attempts, count = ledger.records.attempts, len(program.courses)
    graduated = graduated & (ledger.earned_credits > 0)
    takers = np.bincount(ledger.course[graduated[attempts.student] & ~ledger.retake], minlength=count)
    required = (takers >= REQUIRED_SHARE * graduated.sum()) & _present(program)
    return _infer(program, "required", required.tolist())


def _unused_marks(ledger: Ledger) -> frozenset[str]:
    """Whole letters are always awarded. A plus or minus is not, if plenty of grades never show it."""
    program = ledger.records.program
    counts = np.bincount(ledger.records.attempts.mark[ledger.graded], minlength=len(program.marks))
    seen = {program.marks[mark] for mark in np.flatnonzero(counts)}
    signed = {mark for mark in map(clean_mark, program.policy.grades) if mark.endswith(("+", "-"))}
    enough = ENOUGH_MARKS if seen & signed else ENOUGH_MARKS // 10
    return frozenset(signed - seen if counts.sum() >= enough else ())
