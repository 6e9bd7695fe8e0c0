"""Taking an import back, without losing anything that people have edited since."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Ints
from core.records.confirming import presumed_graduates, with_status
from core.records.curriculum import LISTED, T, statements, with_settings
from core.records.inference import settle
from core.records.joining import joined
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Records, Status, Students


@dataclass(frozen=True)
class Trace:
    """What an import left behind in one program."""

    before: Program | None
    after: Program
    earlier: Records  # The students whom it changed, as they were.
    status_after: dict[str, int]  # The stated status of everyone whom it changed or added.

    @property
    def had_records(self) -> list[str]:
        """The IDs of those whom it changed, and who were not known to have moved on."""
        students = self.earlier.students
        ids: list[str] = students.id[students.status != Status.MOVED].tolist()
        return ids


def stated_statuses(students: Students) -> Ints:
    return np.where(students.status_given, students.status, NOT_GIVEN)


def revert(current: Records, trace: Trace, worked_with: set[str], elsewhere: set[str]) -> Records:
    """A new student who has since had a note, a plan or a corrected status stays, without grades.

    `elsewhere` are those whom the same import took from another program, and who now go back there.
    """
    if current.program.confirmed:
        current = _without_what_was_only_confirmed(current, trace)
    corrected = _corrected_statuses(current.students, trace)
    touched = _among(current.students, set(trace.status_after))
    new = touched & ~_among(current.students, set(trace.earlier.students.id))
    staying = current.take(new & _among(current.students, worked_with | set(corrected)))
    staying = replace(staying, attempts=staying.attempts.take(np.zeros(0, dtype=int)))

    program = _reverted_program(current.program, trace)
    records = joined(program, [current.take(~touched), trace.earlier, staying])
    for student in np.flatnonzero(_among(records.students, set(corrected))):
        status = corrected[records.students.id[student]]
        records.students.status_given[student] = status != NOT_GIVEN
        if status != NOT_GIVEN:
            records.students.status[student] = status

    returning = _among(records.students, elsewhere & set(staying.students.id))
    records.students.status[returning] = Status.MOVED
    records.students.status_given[returning] = True
    records.students.said_at_of("program")[returning] = np.nan
    return settle(records)


def leaves_nothing(reverted: Records, trace: Trace) -> bool:
    """The program came with the import, and has neither students nor edits that must stay."""
    program = reverted.program
    edited = program.courses or program.given or program.policy != trace.after.policy
    return trace.before is None and not len(reverted) and not edited


def _without_what_was_only_confirmed(current: Records, trace: Trace) -> Records:
    """Accepting what was presumed from an import is no edit, and goes with it. A correction stays.

    Where the program had grades before, its own facts and its earlier courses stay confirmed.
    """
    now = current.program
    after = trace.after
    imported = {course.code: course for course in after.courses}
    unstated = {student for student, status in trace.status_after.items() if status == NOT_GIVEN}
    is_graduate = stated_statuses(current.students) == Status.GRADUATED
    marked_graduated = _among(current.students, unstated) & is_graduate

    # What is presumed once nothing is confirmed but what the import found so.
    as_imported = tuple(imported.get(course.code, course) for course in now.courses)
    unconfirmed = replace(current, program=replace(now, courses=as_imported, confirmed=after.confirmed))
    presumed = settle(with_status(unconfirmed, marked_graduated, None))

    earlier = trace.before if trace.before is not None and trace.before.marks else None
    courses = []
    for course, presumption in zip(now.courses, presumed.program.courses, strict=True):
        is_earlier = earlier is not None and course.code in earlier.course_index
        if course.code in imported and not is_earlier:
            courses.append(_as_presumed(course, then=imported[course.code], presumed=presumption))
        else:
            courses.append(course)
    program = replace(now, courses=tuple(courses))
    if earlier is None:
        program = replace(_as_presumed(program, then=after, presumed=after), confirmed=after.confirmed)

    only_confirmed = marked_graduated & presumed_graduates(presumed)
    return with_status(replace(current, program=program), only_confirmed, None)


def _as_presumed(now: T, *, then: T, presumed: T) -> T:
    """Withdraws what has been stated since `then` and only repeats a presumption."""
    repeated = [
        name
        for name in now.given - then.given - {LISTED}
        if getattr(now, name) in (getattr(then, name), getattr(presumed, name))
    ]
    return with_settings(now, dict.fromkeys(repeated))


def _among(students: Students, ids: set[str]) -> Bools:
    return np.array([student in ids for student in students.id.tolist()], dtype=bool)


def _corrected_statuses(students: Students, trace: Trace) -> dict[str, int]:
    """By ID, the stated statuses that are no longer as the import left them."""
    stated = zip(students.id.tolist(), stated_statuses(students).tolist(), strict=True)
    return {
        student: status for student, status in stated if trace.status_after.get(student, status) != status
    }


def _edits(now: Course | Program, then: Course | Program) -> dict[str, Any]:
    earlier = statements(then)
    return {name: value for name, value in statements(now).items() if value != earlier[name]}


def _reverted_program(now: Program, trace: Trace) -> Program:
    after = trace.after
    before = trace.before or Program(now.name, after.policy)
    policy = before.policy if now.policy == after.policy else now.policy
    courses = _reverted_courses(now, before, after)
    return replace(with_settings(before, _edits(now, after)), name=now.name, courses=courses, policy=policy)


def _reverted_courses(now: Program, before: Program, after: Program) -> tuple[Course, ...]:
    """The earlier courses with the edits made since, then the others that an edit made or needs."""
    imported = {course.code: course for course in after.courses}
    edits = {
        course.code: _edits(course, imported[course.code]) if course.code in imported else statements(course)
        for course in now.courses
    }
    renamed_to = {course.same_as for course in now.courses if edits[course.code]}
    earlier = [with_settings(course, edits.get(course.code, {})) for course in before.courses]
    later = [course for course in now.courses if course.code not in before.course_index]
    return (*earlier, *(course for course in later if edits[course.code] or course.code in renamed_to))
