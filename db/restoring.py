"""Reading a backup of any format, and putting its contents in the place of a database's."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, delete, func, select, update

from core.errors import GradepathError
from db import audit, erased, erasure, mentions, people
from db.backups import copy_rows, scratch
from db.connections import StorageError
from db.database import Database
from db.programs import programs
from db.schema import all_tables

# A restored sign-in or link would let back in someone who has since been shut out.
_NOT_RESTORED = {"sign_ins", "links", "guesses", "jobs"}
_NEVER_REPLACED = {"people", "audit", "erased"}
_ACCOUNTS = {"accounts", "account_settings", "guesses"}


@contextmanager
def opened(db: Database, file: Path) -> Iterator[Database]:
    """A checked copy of a backup, brought up to the present format. The file itself is left as it is."""
    with scratch(db) as folder:
        copy = folder / "backup.db"
        try:
            shutil.copyfile(file, copy)
            # A database file that was copied by hand may have its latest changes beside it.
            if (log := Path(f"{file}-wal")).exists():
                shutil.copyfile(log, f"{copy}-wal")
            with closing(sqlite3.connect(copy)) as check:
                check.execute("SELECT version_num FROM alembic_version")
                sound = check.execute("PRAGMA quick_check").fetchall() == [("ok",)]
        except sqlite3.DatabaseError:
            sound = False
        except OSError as error:
            raise StorageError(f"The backup {file} could not be read: {error.strerror}.") from error
        if not sound:
            raise GradepathError(f"{file} is not a Gradepath backup, or it is damaged. Nothing was changed.")
        with closing(Database(f"sqlite:///{copy}")) as backup:
            yield backup


def clear(connection: Connection) -> None:
    for table in reversed(all_tables().sorted_tables):
        connection.execute(delete(table))


def replace_contents(target: Connection, source: Connection, by: str) -> set[str]:
    """The records go back in time. Erasures and the log do not, nor do accounts where the target's are newer.

    `source` is a passing copy, and is changed. Gives the target's students whom the backup knows as erased.
    """
    goes_on = _goes_on_from(target, source)
    if not goes_on:
        erased.copy(source, target)
    revived = erased.among(target, people.everyone(source))
    mentions.strike_again(source, [mentions.names_of(source, each) for each in revived], as_in=target)
    # They are erased before they are copied, so that they never reach the target's files.
    newly_erased = erased.among(target, people.everyone(target))
    for connection, ids in ((source, revived), (target, newly_erased)):
        for student_id in ids:
            erasure.erase(connection, student_id, strike=(), by=by)

    kept = _NEVER_REPLACED | _ACCOUNTS if goes_on else _NEVER_REPLACED
    replaced = [table for table in all_tables().sorted_tables if table.name not in kept]
    for table in reversed(replaced):
        target.execute(delete(table))
    people.add(target, people.everyone(source))
    for table in replaced:
        if table.name not in _NOT_RESTORED:
            copy_rows(source, target, table, table)
        continue_numbering(target, table)
    audit.add_missing(source, target)
    people.drop_unused(target)
    target.execute(update(programs).values(changed_by=by))  # Any training that is now due is their doing.
    return newly_erased


def _goes_on_from(target: Connection, source: Connection) -> bool:
    """Whether the target has lived through all that the backup has.

    The later date is no proof: a database restored today from Monday's backup knows nothing of Friday's erasures.
    """
    latest = audit.latest_time(source)
    return latest is not None and audit.has_entry_at(target, latest)


def continue_numbering(connection: Connection, table: Table) -> None:
    """PostgreSQL does not notice the IDs of rows that came with their own."""
    serial = table.autoincrement_column
    if serial is not None and connection.dialect.name == "postgresql":
        following = select(func.coalesce(func.max(serial), 0) + 1).scalar_subquery()
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(select(func.setval(sequence, following, False)))
