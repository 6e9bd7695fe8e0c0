"""Storing a program's records. Only the rows that differ are written."""

from sqlalchemy import Connection, delete

from core.records.changes import Changes, changes_between
from core.records.records import Records
from db import attempts, models, numbered, people, programs, students
from db.programs import Numbering


def add(connection: Connection, records: Records, by: str) -> None:
    """A program that is not stored yet."""
    save(connection, changes_between(None, records), by)


def save(connection: Connection, changes: Changes, by: str) -> None:
    """`changes.before` must be what is stored."""
    after = changes.after
    number_of = students.numbers(connection, after.program.name)
    regraded = after if changes.regraded.all() else after.take(changes.regraded)

    # Old attempts go first, since they may refer to courses and terms that are going too.
    if changes.before is not None:
        program_no = programs.get(connection, after.program.name).program_no
        outdated = [number_of[student] for student in regraded.students.id if student in number_of]
        numbered.remove(connection, attempts.attempts, program_no, outdated)
        numbered.remove(connection, students.students, program_no, [number_of[i] for i in changes.gone])
    programs.save(connection, after.program, by)
    stored = programs.get(connection, after.program.name)
    number_of = students.save(connection, stored, after.students.take(changes.redescribed), number_of)
    attempts.add(connection, stored, regraded, Numbering(tuple(number_of[i] for i in regraded.students.id)))

    if changes.gone:
        people.drop_unused(connection)
    # Models speak in a scale's grades, so those of another scale must not serve even for a moment.
    if changes.rescaled:
        models.forget(connection, after.program.name)


def remove_program(connection: Connection, name: str) -> None:
    """With its students, and all that belongs to them or to it."""
    program_no = programs.get(connection, name).program_no
    connection.execute(delete(attempts.attempts).where(attempts.attempts.c.program_no == program_no))
    connection.execute(delete(programs.programs).where(programs.programs.c.name == name))
    people.drop_unused(connection)
