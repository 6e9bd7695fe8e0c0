"""Who is presumed to have graduated or left, where nobody has said. docs/facts.md gives these rules in words.

Mistaking a current student for a graduate would teach the models a GPA that is not final, so every doubt
is settled the other way.
"""

import numpy as np

from core.arrays import Bools, Ints
from core.records import requirements
from core.records.attendance import Attendance
from core.records.degree import NEARLY_FULL, Degree
from core.records.graduates import final_gpas
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.records import NOT_GIVEN, Status, Students

# What is missing beyond this share is a course still to take, and no longer an oddity of the records.
NEARLY_ALL = 0.95
WHOLE_LIST = 0.75


def statuses(ledger: Ledger, degree: Degree, attending: Attendance) -> Ints:
    """Per student. A stated status, and a move to another program, stay as they are."""
    students = ledger.records.students
    presumed = np.where(attending.gone, Status.LEFT, Status.ENROLLED)
    finished = _have_finished(ledger, degree, attending) & ~_have_too_weak_a_gpa(ledger)
    if not ledger.records.program.only_stated_graduates and not _degrees_are_listed(students, finished):
        presumed[finished] = Status.GRADUATED
    stays = students.status_given | (students.status == Status.MOVED)
    return np.where(stays, students.status, presumed).astype(np.int8)


def _degrees_are_listed(students: Students, finished: Bools) -> bool:
    """A table of degrees that has most of those who seem to have finished is the registrar's whole list."""
    listed = finished & (students.graduated_on != "")
    return bool(listed.sum() >= WHOLE_LIST * finished.sum())


def _have_finished(ledger: Ledger, degree: Degree, attending: Attendance) -> Bools:
    records = ledger.records
    if not records.program.courses:
        # A table of scores and outcomes has no credits to judge by, so its GPAs can only be final ones.
        return np.not_equal(records.students.recorded_gpa, NOT_GIVEN)
    if not degree.credits:
        return np.zeros(len(records), dtype=bool)

    earned = ledger.earned_credits
    has_all = earned >= degree.credits
    has_nearly_all = earned >= NEARLY_FULL * degree.credits
    is_laid_down = bool(degree.stated or degree.catalogue)
    enough: Bools = np.select(
        [attending.current, attending.stopped & ~attending.gone],
        [has_all & is_laid_down, has_all],
        default=has_nearly_all,
    )
    unfinished = _are_awaiting_grades(ledger, attending) | _lack_a_required_course(ledger, degree, attending)
    return enough & ~unfinished


def _have_too_weak_a_gpa(ledger: Ledger) -> Bools:
    """Credits alone do not show it: term results count failed courses as earned, unless a file says otherwise."""
    policy = ledger.policy
    lines = [
        policy.merit(float(line)) for line in (policy.passing, policy.graduation_gpa) if line is not None
    ]
    too_weak: Bools = policy.merit(final_gpas(ledger)) < max(lines)
    return too_weak


def _are_awaiting_grades(ledger: Ledger, attending: Attendance) -> Bools:
    records = ledger.records
    blank = ledger.meaning == int(Meaning.BLANK)
    return attending.current & (records.per_student(blank & ledger.in_running_term) > 0)


def _lack_a_required_course(ledger: Ledger, degree: Degree, attending: Attendance) -> Bools:
    records = ledger.records
    program = records.program
    completes = requirements.completes(ledger) & ~records.is_term_result
    # Term results do not say which courses were taken.
    by_courses = records.per_student(records.is_term_result & ~ledger.superseded) == 0

    decided = np.array(["required" in course.given for course in program.courses], dtype=bool)
    conditional = np.array([course.is_conditional for course in program.courses], dtype=bool)
    stated = program.required_courses[(decided & ~conditional)[program.required_courses]]
    judges = by_courses & (ledger.earned_credits >= degree.credits)
    _student, course = _pairs(ledger, completes & judges[records.attempts.student])
    completed_by = np.bincount(course, minlength=len(program.courses))
    presumed = np.flatnonzero(~decided & ~conditional & (completed_by >= max(NEARLY_ALL * judges.sum(), 1)))

    lacks_presumed = _lack_any(ledger, presumed, completes) & ~_have_a_final_gpa(ledger, degree, attending)
    lacking: Bools = _lack_any(ledger, stated, completes) | lacks_presumed
    if conditional.any():
        own = requirements.stated_requirements(ledger)
        missing = own.holds & ~requirements.has_attempt(ledger, own.courses, completes)
        lacking |= missing[:, conditional[own.courses]].any(axis=1)
    return np.where(by_courses, lacking, False)


def _have_a_final_gpa(ledger: Ledger, degree: Degree, attending: Attendance) -> Bools:
    """With no terms, a recorded GPA beside marks for nearly the whole degree outweighs a presumption."""
    records = ledger.records
    marked = records.per_student(np.where(ledger.earns | ledger.stands, ledger.credits, 0))
    is_final: Bools = (records.students.recorded_gpa != NOT_GIVEN) & (marked >= NEARLY_ALL * degree.credits)
    return is_final & attending.undated


def _lack_any(ledger: Ledger, courses: Ints, among: Bools) -> Bools:
    """Per student: one of these courses, unless it is another track's, has none of these attempts."""
    records = ledger.records
    tracks, track_of = np.unique(records.students.track.astype(str), return_inverse=True)
    taken = np.zeros((len(tracks), len(records.program.courses)), dtype=bool)
    taken[track_of[records.attempts.student], ledger.course] = True
    of_other_tracks = taken.any(axis=0) & ~taken
    needed = np.zeros_like(taken)
    needed[:, courses] = ~of_other_tracks[:, courses]

    student, course = _pairs(ledger, among)
    done = np.bincount(student[needed[track_of[student], course]], minlength=len(records))
    lacking: Bools = done < needed.sum(axis=1)[track_of]
    return lacking


def _pairs(ledger: Ledger, among: Bools) -> tuple[Ints, Ints]:
    """The students and the courses of these attempts, with each pair once."""
    _keys, first = np.unique(ledger.course_keys[among], return_index=True)
    return ledger.records.attempts.student[among][first], ledger.course[among][first]
