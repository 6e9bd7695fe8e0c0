"""Putting together records that number their courses, terms and marks differently."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from core.arrays import Ints
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts, Records, Students


def restated(records: Records, program: Program) -> Records:
    """The same records under this program, which gains the courses, terms and marks that it lacks for them."""
    own = records.program
    attempts = records.attempts

    new_courses = [own.courses[i] for i in _used(attempts.course)]
    new_courses = [course for course in new_courses if course.code not in program.course_index]
    term_names = {term.name for term in program.terms}
    new_terms = [own.terms[i] for i in _used(attempts.term) if own.terms[i].name not in term_names]
    marks = tuple(dict.fromkeys((*program.marks, *(own.marks[i] for i in _used(attempts.mark)))))
    if new_courses or new_terms or marks != program.marks:
        courses = (*program.courses, *new_courses)
        program = replace(program, courses=courses, terms=(*program.terms, *new_terms), marks=marks)

    course = _positions([c.code for c in own.courses], [c.code for c in program.courses])
    term = _positions([t.name for t in own.terms], [t.name for t in program.terms])
    mark = _positions(own.marks, program.marks)
    attempts = replace(
        attempts, course=course[attempts.course], term=term[attempts.term], mark=mark[attempts.mark]
    )
    return replace(records, program=program, attempts=attempts)


def joined(program: Program, parts: Sequence[Records]) -> Records:
    """Parts with no student in common, under this program and in order of ID."""
    alike = []
    for part in parts:
        alike.append(restated(part, program))
        program = alike[-1].program
    first_student = np.cumsum([0, *map(len, alike[:-1])], dtype=np.int32)
    attempts = [
        replace(part.attempts, student=part.attempts.student + first)
        for part, first in zip(alike, first_student, strict=True)
    ]
    students = _joined_students([part.students for part in alike])
    everyone = Records(program, students, Attempts.none().followed_by(*attempts))
    return everyone.take(np.argsort(everyone.students.id, kind="stable"))


def _joined_students(parts: Sequence[Students]) -> Students:
    plain = [field.name for field in fields(Students) if field.name != "scores"]
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in plain}
    scores = {
        name: np.concatenate([part.scores.get(name, np.full(len(part), np.nan)) for part in parts])
        for name in sorted({name for part in parts for name in part.scores})
    }
    return Students(**columns, scores=scores)


def _used(positions: Ints) -> list[int]:
    """Distinct and in order, without NOT_GIVEN."""
    used: list[int] = np.flatnonzero(np.bincount(positions + 1)[1:]).tolist()
    return used


def _positions(names: Sequence[str], among: Sequence[str]) -> Ints:
    """Where each name stands among the others. It ends with the NOT_GIVEN that NOT_GIVEN picks."""
    position = {name: index for index, name in enumerate(among)}
    return np.array([*(position.get(name, NOT_GIVEN) for name in names), NOT_GIVEN], dtype=np.int32)
