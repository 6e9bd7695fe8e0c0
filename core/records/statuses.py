"""Who has graduated, who is enrolled and who has left, where the records do not say.

Mistaking a current student for a graduate would teach the models a GPA that is not final, so every doubt
is settled the other way.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.records.curriculum import LISTED
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import NOT_GIVEN, Records, Status
from core.records.terms import UNDATED
from core.records.units import to_units

NEARLY_FULL = 0.9  # Of the credits to graduate, for those who have stopped attending.
ALL_BUT_FULL = 0.95  # Of them attempted, where no calendar says who has stopped.
RECENT_YEARS = 1.0
SHORTEST_DEGREE = 12  # Courses. A shorter record shows where a degree ends only if many students share it.
MANY_STUDENTS = 30


@dataclass(frozen=True)
class _Activity:
    """Per student. All are false for those whose attempts lie in no calendar."""

    current: Bools  # Took courses in the latest full term, or after it.
    stopped: Bools  # Did not.
    gone: Bools  # Has taken none for over a year.


def catalogued(ledger: Ledger) -> Bools:
    """Per course: it is part of a stated curriculum. A list that misses most of what students take is none."""
    courses = ledger.records.program.courses
    stated = [c.required if "required" in c.given else LISTED in c.given for c in courses]
    known: Bools = np.array([bool({LISTED, "required"} & c.given) for c in courses], dtype=bool)
    covers = 2 * np.count_nonzero(known.take(ledger.course)) >= len(ledger.course)
    return np.array(
        [covers and own and not c.same_as for own, c in zip(stated, courses, strict=True)], dtype=bool
    )


def statuses(ledger: Ledger, program: Program) -> tuple[Ints, int]:
    """Each student's status, and the credits to graduate: 0 where there is no sign of a finished degree."""
    records, students, earned = ledger.records, ledger.records.students, ledger.earned_credits
    activity = _activity(records)
    full = _full_credits(ledger, program, activity)
    nearly = (earned >= NEARLY_FULL * full) & (full > 0)
    # Within a year of their last course, it takes as many credits as nearly all earlier graduates had.
    earlier = earned[nearly & activity.gone]
    stated = "credits_to_graduate" in program.given
    enough = full if stated or not len(earlier) else min(full, _quantile(earlier, 0.1))
    attempted = records.per_student(ledger.credits * (ledger.earns | ledger.stands))
    recent = activity.current | (activity.stopped & bool(len(earlier)))
    done = nearly & (activity.gone | np.where(recent, earned >= enough, attempted >= ALL_BUT_FULL * full))
    # Electives can make up the credits of a catalogue's required courses long before its last year.
    last_year = program.course_years[catalogued(ledger)].max(initial=0)
    if last_year and not stated:
        done &= activity.gone | (
            records.per_student(ledger.earns & (program.course_years[ledger.course] >= last_year)) > 0
        )
    # Blank grades in the latest term mean that the student is still at work, however near the end.
    studying = (
        records.per_student(
            (ledger.meaning == int(Meaning.BLANK)) & (records.attempts.term == program.latest_term)
        )
        > 0
    )
    done &= ~(studying & (activity.current | (attempted < full)))
    if not program.courses:
        # A table of scores and outcomes has no credits to judge by, so its GPAs can only be final ones.
        done = students.recorded_gpa != NOT_GIVEN
    inferred = np.select([done, activity.gone], [Status.GRADUATED, Status.LEFT], Status.ENROLLED)
    status = np.where(students.status_given, students.status, inferred).astype(np.int8)
    graduates = earned[(status == Status.GRADUATED) & (earned > 0)]
    if "credits_to_graduate" not in program.given and len(graduates) >= SMALLEST_GROUP:
        full = _quantile(graduates, 0.5)
    return status, full


def _activity(records: Records) -> _Activity:
    times, term = records.program.term_times, records.attempts.term
    times = np.where(times < UNDATED, np.nan, times)
    last = np.full(len(records), np.nan)
    taking = np.flatnonzero(np.diff(records.offsets))
    last[taking] = np.fmax.reduceat(times.take(term), records.offsets[taking])
    load = np.bincount(term + 1, minlength=len(times))[1:]
    # A summer session, or a few rows of the next term, does not mean that everybody else has stopped.
    latest_full = np.fmax.reduce(times[:-1][load > load.max(initial=0) / 10], initial=-np.inf)
    gone = np.fmax.reduce(last, initial=-np.inf) - last > RECENT_YEARS + 1e-6
    return _Activity((last >= latest_full) & ~gone, (last < latest_full) | gone, gone)


def _full_credits(ledger: Ledger, program: Program, activity: _Activity) -> int:
    if "credits_to_graduate" in program.given:
        return to_units(program.credits_to_graduate)
    students, earned = ledger.records.students, ledger.earned_credits
    stated = earned[students.status_given & (students.status == Status.GRADUATED) & (earned > 0)]
    usual = _quantile(stated, 0.5) if len(stated) else 0
    if len(stated) >= SMALLEST_GROUP:
        return usual
    curriculum, shown = catalogued(ledger), max(usual, _plateau(ledger, program, activity))
    # A catalogue that does not say what is required may list more electives than anybody takes.
    decided = np.array(["required" in course.given for course in program.courses], dtype=bool)
    required, listed = (
        int(program.course_credits[which].sum()) for which in (curriculum & decided, curriculum)
    )
    return max(shown, required) if shown else listed


def _plateau(ledger: Ledger, program: Program, activity: _Activity) -> int:
    """The credits at which the furthest students gather, if it looks like the end of a degree, else 0."""
    records, earned = ledger.records, ledger.earned_credits
    students = records.students
    # A student who is said to be enrolled, or to have left, shows nothing about where the degree ends.
    open_ = ~students.status_given | (students.status == Status.GRADUATED)
    shortest = 2 * program.years if len(records) >= MANY_STUDENTS and program.years > 1 else SHORTEST_DEGREE
    far = open_ & (records.per_student(ledger.earns) >= shortest)
    if not far.any():
        return 0
    top = max(_quantile(earned[pool], 0.9) for pool in (far, far & activity.gone) if pool.any())
    full = _quantile(earned[far & (earned >= 0.8 * top)], 0.5)
    there = open_ & (earned >= NEARLY_FULL * full)
    rows = there.take(records.attempts.student) & ledger.earns
    by_year = np.bincount(
        program.course_years[ledger.course[rows]], ledger.credits[rows], minlength=program.years + 1
    )
    if not by_year[program.years :].any() or full < _quantile(earned[earned > 0], 0.5) * NEARLY_FULL:
        return 0
    recorded, behind = students.recorded_gpa != NOT_GIVEN, ~there & (earned > 0)
    only_they_have_a_gpa = behind.any() and recorded[there].mean() > 0.9 and recorded[behind].mean() < 0.1
    if only_they_have_a_gpa or activity.stopped[there].mean() >= 0.3:
        return full
    untaken = np.bincount(ledger.course, minlength=len(program.courses)) == 0
    if program.course_credits[catalogued(ledger) & untaken].sum() > (1 - ALL_BUT_FULL) * full:
        return 0
    # Nobody is seen to have stopped there, so only the length of their studies can speak for it.
    whole_last_year = by_year[program.years] >= 0.6 * by_year[1 : program.years].sum() / max(
        program.years - 1, 1
    )
    long_enough = (program.years >= 3 and there.sum() > behind.sum()) or (
        program.years >= 4 and whole_last_year
    )
    return full if long_enough else 0


def _quantile(values: Ints, share: float) -> int:
    """A value that somebody has."""
    return int(np.sort(values)[int(share * (len(values) - 1) + 0.25)])
