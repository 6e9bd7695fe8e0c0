"""Backups. Each is an SQLite file, whichever engine it came from, so one can be restored into the other."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, MetaData, NullPool, Table, create_engine, delete, func, insert, select

from core.errors import GradepathError
from db.database import Database, StorageError
from db.schema import all_tables

# A restored sign-in or link would let back in someone who has since been shut out.
_NOT_RESTORED = {"sign_ins", "links", "guesses", "jobs"}
_SCRATCH = ".gradepath-"


def back_up(db: Database, file: Path) -> None:
    """One moment's state, taken while others read and write. The file appears whole or not at all."""
    try:
        with scratch(db, file.parent) as folder:
            draft = folder / "backup"
            draft.touch(mode=0o600)
            if db.is_sqlite:
                with db.explained(), db.engine.connect() as connection:
                    connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            else:
                _copy_to_sqlite(db, draft)
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    except OSError as error:
        raise StorageError(f"The backup {file} could not be written: {error.strerror}.") from error


def keep_copy(db: Database, label: str) -> Path:
    """A backup that Gradepath makes unasked, before it changes the whole database."""
    file = Path(f"{_copies_stem(db)}{label}.backup")
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    back_up(db, file)
    return file


def kept_copies(db: Database) -> list[Path]:
    return _beside(db, ".backup")


@contextmanager
def scratch(db: Database, parent: Path | None = None) -> Iterator[Path]:
    """A private folder for a copy of the records. A note says where, so that erasure finds it after a kill."""
    token = secrets.token_hex(8)
    folder = (parent or Path(tempfile.gettempdir())).absolute() / f"{_SCRATCH}{token}"
    note = Path(f"{_copies_stem(db)}{token}.scratch")
    note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        note.write_bytes(bytes(folder))
        folder.mkdir(mode=0o700)
        yield folder
    finally:
        _remove_scratch(note, folder)


def remove_unfinished(db: Database) -> None:
    """What killed backups and restores left behind. A backup that is under way fails, and says so."""
    for note in _beside(db, ".scratch"):
        with suppress(FileNotFoundError, PermissionError):
            _remove_scratch(note, Path(os.fsdecode(note.read_bytes())))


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


def replace_contents(target: Connection, source: Connection) -> None:
    clear(target)
    for table in all_tables().sorted_tables:
        if table.name not in _NOT_RESTORED:
            _copy_rows(source, target, table, table)
        serial = table.autoincrement_column
        if serial is not None and target.dialect.name == "postgresql":
            following = select(func.coalesce(func.max(serial), 0) + 1).scalar_subquery()
            sequence = func.pg_get_serial_sequence(table.name, serial.name)
            target.execute(select(func.setval(sequence, following, False)))


def _copies_stem(db: Database) -> Path:
    if db.file:
        return Path(f"{db.file}.before-")
    name = f"{db.engine.url.host or 'local'}-{db.engine.url.port or 5432}-{db.engine.url.database}"
    return user_data_path("gradepath", appauthor=False) / f"{name}.before-"


def _beside(db: Database, suffix: str) -> list[Path]:
    stem = _copies_stem(db)
    return sorted(file for file in stem.parent.glob(f"*{suffix}") if file.name.startswith(stem.name))


def _remove_scratch(note: Path, folder: Path) -> None:
    # A note that was cut short names some other folder.
    if folder.name.startswith(_SCRATCH):
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            return
    note.unlink(missing_ok=True)


def _copy_to_sqlite(db: Database, file: Path) -> None:
    """The tables are read from the database itself, which may be in an older format than the code."""
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, hide_parameters=True)
    with db.read() as source, engine.begin() as target:
        found, portable = MetaData(), MetaData()
        found.reflect(source)
        for table in found.sorted_tables:
            copy = table.to_metadata(portable)
            for column in copy.columns:
                column.type, column.server_default = column.type.as_generic(), None
            copy.create(target)
            _copy_rows(source, target, table, copy)


def _copy_rows(source: Connection, target: Connection, table: Table, copy: Table) -> None:
    for rows in source.execute(select(table).execution_options(yield_per=1000)).mappings().partitions():
        target.execute(insert(copy), [dict(row) for row in rows])
