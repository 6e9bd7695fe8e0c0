"""Finding and removing all that is held about one student. It goes by the names of columns, so it covers
tables that are added later, and copies of the database in older formats."""

import re
from collections.abc import Iterator
from pathlib import Path
from time import sleep
from typing import Any

from sqlalchemy import (
    URL,
    Column,
    Connection,
    MetaData,
    NullPool,
    Table,
    create_engine,
    delete,
    or_,
    select,
    update,
)

from db import jobs, sign_ins
from db.audit import ERASED
from db.database import Database

# Columns that people write freely, and in which they may mention a student other than the row's own.
_FREE_TEXT = {"text", "filename"}
# Anything shorter could as well be a grade, a year or a course number.
_SHORTEST_MENTION = 5


def rows_about(connection: Connection, schema: MetaData, student_id: str) -> dict[str, list[dict[str, Any]]]:
    """By table, leaving out the tables that hold nothing."""
    found = {
        table.name: [row._asdict() for row in connection.execute(select(table).where(column == student_id))]
        for table, column in _id_columns(schema)
    }
    return {name: rows for name, rows in found.items() if rows}


def erase(connection: Connection, schema: MetaData, student_id: str) -> None:
    tables, held = schema.tables, rows_about(connection, schema, student_id)
    usernames = {account["username"] for account in held.get("accounts", [])}
    people = tables["students"]
    mentions = {student_id, *usernames} | {
        row[field] for rows in held.values() for row in rows for field in ("name", "email") if row.get(field)
    }
    for table, column in _id_columns(schema):
        if table.name == "audit":
            connection.execute(update(table).where(column == student_id).values(student_id=ERASED))
        else:
            connection.execute(delete(table).where(column == student_id))
    # A namesake's own notes must stay as they are.
    shared = or_(people.c.name.in_(mentions), people.c.email.in_(mentions))
    mentions -= {
        text
        for row in connection.execute(select(people.c.name, people.c.email).where(shared))
        for text in row
    }
    _strike_out(connection, schema, {text for text in mentions if len(text) >= _SHORTEST_MENTION})

    accounts = tables["accounts"]
    if not connection.execute(select(accounts).where(accounts.c.username == student_id)).first():
        usernames.add(student_id)
    for username in usernames:
        rename_user(connection, schema, username, ERASED)
        sign_ins.forgive(connection, sign_ins.account_source(username))
    connection.execute(
        delete(tables["settings"]).where(
            tables["settings"].c.owner.in_(usernames - _programs(connection, schema))
        )
    )


def rename_user(connection: Connection, schema: MetaData, old: str, new: str) -> None:
    """Wherever a row says who did something."""
    for table in schema.sorted_tables:
        for column in table.columns:
            if table.name != "accounts" and (
                column.name in ("username", "author") or column.name.endswith("_by")
            ):
                connection.execute(update(table).where(column == old).values({column: new}))


def erase_from_copy(file: Path, student_id: str) -> None:
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, hide_parameters=True)
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA foreign_keys=ON")
        schema = MetaData()
        schema.reflect(connection)
        erase(connection, schema, student_id)
        connection.execute(delete(schema.tables[jobs.jobs.name]))
        connection.commit()
        connection.exec_driver_sql("VACUUM")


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


def _id_columns(schema: MetaData) -> Iterator[tuple[Table, Column[str]]]:
    for table in reversed(schema.sorted_tables):
        if (column := table.c.get("id" if table.name == "students" else "student_id")) is not None:
            yield table, column


def _programs(connection: Connection, schema: MetaData) -> set[str]:
    return set(connection.scalars(select(schema.tables["programs"].c.name)))


def _strike_out(connection: Connection, schema: MetaData, mentions: set[str]) -> None:
    if not mentions:
        return
    longest_first = "|".join(map(re.escape, sorted(mentions, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)
    for table in schema.sorted_tables:
        for column in (column for column in table.columns if column.name in _FREE_TEXT):
            for text in set(filter(pattern.search, connection.scalars(select(column).where(column != "")))):
                connection.execute(
                    update(table).where(column == text).values({column: pattern.sub(ERASED, text)})
                )
