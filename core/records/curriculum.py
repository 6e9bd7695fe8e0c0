"""Stating things about a program and its courses, by file or by hand. None takes a statement back."""

from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeVar

from core.errors import GradepathError
from core.records.policy import MOST_POINTS, Meaning, clean_mark
from core.records.program import MOST_YEARS, Course, Program

T = TypeVar("T", Course, Program)

COURSE_FIELDS = ("title", "year", "credits", "required", "min_grade", "core", "repeatable", "same_as")
SETTINGS = ("years", "credits_to_graduate", "confirmed", "leave_out_repeaters")
LISTED = "listed"  # Among what is given about a course, if a catalogue has named it.
_INFERRED = frozenset({"year", "credits", "required", "years", "credits_to_graduate"})


def statements(thing: Course | Program) -> dict[str, Any]:
    """What was said about it, with None for what is worked out."""
    names = COURSE_FIELDS if isinstance(thing, Course) else SETTINGS
    return {name: None if name in _INFERRED - thing.given else getattr(thing, name) for name in names}


def with_settings(thing: T, values: dict[str, Any]) -> T:
    if unknown := values.keys() - statements(thing).keys():
        raise GradepathError(f"{', '.join(sorted(unknown))} cannot be set.")
    withdrawn = {name for name in _INFERRED & values.keys() if values[name] is None}
    given = (thing.given | (_INFERRED & values.keys())) - withdrawn
    return replace(thing, given=given, **{name: values[name] for name in values.keys() - withdrawn})


def with_course_edits(program: Program, edits: dict[str, dict[str, Any]]) -> Program:
    """`edits` are by code. A code that the program lacks becomes a new course."""
    new = (Course(code) for code in edits if code not in program.course_index)
    courses = (with_settings(c, edits[c.code]) if c.code in edits else c for c in (*program.courses, *new))
    return replace(program, courses=tuple(courses))


def check_curriculum(program: Program) -> Program:
    """Gives the program with each chain of renamings led to its end."""
    if not 1 <= program.years <= MOST_YEARS:
        raise GradepathError(f"A program lasts from 1 to {MOST_YEARS} years.")
    if "credits_to_graduate" in program.given and not 0 < program.credits_to_graduate <= 10 * MOST_POINTS:
        raise GradepathError(f"The credits to graduate must be above 0 and at most {10 * MOST_POINTS:,}.")
    for course in program.courses:
        if problem := _problem(program, course):
            raise GradepathError(f"{course.code}: {problem}.")
    courses = (replace(c, same_as=_present_code(program, c)) if c.same_as else c for c in program.courses)
    return replace(program, courses=tuple(courses))


def _problem(program: Program, course: Course) -> str | None:
    if not 1 <= course.year <= MOST_YEARS:
        return f"its year must be from 1 to {MOST_YEARS}"
    if not (Decimal(course.credits).is_finite() and 0 <= course.credits <= MOST_POINTS):
        return f"its credits must be from 0 to {MOST_POINTS}"
    if course.min_grade and program.policy.read((clean_mark(course.min_grade),))[0][0] != Meaning.GRADED:
        return f"its minimum grade, {course.min_grade}, is not a grade on the {program.policy.name} scale"
    if course.same_as and course.same_as not in program.course_index:
        return f"it cannot be the same as {course.same_as}, which is not a course of {program.name}"
    return None


def _present_code(program: Program, course: Course) -> str:
    passed = {course.code}
    while course.same_as:
        course = program.courses[program.course_index[course.same_as]]
        if course.code in passed:
            raise GradepathError(
                f"{course.code} is renamed to itself. Leave the present code's “same as” empty."
            )
        passed.add(course.code)
    return course.code
