"""Finding and removing all that is held about one student. It follows what the tables declare: their foreign
keys, and the columns that are marked as holding a username or free text."""

import re
from collections.abc import Iterator
from pathlib import Path
from time import sleep
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, or_, select, tuple_, update

from db import backups, jobs, restoring, sign_ins
from db.accounts import accounts
from db.audit import ERASED
from db.database import Database
from db.people import people
from db.schema import FREE_TEXT, USERNAME, all_tables
from db.students import students

# Anything shorter could as well be a grade, a year or a course number.
_SHORTEST_MENTION = 5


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


def erase(connection: Connection, student_id: str) -> None:
    usernames = set(
        connection.scalars(select(accounts.c.username).where(accounts.c.student_id == student_id))
    )
    own_details = select(students.c.name, students.c.email).where(students.c.id == student_id)
    mentions = {student_id, *usernames, *(text for row in connection.execute(own_details) for text in row)}
    mentions = {text for text in mentions if len(text) >= _SHORTEST_MENTION}

    # Every key to a person deletes its row with them, but for the log's, which becomes NULL.
    connection.execute(delete(people).where(people.c.id == student_id))

    # A namesake's own notes must stay as they are.
    shared = or_(students.c.name.in_(mentions), students.c.email.in_(mentions))
    namesakes = connection.execute(select(students.c.name, students.c.email).where(shared))
    _strike_out(connection, mentions - {text for row in namesakes for text in row})

    # What was done under an account that has since been removed stands under the ID.
    if not connection.execute(select(accounts).where(accounts.c.username == student_id)).first():
        usernames.add(student_id)
    for username in usernames:
        rename_user(connection, username, ERASED)
        sign_ins.forgive(connection, sign_ins.account_source(username))


def rename_user(connection: Connection, old: str, new: str) -> None:
    """Wherever a row says who did something."""
    for column in _columns_marked(USERNAME):
        connection.execute(update(column.table).where(column == old).values({column: new}))


def erase_from_copy(db: Database, file: Path, student_id: str) -> None:
    """A copy in an older format is brought up to the present one, whose keys say where a student is."""
    with restoring.opened(db, file) as copy:
        with copy.write() as connection:
            erase(connection, student_id)
            connection.execute(delete(jobs.jobs))
        backups.back_up(copy, file, owner=db)


def leave_no_trace(db: Database) -> None:
    """Deleted rows linger in the unused parts of pages, and in SQLite's write-ahead log."""
    with db.explained(), db.engine.connect() as connection:
        if not db.is_sqlite:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM")
            return
        connection.exec_driver_sql("VACUUM")
        # It waits for readers by itself, but not for another process's checkpoint.
        while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
            sleep(0.05)


def _columns_marked(mark: dict[str, str]) -> Iterator[Column[str]]:
    for table in all_tables().sorted_tables:
        yield from (column for column in table.columns if column.info == mark)


def _strike_out(connection: Connection, mentions: set[str]) -> None:
    if not mentions:
        return
    longest_first = "|".join(map(re.escape, sorted(mentions, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)
    for column in _columns_marked(FREE_TEXT):
        for text in set(filter(pattern.search, connection.scalars(select(column).where(column != "")))):
            struck = pattern.sub(ERASED, text)
            connection.execute(update(column.table).where(column == text).values({column: struck}))
