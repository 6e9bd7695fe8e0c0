"""What an import changes besides grades: students' details, the curriculum, and printed GPAs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from core.arrays import Bools
from core.intake.choices import some
from core.records.changes import Changes
from core.records.curriculum import statements
from core.records.policy_changes import changed_gpas
from core.records.program import Program
from core.records.records import NOT_GIVEN, TEXT_DETAILS, Records, Status, Students
from core.records.units import from_units
from core.words import count, listed

SHOWN_OF_EACH = 50
_LABELS = {"graduated_on": "graduation date", "recorded_gpa": "recorded GPA", "same_as": "new code"}


@dataclass(frozen=True)
class Alteration:
    of: str  # A student's ID, a course's code, or the program's name.
    what: str
    was: str
    now: str


@dataclass(frozen=True)
class Alterations:
    notes: list[str]
    first: list[Alteration]  # The first few of each kind.
    students: int = 0  # Whose details change.
    courses: int = 0
    gpas: int = 0


def alterations(changes: Changes) -> Alterations:
    before = changes.before
    if before is None:
        return Alterations(notes=[], first=[])
    details = _of_students(before, changes)
    courses = _of_curriculum(before.program, changes.after.program)
    gpas = [Alteration(student, "GPA", was, now) for student, was, now in _gpas(before, changes)]

    notes = []
    if details:
        notes.append(f"Changes the {_tally(details, 'student')}.")
    program = changes.after.program
    known = before.program.course_index
    if new := [
        course.code for course in program.courses if course.code not in known and program.is_own(course)
    ]:
        notes.append(f"Adds {count(len(new), 'course')}: {some(new)}.")
    if courses:
        notes.append(f"Changes the {_tally(courses, 'course')}.")
    if gpas:
        notes.append(f"The GPA of {count(len(gpas), 'student')} changes.")
    kinds = (*details.values(), *courses.values(), gpas)
    return Alterations(
        notes,
        first=[one for kind in kinds for one in islice(kind, SHOWN_OF_EACH)],
        students=_concerned(details),
        courses=_concerned(courses),
        gpas=len(gpas),
    )


def _gpas(before: Records, changes: Changes) -> list[tuple[str, str, str]]:
    """A first GPA is no change, and neither is one that goes along to another program."""
    if not changes.anything or not len(before.attempts):
        return []
    return [(who, was, now) for who, was, now in changed_gpas(before, changes.after) if was and now]


def _concerned(by_kind: dict[str, list[Alteration]]) -> int:
    return len({one.of for own in by_kind.values() for one in own})


def _tally(by_kind: dict[str, list[Alteration]], noun: str) -> str:
    return listed([f"{what} of {count(len(own), noun)}" for what, own in by_kind.items()])


def _of_students(before: Records, changes: Changes) -> dict[str, list[Alteration]]:
    """Of those who were here and stay. A move is told apart."""
    stayed = np.flatnonzero(changes.redescribed & (changes.was_at != NOT_GIVEN))
    was = before.students.take(changes.was_at[stayed])
    now = changes.after.students.take(stayed)
    here: Bools = (was.status != Status.MOVED) & (now.status != Status.MOVED)
    ids = now.id[here].tolist()
    old = dict(_details(was.take(here)))
    found = {}
    for what, values in _details(now.take(here)):
        pairs = zip(ids, old.get(what, [""] * len(ids)), values, strict=True)
        if own := [Alteration(student, what, one, other) for student, one, other in pairs if one != other]:
            found[what] = own
    return found


def _details(students: Students) -> Iterator[tuple[str, list[str]]]:
    for name in TEXT_DETAILS:
        yield _label(name), getattr(students, name).tolist()
    statuses = zip(students.status.tolist(), students.status_given.tolist(), strict=True)
    yield "status", [Status(status).word + ("" if given else " (presumed)") for status, given in statuses]
    gpas = students.recorded_gpa.tolist()
    yield _label("recorded_gpa"), ["" if gpa == NOT_GIVEN else str(from_units(gpa)) for gpa in gpas]
    for name, scores in students.scores.items():
        yield f"{name} score", ["" if np.isnan(score) else f"{score:g}" for score in scores.tolist()]


def _of_curriculum(was: Program, now: Program) -> dict[str, list[Alteration]]:
    """What is stated of courses that were here, where it is not what they had."""
    found: dict[str, list[Alteration]] = {}
    for course in now.courses:
        if course.code not in was.course_index:
            continue
        old = was.courses[was.course_index[course.code]]
        stated = statements(old)
        for name, value in statements(course).items():
            if value != stated[name]:
                earlier = _text(getattr(old, name))
                if earlier and stated[name] is None:
                    earlier += " (presumed)"
                what = "requirement" if name == "required" else _label(name)
                found.setdefault(what, []).append(Alteration(course.code, what, earlier, _text(value)))
    return found


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)
