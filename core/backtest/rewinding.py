"""The university's records as they would have stood when an earlier term closed.

What has a date is cut at that term, and everything presumed is presumed afresh. What has none is dropped if it
tells how a student ended (a status, a recorded GPA), and kept if not (the policy, a catalogue, a cohort, a score).
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Bools
from core.backtest.places import Place, Stay, former_stays, place_then
from core.intake.levels import level_of
from core.records.attendance import last_times
from core.records.curriculum import LISTED
from core.records.inference import settle
from core.records.joining import joined
from core.records.ledger import Ledger
from core.records.program import TERM_RESULT, Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, Status, Students
from core.records.terms import UNDATED, Term, is_coded, term_time
from core.records.timeline import rewind

_YEAR_DIGITS = 4


def as_it_stood(university: Sequence[Records], time: float) -> list[Records]:
    """By program name, without the programs that had no student yet."""
    cut = [_cut(records, time) for records in university]
    stays = {level: former_stays(university, level) for level in {level_of(r.program) for r in university}}
    present = _present_records(cut)

    parts: dict[str, list[Records]] = defaultdict(list)
    passed: dict[str, dict[str, Stay]] = defaultdict(dict)
    for records in cut:
        records = _with_moves_to_other_scales(records, present)
        places = _places(records, stays[level_of(records.program)])
        for name, part in _by_program(records, places, time).items():
            parts[name].append(part)
        for position, place in places.items():
            for stay in place.before:
                passed[stay.program][records.students.id[position]] = stay

    stood = []
    for program in sorted((records.program for records in university), key=lambda program: program.name):
        if own := parts[program.name]:
            own.append(_moved_on(program, passed[program.name]))
            stood.append(settle(joined(_program_then(program, own, time), own)))
    return stood


def _cut(records: Records, time: float) -> Records:
    """Those who had begun, with their grades so far. Only a degree that is dated by then states a status."""
    taken = records.program.term_times[records.attempts.term]
    has_begun = (
        records.per_student((taken >= UNDATED) & (taken <= time)) > 0
    )  # “Semester 3” is in no calendar.
    went_on = records.per_student(taken > time) > 0
    people = records.students
    has_degree = (people.status == Status.GRADUATED) & _dated_by(records, time)
    has_moved = (people.status == Status.MOVED) & ~has_degree
    status = np.select([has_degree, has_moved], [Status.GRADUATED, Status.MOVED], Status.ENROLLED)
    students = replace(
        people,
        status=status.astype(np.int8),
        status_given=has_degree,
        graduated_on=np.where(has_degree, people.graduated_on, ""),
        recorded_gpa=np.where(has_degree & ~went_on, people.recorded_gpa, NOT_GIVEN),
        said_at=np.full_like(people.said_at, np.nan),
    )
    # Credit with no term was brought in at entry.
    so_far = rewind(Ledger(records), ~(taken > time)).records
    return replace(so_far, students=students).take(has_begun)


def _dated_by(records: Records, time: float) -> Bools:
    terms_are_coded = any(is_coded(term.name) for term in records.program.terms)

    def is_past(text: str) -> bool:
        dated = term_time(text) if text else None
        if dated is None:
            return False
        # A bare year may mean its last day, and a code's digits say nothing of months.
        is_bare_year = len(text) == _YEAR_DIGITS and dated % 1 == 0
        if is_bare_year or is_coded(text) != terms_are_coded:
            return math.floor(dated) + 1 <= time
        return dated <= time

    texts = records.students.graduated_on.tolist()
    past = {text: is_past(text) for text in set(texts)}
    return np.array([past[text] for text in texts], dtype=bool)


def _present_records(cut: Sequence[Records]) -> set[tuple[str, str]]:
    """The levels and IDs of those who had begun the record that is theirs today."""
    return {
        (level_of(records.program), student)
        for records in cut
        for student in records.students.id[records.students.status != Status.MOVED]
    }


def _with_moves_to_other_scales(records: Records, present: set[tuple[str, str]]) -> Records:
    """A record that stayed behind was still the student's own until they began the next."""
    people = records.students
    status = people.status.copy()
    for row in np.flatnonzero(status == Status.MOVED):
        if (level_of(records.program), people.id[row]) not in present:
            status[row] = Status.ENROLLED
    given = people.status_given | (status == Status.MOVED)
    return replace(records, students=replace(people, status=status, status_given=given))


def _places(records: Records, former: dict[str, list[Stay]]) -> dict[int, Place]:
    """By position, for those who have ever changed major."""
    people = records.students
    times = records.program.term_times[records.attempts.term]
    places = {}
    for row, student in enumerate(people.id.tolist()):
        if student in former:
            own = times[records.offsets[row] : records.offsets[row + 1]]
            present = Stay(records.program.name, float(people.first_term[row]), float(people.last_term[row]))
            attended = np.unique(own[~np.isnan(own)]).tolist()
            has_degree = bool(people.status[row] == Status.GRADUATED)
            places[row] = place_then(present, former[student], attended, has_degree)
    return places


def _by_program(records: Records, places: dict[int, Place], time: float) -> dict[str, Records]:
    """One present program's students, sorted into the programs that they were in."""
    name = records.program.name
    people = records.students
    where = np.full(len(records), name, dtype=object)
    first_term = people.first_term.copy()
    last_term = np.where(people.last_term > time, last_times(records), people.last_term)
    moved_after = np.where(people.moved_after < time, people.moved_after, np.nan)
    for row, place in places.items():
        where[row] = place.here.program
        first_term[row] = place.here.first_term
        last_term[row] = place.here.last_term
        moved_after[row] = place.moved_after
    # A track is a variant of the present program, and says nothing of an earlier one.
    track = np.where(where == name, people.track, "")
    students = replace(
        people, first_term=first_term, last_term=last_term, moved_after=moved_after, track=track
    )
    placed = replace(records, students=students)
    return {program: placed.take(where == program) for program in set(where.tolist())}


def _moved_on(program: Program, stays: dict[str, Stay]) -> Records:
    students = Students.named(list(stays))
    students.status[:] = Status.MOVED
    students.status_given[:] = True
    students.first_term[:] = [stay.first_term for stay in stays.values()]
    students.last_term[:] = [stay.last_term for stay in stays.values()]
    return Records(program, students, Attempts.none())


def _program_then(today: Program, parts: list[Records], time: float) -> Program:
    """With only the courses, terms and marks that it had, in an order that nothing later can change."""
    taken: dict[str, Course] = {}
    terms: dict[str, Term] = {}
    marks = set()
    for part in parts:
        source = part.program
        attempts = part.attempts
        taken |= {source.courses[i].code: source.courses[i] for i in np.unique(attempts.course)}
        terms |= {source.terms[i].name: source.terms[i] for i in np.unique(attempts.term) if i != NOT_GIVEN}
        marks |= {source.marks[i] for i in np.unique(attempts.mark)}

    own = {course.code: course for course in today.courses}
    codes = taken.keys() | {code for code, course in own.items() if LISTED in course.given}
    codes |= {own[code].same_as or code for code in codes & own.keys()}
    courses = []
    for code in sorted(codes):
        if code == TERM_RESULT.code:
            courses.append(TERM_RESULT)
        elif code in own:
            courses.append(_as_stated(own[code], today))
        else:
            courses.append(Course(code, taken[code].title, repeatable=taken[code].repeatable))

    any_degree = any(part.students.graduated_on.any() for part in parts)
    return replace(
        today,
        courses=tuple(courses),
        terms=tuple(
            replace(t, held_open=False) for t in sorted(terms.values(), key=lambda t: (t.time, t.name))
        ),
        marks=tuple(sorted(marks)),
        years=today.years if "years" in today.given else 1,
        confirmed=False,
        only_stated_graduates=today.only_stated_graduates and any_degree,
        university_time=time,
    )


def _as_stated(course: Course, today: Program) -> Course:
    """Confirming stated what later records had shown, so only a catalogue's word stands."""
    given = course.given if LISTED in course.given or not today.confirmed else frozenset()
    return replace(course, given=given, year=course.year if "year" in given else 1)
