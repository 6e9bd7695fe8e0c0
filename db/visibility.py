"""Which students a user may see."""

from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, Select, bindparam, exists, false, or_, select

from core.intake.levels import level_of
from core.intake.placement import Place
from core.records.records import Status
from core.users import Role, User
from db import bulk
from db.attempts import attempts
from db.programs import get, programs
from db.students import advisor_key, students
from db.term_results import term_results

_STILL_HERE = students.c.status != int(
    Status.MOVED
)  # A student who moves on is no longer their advisor's to see.
_HOLDS_RECORD = or_(
    _STILL_HERE,
    *(
        exists().where(
            table.c.program_no == students.c.program_no, table.c.student_no == students.c.student_no
        )
        for table in (attempts, term_results)
    ),
)
_PLACES = select(
    students.c.id, students.c.program, _HOLDS_RECORD, students.c.first_term, students.c.program_said_at
).where(students.c.id.in_(bindparam("ids", expanding=True)))


def own_students(user: User) -> ColumnElement[bool]:
    """A student's own row, or those whose advisor column names this advisor."""
    if user.role == Role.STUDENT:
        return (students.c.id == user.student_id) & _HOLDS_RECORD if user.student_id else false()
    if not user.linked:
        return false()
    key = advisor_key(user.advises_as or user.username)
    return (students.c.advisor_key == key) & _STILL_HERE if key else false()


def whole_programs(user: User) -> list[str]:
    return sorted(user.programs) if user.role == Role.ADVISOR else []


def visible_to(user: User) -> ColumnElement[bool]:
    """The rows that this user may see."""
    if user.role == Role.ADMIN:
        return _HOLDS_RECORD
    whole = whole_programs(user)
    if not whole:
        return own_students(user)
    return or_(own_students(user), students.c.program.in_(whole) & _STILL_HERE)


# Building a statement costs more than running it, so those that every click needs are built once.
@lru_cache(1024)
def _find(user: User) -> Select[str, int]:
    whose = students.c.id == bindparam("student_id")
    return (
        select(students.c.program, students.c.status)
        .where(whose, visible_to(user))
        .order_by(students.c.program_said_at.desc().nulls_last(), students.c.program)
    )


@lru_cache(1024)
def _programs_with_own(user: User) -> Select[str]:
    own = select(students.c.id).where(students.c.program == programs.c.name, own_students(user)).exists()
    return select(programs.c.name).where(own)


def programs_of(connection: Connection, user: User, student_id: str) -> list[tuple[str, int]]:
    """The programs in which this user may see the student, the latest first, each with their status there."""
    return [(row.program, row.status) for row in connection.execute(_find(user), {"student_id": student_id})]


def programs_open_to(connection: Connection, user: User) -> set[str]:
    """For anyone but an admin, who has them all."""
    return {*connection.scalars(_programs_with_own(user)), *whole_programs(user)}


def places(connection: Connection, ids: Sequence[str]) -> dict[str, list[Place]]:
    """By ID, every program that each of these students is in or has been in."""
    found: dict[str, list[Place]] = {}
    for some in bulk.in_lists(ids):
        for student, program, holds_record, first_term, said_at in connection.execute(
            _PLACES, {"ids": some}
        ).all():
            found.setdefault(student, []).append(Place(program, holds_record, first_term, said_at))
    return found


def former_programs(connection: Connection, student_id: str, program: str) -> list[str]:
    """Those at the same level that the student has moved on from."""
    left_behind = select(students.c.program).where(students.c.id == student_id, ~_STILL_HERE)
    level = level_of(get(connection, program).program)
    return [
        name
        for name in connection.scalars(left_behind).all()
        if level_of(get(connection, name).program) == level
    ]
