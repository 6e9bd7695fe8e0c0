"""Which courses each student must complete, by what the curriculum states."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.records.catalogue import holds_for, scopes_of
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import Records
from core.records.timeline import entry_times


@dataclass(frozen=True)
class Required:
    courses: Ints
    holds: Bools  # Students by `courses`: whether that student must complete it.


def stated_requirements(ledger: Ledger, avoid: Collection[int] = ()) -> Required:
    """Those of each student's track and cohort, and enough of each group to choose from.

    Of a group it takes the courses that are passed or under way, then the earliest, and last those to `avoid`.
    """
    program = ledger.records.program
    groups = choice_groups(program)
    alone = program.required_courses.tolist()
    courses = np.array(alone + [course for group in groups for course in group], dtype=np.int64)
    holds = in_scope(ledger.records, courses)
    start = len(alone)
    for group in groups:
        columns = slice(start, start + len(group))
        holds[:, columns] = _chosen(ledger, courses[columns], holds[:, columns], avoid)
        start += len(group)
    return Required(courses, holds)


def choice_groups(program: Program) -> list[list[int]]:
    """The courses of each, the earliest first."""
    groups: dict[str, list[int]] = {}
    for position, course in enumerate(program.courses):
        if course.choice and not course.same_as:
            groups.setdefault(course.choice.casefold(), []).append(position)
    order = [(course.year, course.code) for course in program.courses]
    return [sorted(group, key=order.__getitem__) for group in groups.values()]


def in_scope(records: Records, courses: Ints) -> Bools:
    """Students by these courses: whether the course holds for the student's track and cohort."""
    program = records.program
    table = np.ones((len(records), len(courses)), dtype=bool)
    limited = [column for column, course in enumerate(courses) if program.courses[course].is_conditional]
    if not limited:
        return table
    students = records.students
    entered = np.nan_to_num(entry_times(records), nan=np.inf)
    kinds: dict[tuple[str, str, float], int] = {}
    kind = [
        kinds.setdefault(each, len(kinds))
        for each in zip(students.track, students.cohort, entered, strict=True)
    ]
    for column in limited:
        scopes = scopes_of(program.courses[courses[column]])
        holds = [any(holds_for(scope, *each) for scope in scopes) for each in kinds]
        table[:, column] = np.array(holds, dtype=bool)[kind]
    return table


def least_credits(ledger: Ledger, required: Bools) -> int:
    """In units: what these required courses and the choices come to, for the track and cohort with the least."""
    program = ledger.records.program
    if not (len(ledger.records) and any(course.is_conditional for course in program.courses)):
        return int(program.course_credits[required].sum())
    alone = np.flatnonzero(required & [not course.choice for course in program.courses])
    credits = in_scope(ledger.records, alone) @ program.course_credits[alone].astype(np.int64)
    for group in choice_groups(program):
        smallest_first = np.array(sorted(group, key=lambda course: program.course_credits[course]))
        open_to = in_scope(ledger.records, smallest_first)
        credits += (open_to & (open_to.cumsum(axis=1) <= _needed(program, group))) @ program.course_credits[
            smallest_first
        ]
    # A student whose track nobody has given lacks every track's courses, and shows nothing of the degree.
    on_a_track = ledger.records.students.track != ""
    return int(credits[on_a_track].min() if on_a_track.any() else credits.min())


def _needed(program: Program, group: Iterable[int]) -> int:
    return max(program.courses[course].choose or 1 for course in group)


def _chosen(ledger: Ledger, group: Ints, open_to: Bools, avoid: Collection[int]) -> Bools:
    """Students by the courses of one group."""
    begun = has_attempt(ledger, group, completes(ledger) | ledger.in_progress)
    avoided = np.broadcast_to(np.isin(group, list(avoid)), begun.shape)
    order = np.lexsort((avoided, ~begun, ~open_to), axis=1)
    place = order.argsort(axis=1)
    return open_to & (place < _needed(ledger.records.program, group.tolist()))


def by_averages(ledger: Ledger) -> Bools:
    """Per student: their record holds term results, so nobody can say which courses they have passed."""
    records = ledger.records
    program = records.program
    if program.term_result_course == 0 and program.first_stand_in == 1:
        return np.ones(len(records), dtype=bool)
    return records.per_student(records.is_term_result & (ledger.graded | ledger.passed)) > 0


def completes(ledger: Ledger) -> Bools:
    """Per attempt: a pass that stands, at the course's `min_grade` or better."""
    good_enough = ~ledger.graded | (ledger.merit >= ledger.records.program.floor_merits[ledger.course])
    return ledger.passed & ~ledger.replaced & good_enough & ledger.main


def has_attempt(ledger: Ledger, courses: Ints, among: Bools) -> Bools:
    """Students by these courses: whether the student has one of these attempts there."""
    # Attempts at any other course land in a spare last column.
    spare = len(courses)
    column = np.full(len(ledger.records.program.courses), spare)
    column[courses] = np.arange(len(courses))
    table = np.zeros((len(ledger.records), spare + 1), dtype=bool)
    table[ledger.records.attempts.student[among], column[ledger.course[among]]] = True
    return table[:, :spare]
