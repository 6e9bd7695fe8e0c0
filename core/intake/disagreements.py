"""Where an upload disagrees with what is stated or confirmed, in sentences for its preview."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from core.arrays import Bools
from core.intake.courses import overruled
from core.intake.table import TextTable
from core.records.attendance import attendance, last_times
from core.records.changes import Changes
from core.records.curriculum import statements
from core.records.degree import NEARLY_FULL, degree_of
from core.records.inference import REQUIRED_SHARE
from core.records.ledger import Ledger
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Records, Status
from core.records.units import from_units, to_units
from core.words import count, listed

NAMED = 5  # Examples in one sentence.

_LABELS = {
    "year": "year",
    "credits": "credits",
    "required": "required",
    "min_grade": "grade needed",
    "core": "core",
    "same_as": "renamed to",
    "track": "track",
    "from_cohort": "first cohort",
    "to_cohort": "last cohort",
    "prerequisites": "prerequisites",
    "offered": "seasons",
    "choice": "group",
    "choose": "number to choose",
    "years": "years",
    "credits_to_graduate": "credits to graduate",
    "max_load": "most credits in a term",
}


def disagreements(changes: Changes) -> list[str]:
    if changes.before is None:
        return []
    before = changes.before
    after = changes.after
    return [
        *_restated(before.program, after.program),
        *_new_courses(before.program, after.program),
        *_electives_that_all_take(before, after),
        *_credits_of_courses(before, after),
        *_credits_to_graduate(before, after),
        *_statuses(changes, before),
    ]


def overruled_notes(program: Program, grades: TextTable) -> list[str]:
    """What the columns of a file of grades say of its courses in vain. `program` holds those courses."""
    found = []
    for code, values in sorted(overruled(program, grades).items()):
        stated = statements(program.courses[program.course_index[code]])
        for name, value in sorted(values.items()):
            found.append(f"{code} ({_LABELS[name]}: {_text(value)} here, {_text(stated[name])} stated)")
    if not found:
        return []
    return [f"This file disagrees about {_some(found)}. What was stated stays; a catalogue can change it."]


def _restated(was: Program, now: Program) -> list[str]:
    found = _replaced_statements(was, now)
    for course in was.courses:
        if course.code in now.course_index:
            replaced = _replaced_statements(course, now.courses[now.course_index[course.code]])
            found += [f"{course.code} {text}" for text in replaced]
    return [f"This file replaces what was stated: {_some(found)}."] if found else []


def _replaced_statements(was: Course | Program, now: Course | Program) -> list[str]:
    new = statements(now)
    return [
        f"{_LABELS[name]} from {_text(value)} to {_text(new[name])}"
        for name, value in statements(was).items()
        if name in _LABELS and value is not None and value != new[name]
    ]


def _new_courses(was: Program, now: Program) -> list[str]:
    if not was.confirmed:
        return []
    new = [
        course.code for course in now.courses if course.code not in was.course_index and now.is_own(course)
    ]
    if not new:
        return []
    return [
        f"New to the confirmed curriculum: {_some(new)}. None is required unless a catalogue or you say so."
    ]


def _electives_that_all_take(before: Records, after: Records) -> list[str]:
    found = sorted(_popular_electives(after) - _popular_electives(before))
    if not found:
        return []
    return [
        f"Most graduates have now taken {_some(found)}. The stated curriculum does not require that, and stays."
    ]


def _popular_electives(records: Records) -> set[str]:
    ledger = Ledger(records)
    graduated = (records.students.status == Status.GRADUATED) & (ledger.earned_credits > 0)
    courses = records.program.courses
    rows = graduated[records.attempts.student] & ~ledger.retake & ~records.carried
    taken = np.bincount(ledger.course[rows], minlength=len(courses))
    popular = (
        courses[position] for position in np.flatnonzero(taken >= max(REQUIRED_SHARE * graduated.sum(), 1))
    )
    return {course.code for course in popular if "required" in course.given and not course.required}


def _credits_of_courses(before: Records, after: Records) -> list[str]:
    known = _unlike_credits(before)
    found = [
        f"{code} ({_text(here)} here, {_text(stated)} stated)"
        for code, here, stated in sorted(_unlike_credits(after) - known)
    ]
    if not found:
        return []
    return [
        f"Other credits than stated: {_some(found)}. Each grade keeps its own, and the course the stated."
    ]


def _unlike_credits(records: Records) -> set[tuple[str, Decimal, Decimal]]:
    """Each course whose credits are stated, with other credits that an attempt at it has, and the stated."""
    program = records.program
    attempts = records.attempts
    is_stated = np.array(["credits" in course.given for course in program.courses], dtype=bool)
    differs = (attempts.credits != NOT_GIVEN) & (attempts.credits != program.course_credits[attempts.course])
    rows = differs & is_stated[attempts.course] & ~records.carried
    pairs = set(zip(attempts.course[rows].tolist(), attempts.credits[rows].tolist(), strict=True))
    return {(program.courses[c].code, from_units(units), program.courses[c].credits) for c, units in pairs}


def _credits_to_graduate(before: Records, after: Records) -> list[str]:
    seen = _unlike_the_degree(after)
    if not seen or _unlike_the_degree(before):
        return []
    stated = count(after.program.credits_to_graduate, "credit")
    return [
        f"Students who appear to have finished have about {_text(from_units(seen))}, not the stated {stated}."
    ]


def _unlike_the_degree(records: Records) -> int:
    """The credits, in units, at which cohorts end, if that is far from what was stated. Otherwise 0."""
    if "credits_to_graduate" not in records.program.given:
        return 0
    stated = to_units(records.program.credits_to_graduate)
    seen = degree_of(Ledger(records), attendance(records)).seen
    return 0 if NEARLY_FULL * stated <= seen <= stated / NEARLY_FULL else seen


def _statuses(changes: Changes, before: Records) -> list[str]:
    known = np.flatnonzero(changes.was_at != NOT_GIVEN)
    was_at = changes.was_at[known]
    after = changes.after
    was = before.students.status[was_at]
    now = after.students.status[known]
    stated = before.students.status_given[was_at] & (was != Status.MOVED) & (now != Status.MOVED)
    has_later_courses = last_times(after)[known] > last_times(before)[was_at]

    def named(among: Bools) -> str:
        return _some(after.students.id[known[among]].tolist())

    notes = []
    replaced = stated & (was != now)
    if replaced.any():
        notes.append(f"This file replaces the stated status of {named(replaced)}.")
    for status in (Status.GRADUATED, Status.LEFT):
        back = stated & (was == status) & (now == status) & has_later_courses
        if back.any():
            notes.append(
                f"Stated to have {status.word}, yet with later courses here: {named(back)}. That status stays."
            )
    return notes


def _some(items: Sequence[str]) -> str:
    if len(items) > NAMED:
        items = [*items[:NAMED], f"{len(items) - NAMED:,} more"]
    return listed(items)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return "none" if value is None else str(value)
