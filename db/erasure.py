"""Finding and removing all that is held about one student. It follows what the tables declare: their foreign
keys, and the columns that are marked as holding a username or free text."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, or_, select, tuple_, update

from db import mentions, models, programs, sign_ins
from db.accounts import accounts
from db.audit import ERASED
from db.people import people
from db.schema import USERNAME, all_tables, columns_marked
from db.students import students


def rows_about(connection: Connection, student_id: str) -> dict[str, list[dict[str, Any]]]:
    """By table, the rows whose keys lead to this student. Tables with none are left out."""
    whose: dict[Table, ColumnElement[bool]] = {people: people.c.id == student_id}
    for table in all_tables().sorted_tables:  # Each comes after those that it refers to.
        ways = []
        for key in table.foreign_key_constraints:
            if key.referred_table in whose:
                parents = select(*(part.column for part in key.elements)).where(whose[key.referred_table])
                ways.append(tuple_(*(part.parent for part in key.elements)).in_(parents))
        if ways:
            whose[table] = or_(*ways)
    del whose[people]
    found = {
        table.name: connection.execute(select(table).where(theirs)).all() for table, theirs in whose.items()
    }
    return {name: [row._asdict() for row in rows] for name, rows in found.items() if rows}


def erase(
    connection: Connection,
    student_id: str,
    strike: Collection[str],
    *,
    by: str,
    known_to: Connection | None = None,
) -> None:
    """`strike` has the keys of mentions to strike out. For a copy, `known_to` may know more of their names."""
    for knowing in filter(None, (connection, known_to)):
        mentions.strike_out(connection, mentions.names_of(knowing, student_id), strike)
    usernames = set(
        connection.scalars(select(accounts.c.username).where(accounts.c.student_id == student_id))
    )

    # A model may keep the rows that it learned from, so it must not wait to be replaced.
    for program in connection.scalars(select(students.c.program).where(students.c.id == student_id)).all():
        models.forget(connection, program)
        programs.mark_changed(connection, program, by)

    # Every key to a person deletes its row with them, but for the log's, which becomes NULL.
    connection.execute(delete(people).where(people.c.id == student_id))

    # What was done under an account that has since been removed stands under the ID.
    if not connection.execute(select(accounts).where(accounts.c.username == student_id)).first():
        usernames.add(student_id)
    for username in usernames:
        rename_user(connection, username, ERASED)
        sign_ins.forgive(connection, sign_ins.account_source(username))


def rename_user(connection: Connection, old: str, new: str) -> None:
    """Wherever a row says who did something."""
    for column in columns_marked(USERNAME):
        connection.execute(update(column.table).where(column == old).values({column: new}))
