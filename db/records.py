"""Storing a program's records. Only the rows that differ are written."""

from sqlalchemy import Connection, delete

from core.records.changes import Changes, changes_between
from core.records.records import Records
from db import attempt_labels, attempts, models, numbered, people, programs, students, term_results
from db.programs import Numbering

_GRADES = (attempt_labels.attempt_labels, attempts.attempts, term_results.term_results)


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
        for table in _GRADES:
            numbered.remove(connection, table, program_no, outdated)
        numbered.remove(connection, students.students, program_no, [number_of[i] for i in changes.gone])
    programs.save(connection, after.program, by)
    stored = programs.get(connection, after.program.name)
    number_of = students.save(
        connection, stored, after.students.take(changes.redescribed | changes.redated), number_of
    )
    numbering = Numbering(tuple(number_of[student] for student in regraded.students.id))
    attempts.add(connection, stored, regraded, numbering)
    term_results.add(connection, stored, regraded, numbering)

    if changes.gone:
        people.drop_unused(connection)
    # Models speak in a scale's grades, so those of another scale must not serve even for a moment.
    if changes.rescaled:
        models.forget(connection, after.program.name)


def save_times(connection: Connection, changes: Changes) -> None:
    """For a file that only says again, for a later time, what is stored. No model becomes stale."""
    stored = programs.get(connection, changes.after.program.name)
    redated = changes.after.students.take(changes.redated)
    students.save(connection, stored, redated, students.numbers(connection, stored.program.name))


def remove_program(connection: Connection, name: str) -> None:
    """With its students, and all that belongs to them or to it."""
    program_no = programs.get(connection, name).program_no
    for table in _GRADES:
        connection.execute(delete(table).where(table.c.program_no == program_no))
    connection.execute(delete(programs.programs).where(programs.programs.c.name == name))
    people.drop_unused(connection)
