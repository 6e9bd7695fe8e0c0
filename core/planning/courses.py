"""The courses that one student's plan names: the curriculum's where it is stated, else those of their track."""

from dataclasses import dataclass

import numpy as np

from core.planning.customs import Customs, Pathway
from core.records.catalogue import prerequisites_of
from core.records.curriculum import LISTED
from core.records.ledger import StudentLedger
from core.records.program import Course, Program
from core.records.requirements import Required, completes, in_scope, stated_requirements


@dataclass(frozen=True)
class Waiver:
    """An advisor's word that one student need not take a course."""

    course: str
    instead: str | None = None  # The course that they take in its place.


def is_stated(course: Course) -> bool:
    return LISTED in course.given or "required" in course.given or course.is_conditional


def has_catalogue(program: Program) -> bool:
    return any(LISTED in course.given for course in program.courses)


def learned_pathway(ledger: StudentLedger, customs: Customs) -> Pathway | None:
    """None where the curriculum is stated, by a catalogue or course by course, or where too little is on record."""
    program = ledger.records.program
    real = [course for course in program.courses if not (course.foreign or course.same_as)]
    if has_catalogue(program) or (all(map(is_stated, real)) and len(customs.tracks) < 2):
        return None
    return customs.pathway_of(ledger)


def required_of(ledger: StudentLedger, customs: Customs, waivers: tuple[Waiver, ...] = ()) -> Required:
    program = ledger.records.program
    closed = closed_courses(ledger, customs, waivers)
    stated = stated_requirements(ledger, avoid=closed_courses(ledger, customs))
    courses = set(stated.courses[stated.holds[0]].tolist())
    if pathway := learned_pathway(ledger, customs):
        # Confirming states one list for the whole program, which cannot speak for each track and intake.
        learned = customs.usual_anywhere if program.confirmed else frozenset()
        spoken_for = {
            position
            for position, course in enumerate(program.courses)
            if course.is_conditional or (is_stated(course) and course.code not in learned)
        }
        courses = (courses & spoken_for) | (_positions(program, list(pathway.terms)) - spoken_for)
    courses -= closed
    courses |= _positions(program, [waiver.instead for waiver in waivers if waiver.instead])
    courses |= _prerequisites(ledger, courses) - closed
    return Required(np.array(sorted(courses), dtype=np.int64), holds=np.ones((1, len(courses)), dtype=bool))


def _prerequisites(ledger: StudentLedger, courses: set[int]) -> set[int]:
    """Whatever must come before those of these courses that are still to begin, though it be optional itself."""
    program = ledger.records.program
    settled = set(ledger.course[completes(ledger) | ledger.in_progress].tolist())
    found: set[int] = set()
    waiting = [course for course in courses - settled if program.courses[course].prerequisites]
    while waiting:
        before = np.array(prerequisites_of(program, waiting.pop()), dtype=np.int64)
        new = set(before[in_scope(ledger.records, before)[0]].tolist()) - settled - found
        found |= new
        waiting += new
    return found


def closed_courses(ledger: StudentLedger, customs: Customs, waivers: tuple[Waiver, ...] = ()) -> set[int]:
    """Those that no plan proposes to this student, not even as a retake: the retired and the waived.

    A catalogue's courses are never taken for retired. It says so itself, with `to_cohort`.
    """
    program = ledger.records.program
    # An old code that was renamed lives on under the new one, so it is not led there.
    faded = (program.course_index.get(code) for code in customs.track_of(ledger).retired)
    retired = {
        course for course in faded if course is not None and LISTED not in program.courses[course].given
    }
    return retired | _positions(program, [waiver.course for waiver in waivers])


def _positions(program: Program, codes: list[str]) -> set[int]:
    """Under their present codes. A model may outlive a course."""
    known = (program.course_index[code] for code in codes if code in program.course_index)
    return {int(program.present_course[course]) for course in known}
