"""What the records show of where a degree ends. docs/facts.md gives these rules in words."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.records.attendance import Attendance, last_times
from core.records.curriculum import LISTED
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.program import years_between
from core.records.records import NOT_GIVEN, Records, Status
from core.records.requirements import least_credits
from core.records.timeline import entry_times
from core.records.units import to_units

TOP = 0.9  # The quantile of credits that stands for the most in a group, so that no freak record does.
NEAR_THE_TOP = 0.8  # Of that most. Those with as much are the group's furthest students.
MOST = 2 / 3  # Of a cohort's furthest students. When so many have stopped, it has ended.
NEARLY_FULL = 0.9  # Of a degree's credits. Graduates differ by a waiver or an elective or two.
FEWEST_FINISHERS = 3  # One or two who stopped at the same point may simply have left.
SHORTEST_SEEN = 2  # Years. Cohorts that all end sooner are more likely a file of first-year grades.
SHORTEST_DEGREE = 3  # Years: of a first degree. Where little else speaks for an end, its length must.
USUAL_DEGREE = 4
WHOLE_YEAR = 0.6  # Of an earlier year's credits: more than one term of two.
DESCRIBES = 0.5  # Of the attempts. A catalogue that misses more is a few remarks, not a curriculum.
COMPLETE = 0.9  # Of the attempts. A catalogue whose required courses hold so many leaves no electives.


@dataclass(frozen=True)
class Degree:
    """The credits that graduating takes, in units, by each source. A source that does not say gives 0."""

    stated: int
    catalogue: int  # Of a catalogue that lays down the whole degree.
    seen: int  # The median finisher's.
    finishers: Bools  # The furthest students of the cohorts that have ended.

    @property
    def credits(self) -> int:
        return self.stated or self.seen or self.catalogue


def degree_of(ledger: Ledger, attending: Attendance) -> Degree:
    """No status goes into it, so that no student's status can change another's."""
    program = ledger.records.program
    finishers = _finishers_by_calendar(ledger, attending)
    if not finishers.any():
        finishers = _finishers_by_length(ledger, undated=attending.undated)
    seen = median(ledger.earned_credits[finishers])

    required = catalogued(ledger)
    decided = np.array(["required" in course.given for course in program.courses], dtype=bool)
    if seen:
        seen = max(seen, least_credits(ledger, required & decided))
    is_whole = _share_of_attempts(ledger, required) >= COMPLETE and not _lists_electives(ledger)
    return Degree(
        stated=to_units(program.credits_to_graduate) if "credits_to_graduate" in program.given else 0,
        catalogue=least_credits(ledger, required) if is_whole else 0,
        seen=seen,
        finishers=finishers,
    )


def stated_graduates(ledger: Ledger) -> Bools:
    """The furthest of them, if they are enough to show what the degree takes. Otherwise nobody.

    The others brought credits from elsewhere, which may not be on record.
    """
    students = ledger.records.students
    stated: Bools = students.status_given & (students.status == Status.GRADUATED)
    stated &= ledger.earned_credits > 0
    return (
        furthest(ledger.earned_credits, stated) if stated.sum() >= SMALLEST_GROUP else np.zeros_like(stated)
    )


def catalogued(ledger: Ledger) -> Bools:
    """Per course: a catalogue requires it, or lists it without saying."""
    courses = ledger.records.program.courses
    named = np.array([bool({LISTED, "required"} & course.given) for course in courses], dtype=bool)
    # Confirming the courses so far does not say that there are no more.
    only_confirmed = ledger.records.program.confirmed and not any(LISTED in c.given for c in courses)
    if only_confirmed or _share_of_attempts(ledger, named) < DESCRIBES:
        return np.zeros(len(courses), dtype=bool)
    required = [
        bool(c.choice) or (c.required if "required" in c.given else LISTED in c.given) for c in courses
    ]
    present = [not course.same_as for course in courses]
    both: Bools = np.array(required, dtype=bool) & np.array(present, dtype=bool)
    return both


def years_studied(records: Records) -> Ints:
    """Per student: the year of study in which their last term fell, or 0 with no calendar."""
    return np.nan_to_num(years_between(entry_times(records), last_times(records))).astype(np.int64)


def furthest(earned: Ints, among: Bools) -> Bools:
    """Those of a group whose credits are near its top."""
    among = among & (earned > 0)
    if not among.any():
        return among
    top = np.quantile(earned[among], TOP, method="higher")
    near: Bools = earned >= NEAR_THE_TOP * top
    return among & near


def median(values: Ints) -> int:
    """A value that somebody has, or 0 of none."""
    return int(np.quantile(values, 0.5, method="lower")) if len(values) else 0


def _finishers_by_calendar(ledger: Ledger, attending: Attendance) -> Bools:
    records = ledger.records
    earned = ledger.earned_credits
    nobody = np.zeros(len(records), dtype=bool)
    dated = ~attending.undated
    cohorts = np.floor(entry_times(records))
    ended = nobody.copy()
    for cohort in np.unique(cohorts[dated]):
        members = dated & (cohorts == cohort)
        ahead = furthest(earned, members)
        if ahead.any() and attending.stopped[ahead].mean() >= MOST:
            ended |= members
    finishers = furthest(earned, ended & attending.stopped)
    are_few = finishers.sum() < SMALLEST_GROUP
    # Most students pass through a program such as general studies, and those who stop in it have not finished.
    passed_through = np.count_nonzero(records.students.status == Status.MOVED) > finishers.sum()
    shortest = SHORTEST_DEGREE if are_few or passed_through else SHORTEST_SEEN
    if finishers.sum() < FEWEST_FINISHERS or median(years_studied(records)[finishers]) < shortest:
        return nobody

    # It is no end if more students have gone on past it. A mere handful is outweighed by those who reach it.
    end = median(earned[finishers])
    beyond = end * NEARLY_FULL if are_few else end / NEARLY_FULL
    going_on = attending.current & (earned >= beyond)
    return nobody if going_on.sum() > finishers.sum() else finishers


def _finishers_by_length(ledger: Ledger, undated: Bools) -> Bools:
    """With no calendar nobody is seen to stop, so the furthest must have a whole degree's worth of years."""
    records = ledger.records
    ahead = furthest(ledger.earned_credits, undated)
    behind = undated & ~ahead & (ledger.earned_credits > 0)
    nobody = np.zeros(len(records), dtype=bool)
    if ahead.sum() < FEWEST_FINISHERS:
        return nobody
    has_final_gpa = records.students.recorded_gpa != NOT_GIVEN
    if behind.any() and has_final_gpa[ahead].all() and not has_final_gpa[behind].any():
        return ahead

    rows = ahead[records.attempts.student] & ledger.earns
    last_year = min(records.program.years, USUAL_DEGREE)
    by_year = np.bincount(ledger.course_year[rows], ledger.earnings[rows], minlength=last_year + 1)
    if last_year < SHORTEST_DEGREE or by_year[last_year:].sum() < WHOLE_YEAR * by_year[1:last_year].mean():
        return nobody
    # Three years may as well be the first three of four, unless most of the file ends there.
    return ahead if last_year == USUAL_DEGREE or ahead.sum() > behind.sum() else nobody


def _lists_electives(ledger: Ledger) -> bool:
    courses = ledger.records.program.courses
    return any({LISTED, "required"} <= c.given and not (c.required or c.same_as or c.choice) for c in courses)


def _share_of_attempts(ledger: Ledger, courses: Bools) -> float:
    """Of those made at this program's own courses. With none yet, nothing speaks against the catalogue."""
    own = ledger.course[~ledger.records.carried & ~ledger.records.is_term_result]
    return float(courses[own].mean()) if len(own) else 1.0
