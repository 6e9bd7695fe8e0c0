"""Erasing a student from the copies that Gradepath made by itself, and from what deleted rows leave behind."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, delete

from core.errors import GradepathError
from core.users import COMMAND_LINE
from db import audit, backups, erased, erasure, jobs, models, people, restoring
from db.database import Database

_READER_PATIENCE_MS = 3000  # Gradepath's own readers are done sooner. Meanwhile nobody can write.


@dataclass
class Swept:
    held: list[Path] = field(default_factory=list)  # The copies that held the student.
    damaged: list[Path] = field(default_factory=list)  # Those that could not be read, and may still.


def sweep(db: Database, connection: Connection, student_id: str, strike: Collection[str] | None) -> Swept:
    """With `strike` None it only looks. Otherwise it erases, and strikes out the mentions that have these keys.

    A copy in an older format is brought up to the present one, whose keys say where a student is.
    """
    swept = Swept()
    for file in _ours(db, connection):
        try:
            with restoring.opened(db, file) as copy:
                with copy.write() as inside:
                    holds = bool(people.known(inside, [student_id]))
                    if strike is not None:
                        _erase_inside(inside, connection, student_id, strike)
                if holds:
                    swept.held.append(file)
                if strike is not None:
                    backups.back_up(copy, file, owner=db)
        except GradepathError:
            swept.damaged.append(file)
    return swept


def _erase_inside(copy: Connection, live: Connection, student_id: str, strike: Collection[str]) -> None:
    erasure.erase(copy, student_id, strike, by=COMMAND_LINE, known_to=live)
    erased.add(copy, student_id)
    # Either may hold the student's grades without their ID. A restore trains the models again.
    for table in (jobs.jobs, models.models):
        copy.execute(delete(table))


def _ours(db: Database, connection: Connection) -> list[Path]:
    """A PostgreSQL copy is named after the address, which has many spellings. So its log is asked as well."""
    named = backups.kept_copies(db)
    others = [file for file in backups.neighbouring_copies(db) if file not in named]
    return named + [
        file for file in others if (at := _first_logged(file)) and audit.has_entry_at(connection, at)
    ]


def _first_logged(file: Path) -> datetime | None:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as copy:
            (first,) = copy.execute("SELECT MIN(at) FROM audit").fetchone()
    except sqlite3.DatabaseError:
        return None
    return datetime.fromisoformat(first) if first else None


def leave_no_trace(db: Database) -> bool:
    """Deleted rows linger in unused space, in PostgreSQL's statistics and in SQLite's write-ahead log.

    False where another program is reading an SQLite database, and so holds on to its earlier state.
    """
    with db.explained(), db.turn(), db.engine.connect() as connection:
        if not db.is_sqlite:
            connection.execution_options(isolation_level="AUTOCOMMIT").exec_driver_sql("VACUUM ANALYZE")
            return True
        connection.detach()  # Its patience is changed, so it is not used again.
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql(f"PRAGMA busy_timeout={_READER_PATIENCE_MS}")
        blocked = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    return not blocked
