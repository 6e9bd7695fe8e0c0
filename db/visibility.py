"""Which students a user may see."""

from functools import lru_cache

from sqlalchemy import ColumnElement, Connection, Select, bindparam, false, or_, select, true

from core.users import Role, User
from db.programs import programs
from db.students import advisor_key, students


def own_students(user: User) -> ColumnElement[bool]:
    """A student's own row, or those whose advisor column names this advisor."""
    if user.role == Role.STUDENT:
        return students.c.id == user.student_id if user.student_id else false()
    key = advisor_key(user.advises_as or user.username)
    return students.c.advisor_key == key if key else false()


def whole_programs(user: User) -> list[str]:
    return sorted(user.programs) if user.role == Role.ADVISOR else []


def visible_to(user: User) -> ColumnElement[bool]:
    """The rows that this user may see."""
    if user.role == Role.ADMIN:
        return true()
    whole = whole_programs(user)
    return or_(own_students(user), students.c.program.in_(whole)) if whole else own_students(user)


# Building a statement costs more than running it, so those that every click needs are built once.
@lru_cache(1024)
def _find(user: User) -> Select[str, int]:
    whose = students.c.id == bindparam("student_id")
    return (
        select(students.c.program, students.c.status)
        .where(whose, visible_to(user))
        .order_by(students.c.program)
    )


@lru_cache(1024)
def _programs_with_own(user: User) -> Select[str]:
    own = select(students.c.id).where(students.c.program == programs.c.name, own_students(user)).exists()
    return select(programs.c.name).where(own)


def programs_of(connection: Connection, user: User, student_id: str) -> list[tuple[str, int]]:
    """The programs in which this user may see the student, each with the student's status there."""
    return [(row.program, row.status) for row in connection.execute(_find(user), {"student_id": student_id})]


def programs_open_to(connection: Connection, user: User) -> set[str]:
    """For anyone but an admin, who has them all."""
    return {*connection.scalars(_programs_with_own(user)), *whole_programs(user)}
