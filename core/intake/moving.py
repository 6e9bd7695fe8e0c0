"""Carrying records from one program to another after a change of major."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Ints
from core.intake.attempts import Incoming, sitting
from core.intake.cells import course_key
from core.intake.grading import with_marks_of
from core.intake.labels import Likeness, likeness
from core.intake.matching import merge_attempts
from core.intake.people import make_room, overwrite
from core.intake.rows import Rows
from core.intake.shelf import Shelf
from core.intake.stays import Career, Stay
from core.intake.table import TextColumn
from core.records.joining import restated
from core.records.program import TERM_RESULT, Course, Program
from core.records.records import NOT_GIVEN, TEXT_DETAILS, Records, Status, Students


@dataclass(frozen=True)
class Moved:
    """One program once its students have come and gone, before the file's rows are laid over it."""

    records: Records
    arrived: frozenset[str] = frozenset()  # Their record came from another program.
    departed: frozenset[str] = frozenset()  # They were not known to have moved on before.
    elsewhere: frozenset[str] = frozenset()  # They keep a record here, and are current on another scale.


def move(careers: Mapping[str, list[Career]], shelf: Shelf) -> dict[str, Moved]:
    """By name, every program that any of these careers runs through."""
    journeys: dict[tuple[str, str], dict[str, Stay]] = defaultdict(
        dict
    )  # From, to: each student's earlier stay.
    held: dict[str, dict[str, Career]] = defaultdict(dict)
    passed: dict[str, dict[str, Stay]] = defaultdict(dict)
    for student, own_careers in careers.items():
        for career in own_careers:
            held[career.holder.program][student] = career
            for stay in career.earlier:
                passed[stay.program][student] = stay
                if stay.stored_record:
                    _count_stored_terms(stay, career.holder, shelf.last_attempt(student, stay.program))
                    journeys[stay.program, career.holder.program][student] = stay

    start = {name: shelf.start(name, with_policy=True) for name in sorted(held.keys() | passed.keys())}
    records = {name: _without(own, passed[name]) for name, own in start.items()}
    for (source, destination), stays in sorted(journeys.items()):
        travellers = start[source].take(_among(start[source].students, stays))
        records[destination] = _with_arrivals(records[destination], travellers)

    moved = {}
    for name, own in records.items():
        was = start[name].students
        known_to_have_moved = set(was.id[was.status == Status.MOVED].tolist())
        elsewhere = {student for student, career in held[name].items() if not career.current}
        moved[name] = Moved(
            records=_with_holders(own, held[name]),
            arrived=frozenset(student for student, career in held[name].items() if _arrives(career)),
            departed=frozenset((passed[name].keys() | elsewhere) - known_to_have_moved),
            elsewhere=frozenset(elsewhere),
        )
    return moved


def without_other_levels(moved: dict[str, Moved], parts: list[Rows], shelf: Shelf) -> dict[str, Moved]:
    """A grade that was stored with no level leaves “Physics” once a file puts it in “Physics (graduate)”."""
    moved = dict(moved)
    for rows in parts:
        name = rows.program.removesuffix(f" ({shelf.level(rows.program)})")
        if name == rows.program or shelf.stored(name) is None:
            continue
        start = moved.get(name) or Moved(shelf.start(name, with_policy=False))
        records = start.records
        going = _also_in(records, rows)
        if going.any():
            staying = replace(records, attempts=records.attempts.take(~going))
            courses = set(records.attempts.course[going].tolist())
            moved[name] = replace(start, records=_without_unused(staying, courses))
    return moved


def _also_in(records: Records, rows: Rows) -> Bools:
    """Per stored attempt: one of these rows has its student, course and term."""
    table = rows.attempts
    found = np.zeros(len(records.attempts), dtype=bool)
    if not len(table):
        return found
    ids = table.columns["student_id"]
    courses = table.columns["course"]
    terms = table.columns.get("term") or TextColumn.blank(table.rows)
    in_file = {
        (ids.values[student], course_key(courses.values[course]), terms.values[term])
        for student, course, term in zip(ids.codes, courses.codes, terms.codes, strict=True)
    }
    program = records.program
    attempts = records.attempts
    theirs = _among(records.students, frozenset(ids.texts))[attempts.student]
    for row in np.flatnonzero(theirs):
        student = records.students.id[attempts.student[row]]
        course = course_key(program.courses[attempts.course[row]].code)
        term = "" if attempts.term[row] == NOT_GIVEN else program.terms[attempts.term[row]].name
        found[row] = (student, course, term) in in_file
    return found


def marked_as_moved(students: Students, ids: frozenset[str]) -> Students:
    """For those who are current on another scale. A graduate stays one."""
    moved = _among(students, ids) & (students.status != Status.GRADUATED)
    status = np.where(moved, Status.MOVED, students.status).astype(np.int8)
    return replace(students, status=status, status_given=students.status_given | moved)


def _arrives(career: Career) -> bool:
    return not career.holder.stored_record and any(stay.stored_record for stay in career.earlier)


def _count_stored_terms(stay: Stay, holder: Stay, last_attempt: float) -> None:
    """Grades that named no program were earned where they are stored, unless the new one had begun by then."""
    if not last_attempt >= holder.first_term:
        stay.last_term = float(np.fmax(stay.last_term, last_attempt))


def _among(students: Students, ids: Mapping[str, object] | frozenset[str]) -> Bools:
    return np.array([student in ids for student in students.id.tolist()], dtype=bool)


def with_room_for(records: Records, ids: list[str]) -> tuple[Records, Ints]:
    students, stored_at, positions = make_room(records.students, ids)
    attempts = replace(records.attempts, student=stored_at[records.attempts.student])
    return Records(records.program, students, attempts), positions


def _note_stays(students: Students, positions: Ints, stays: list[Stay]) -> None:
    students.first_term[positions] = [stay.first_term for stay in stays]
    students.last_term[positions] = [stay.last_term for stay in stays]
    students.said_at_of("program")[positions] = [stay.said_at for stay in stays]


def _without(records: Records, stays: dict[str, Stay]) -> Records:
    """Of those who moved on, only when they were here stays. So their old advisor has no way in."""
    if not stays:
        return records
    records, positions = with_room_for(records, list(stays))
    gone = Students.named(list(stays))
    gone.status[:] = Status.MOVED
    gone.status_given[:] = True
    students = overwrite(records.students, positions, gone)
    _note_stays(students, positions, list(stays.values()))
    theirs = np.isin(records.attempts.student, positions)
    staying = Records(records.program, students, records.attempts.take(~theirs))
    return _without_unused(staying, set(records.attempts.course[theirs].tolist()))


def _without_unused(records: Records, candidates: set[int]) -> Records:
    """Drops the terms that nobody attended, and those of these courses that nobody took or said anything of."""
    program = records.program
    taken = set(np.unique(records.attempts.course).tolist())
    renamed_to = {course.same_as for course in program.courses}
    courses = tuple(
        course
        for position, course in enumerate(program.courses)
        if position in taken or position not in candidates or course.code in renamed_to or course.is_described
    )
    attended = set(np.unique(records.attempts.term).tolist())
    terms = tuple(term for position, term in enumerate(program.terms) if position in attended)
    return restated(records, replace(program, courses=courses, terms=terms, latest_term=NOT_GIVEN))


def _with_arrivals(records: Records, travellers: Records) -> Records:
    policy = with_marks_of(records.program.policy, travellers)
    travellers = restated(
        _in_the_words_of(records.program, travellers), replace(records.program, policy=policy)
    )
    program = travellers.program
    records, positions = with_room_for(replace(records, program=program), travellers.students.id.tolist())
    students = _with_details_of(records.students, positions, travellers.students)

    # They may have a record here too, with some of the same grades.
    new = replace(travellers.attempts, student=positions[travellers.attempts.student])
    new = new.take(np.argsort(sitting(program, new), kind="stable"))
    none = np.zeros(len(new), dtype=np.int32)
    matched = merge_attempts(program, records.attempts, Incoming(new, rows=none, number=none, sequence=none))
    return Records(program, students, matched.attempts)


def _in_the_words_of(program: Program, travellers: Records) -> Records:
    """With this program's spelling of courses and terms, and nothing of the old one's curriculum."""
    old = travellers.program
    attempts = travellers.attempts
    spelling = {course_key(course.code): course.code for course in program.courses}
    coming = {old.courses[position].code for position in np.unique(attempts.course).tolist()}

    def respelled(code: str) -> str:
        return spelling.get(course_key(code), code)

    def visiting(course: Course) -> Course:
        if course.code == TERM_RESULT.code:
            return TERM_RESULT
        same_as = respelled(course.same_as) if course.same_as and course.same_as in coming else None
        return Course(respelled(course.code), course.title, repeatable=course.repeatable, same_as=same_as)

    name_at = {term.time: term.name for term in program.terms}
    terms = tuple(replace(term, name=name_at.get(term.time, term.name)) for term in old.terms)
    # Credits that the old catalogue gave stay as they were, whatever the new one gives.
    stated = np.array(["credits" in course.given for course in old.courses], dtype=bool)
    inherits = (attempts.credits == NOT_GIVEN) & stated[attempts.course]
    credits = np.where(inherits, old.course_credits[attempts.course], attempts.credits)
    visitors = replace(old, courses=tuple(map(visiting, old.courses)), terms=terms)
    # And so does a title, where the same code is another course here.
    here = {course_key(course.code): course.title for course in program.courses}
    differing = [
        "" if likeness(c.title, here.get(course_key(c.code), "")) == Likeness.SAME else c.title
        for c in old.courses
    ]
    title = np.where(attempts.title == "", np.array(differing, dtype=object)[attempts.course], attempts.title)
    return Records(visitors, travellers.students, replace(attempts, credits=credits, title=title))


def _with_details_of(students: Students, positions: Ints, travellers: Students) -> Students:
    """Each detail comes along, unless this program has it for a later time."""
    for name in (*TEXT_DETAILS, "recorded_gpa", "status"):
        wins = travellers.states(name) & ~(students.said_at_of(name)[positions] > travellers.said_at_of(name))
        getattr(students, name)[positions[wins]] = getattr(travellers, name)[wins]
        students.said_at_of(name)[positions[wins]] = travellers.said_at_of(name)[wins]
        if name == "status":
            students.status_given[positions[wins]] = True
    scores = dict(students.scores)
    for name, values in travellers.scores.items():
        own = scores.setdefault(name, np.full(len(students), np.nan))
        own[positions] = np.where(np.isnan(values), own[positions], values)
    return replace(students, scores=dict(sorted(scores.items())))


def _with_holders(records: Records, careers: dict[str, Career]) -> Records:
    if not careers:
        return records
    records, positions = with_room_for(records, list(careers))
    students = records.students
    _note_stays(students, positions, [career.holder for career in careers.values()])
    students.moved_after[positions] = [career.moved_after for career in careers.values()]
    current = np.array([career.current for career in careers.values()])
    returned = positions[current & (students.status[positions] == Status.MOVED)]
    students.status[returned] = Status.ENROLLED
    students.status_given[returned] = False
    return records
