"""Stating things about a program and its courses, by file or by hand. None takes a statement back."""

import math
from dataclasses import replace
from decimal import Decimal
from typing import Any, TypeVar

from core.errors import GradepathError
from core.records.catalogue import SCOPE_FIELDS, circle_problem, course_problem
from core.records.policy import MOST_POINTS, Meaning, clean_mark
from core.records.program import MOST_YEARS, Course, Program

T = TypeVar("T", Course, Program)

COURSE_FIELDS = (
    "title",
    "year",
    "credits",
    "required",
    "min_grade",
    "core",
    "repeatable",
    "same_as",
    *SCOPE_FIELDS,
    "prerequisites",
    "offered",
    "choice",
    "choose",
)
SETTINGS = (
    "years",
    "credits_to_graduate",
    "max_load",
    "confirmed",
    "only_stated_graduates",
    "leave_out_repeaters",
)
LISTED = "listed"  # Among what is given about a course, if a catalogue has named it.
_INFERRED = frozenset({"year", "credits", "required", "years", "credits_to_graduate"})
# An old code often ends with a cohort, and that is just where the new one begins.
_NOT_INHERITED = ("same_as", "from_cohort", "to_cohort")
_EMPTY_UNLESS_SAID = ("title", "required", "repeatable")


def typed_credits(number: float) -> Decimal:
    """Credits as somebody typed them, with no float's error."""
    if not math.isfinite(number):
        raise GradepathError("Credits must be a number.")
    return Decimal(f"{number:.4f}").normalize() + 0  # Adding turns 1.2E+2 back into 120.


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
    before = {course.code: course for course in program.courses}
    courses = dict(before)
    for code, values in edits.items():
        courses[code] = with_settings(before.get(code) or new_course(program, code), values)
    renamed = [c for c in edits if courses[c].same_as != (before[c].same_as if c in before else None)]
    for code in renamed:
        old = courses[code]
        if old.same_as and (heir := _last_of_chain(courses, old)):
            courses[heir.code] = _inheriting(heir, old, just_said=edits.get(heir.code, {}))
    return replace(program, courses=tuple(courses.values()))


def new_course(program: Program, code: str) -> Course:
    """Once the required courses are confirmed, a newcomer is not one of them until somebody says so."""
    return Course(code, given=frozenset({"required"}) if program.confirmed else frozenset())


def _inheriting(heir: Course, old: Course, just_said: dict[str, Any]) -> Course:
    """A renamed course's new code takes over whatever was stated of the old one and not of itself."""
    own = statements(heir)
    inherited = {}
    for name, value in statements(old).items():
        is_missing = own[name] is None or (name in _EMPTY_UNLESS_SAID and not own[name])
        if is_missing and value is not None and name not in _NOT_INHERITED and name not in just_said:
            inherited[name] = value
    heir = with_settings(heir, inherited)
    return replace(heir, given=heir.given | (old.given & {LISTED}))


def _last_of_chain(courses: dict[str, Course], course: Course) -> Course | None:
    """Where its renamings end. None if they lead in a circle, or to no course."""
    passed = set()
    while course.same_as:
        passed.add(course.code)
        if course.same_as in passed or course.same_as not in courses:
            return None
        course = courses[course.same_as]
    return course


def check_curriculum(program: Program) -> Program:
    """Gives the program with each chain of renamings led to its end."""
    if not 1 <= program.years <= MOST_YEARS:
        raise GradepathError(f"A program lasts from 1 to {MOST_YEARS} years.")
    if "credits_to_graduate" in program.given and not 0 < program.credits_to_graduate <= 10 * MOST_POINTS:
        raise GradepathError(f"The credits to graduate must be above 0 and at most {10 * MOST_POINTS:,}.")
    if program.max_load is not None and not 0 < program.max_load <= MOST_POINTS:
        raise GradepathError(f"The most credits in a term must be above 0 and at most {MOST_POINTS:,}.")
    for course in program.courses:
        if problem := _problem(program, course) or course_problem(course):
            raise GradepathError(f"{course.code}: {problem}.")
    by_code = {course.code: course for course in program.courses}
    program = replace(program, courses=tuple(_with_present_code(by_code, c) for c in program.courses))
    if problem := circle_problem(program):
        raise GradepathError(problem)
    return program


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


def _with_present_code(courses: dict[str, Course], course: Course) -> Course:
    present = _last_of_chain(courses, course)
    if present is None:
        raise GradepathError(f"{course.code} is renamed to itself. Leave the present code's “same as” empty.")
    return replace(course, same_as=present.code) if course.same_as else course
