"""Taking an import back, without losing anything that people have edited since."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from core.arrays import Ints
from core.intake.people import make_room, overwrite
from core.records.curriculum import statements, with_settings
from core.records.inference import settle
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, Students


@dataclass(frozen=True)
class Trace:
    """What an import left behind in one program."""

    before: Program | None
    after: Program
    earlier: Records  # The students whom it changed, as they were.
    status_after: dict[str, int]  # The stated status of everyone whom it changed or added.


def stated_statuses(students: Students) -> Ints:
    return np.where(students.status_given, students.status, NOT_GIVEN)


def revert(current: Records, trace: Trace, worked_with: set[str]) -> Records | None:
    """None where the program came with the import and nothing of it has to stay.

    A new student who has since had a note, a plan or a corrected status stays, without grades.
    """
    ids, stated = current.students.id.tolist(), stated_statuses(current.students)
    corrected = np.array(
        [trace.status_after.get(i, s) != s for i, s in zip(ids, stated.tolist(), strict=True)], dtype=bool
    )
    touched = np.array([student in trace.status_after for student in ids], dtype=bool)
    students, _, restored = make_room(current.students, trace.earlier.students.id.tolist())
    students = overwrite(students, restored, trace.earlier.students)
    students.status[corrected] = current.students.status[corrected]
    students.status_given[corrected] = current.students.status_given[corrected]
    stays = ~touched | corrected | np.array([student in worked_with for student in ids], dtype=bool)
    stays[restored] = True

    parts = (
        current.attempts.take(~touched[current.attempts.student]),
        replace(trace.earlier.attempts, student=restored[trace.earlier.attempts.student]),
    )
    attempts = Attempts(
        *(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Attempts))
    )
    attempts = attempts.take(np.argsort(attempts.student, kind="stable"))
    program = _reverted_program(current.program, trace)
    untouched = replace(program, confirmed=False) == Program(program.name, trace.after.policy)
    if trace.before is None and not stays.any() and untouched:
        return None
    return settle(Records(program, students, attempts).take(stays))


def _edits(now: Course | Program, then: Course | Program) -> dict[str, Any]:
    earlier = statements(then)
    return {name: value for name, value in statements(now).items() if value != earlier[name]}


def _reverted_program(now: Program, trace: Trace) -> Program:
    before, after = trace.before or Program(now.name, trace.after.policy), trace.after
    wanted = {course.same_as for course in now.courses if course not in after.courses}
    courses = []
    for index, course in enumerate(now.courses):
        edits = _edits(course, after.courses[index]) if index < len(after.courses) else statements(course)
        if index < len(before.courses):
            courses.append(with_settings(before.courses[index], edits))
        elif edits or course.code in wanted:
            courses.append(course)
    policy = before.policy if now.policy == after.policy else now.policy
    return replace(with_settings(before, _edits(now, after)), courses=tuple(courses), policy=policy)
