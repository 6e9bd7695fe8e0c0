"""Backups. Each is an SQLite file, whichever engine it came from, so one can be restored into the other."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import (
    URL,
    CheckConstraint,
    Connection,
    MetaData,
    NullPool,
    Table,
    create_engine,
    inspect,
    select,
)

from db import bulk
from db.attempts import GRADES_VIEW
from db.connections import Connections, StorageError

_SCRATCH = ".gradepath-"
_ROWS_AT_ONCE = 20_000


def back_up(db: Connections, file: Path, owner: Connections | None = None) -> None:
    """One moment's state, taken while others read and write. The file appears whole or not at all.

    Where `db` is itself a passing copy, `owner` is the database whose erasures must find a killed draft.
    """
    try:
        with scratch(owner or db, file.parent) as folder:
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


def keep_copy(db: Connections, label: str) -> Path:
    """A backup that Gradepath makes unasked, before it changes the whole database."""
    file = Path(f"{_copies_stem(db)}{label}.backup")
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    back_up(db, file)
    return file


def kept_copies(db: Connections) -> list[Path]:
    return _beside(db, ".backup")


def neighbouring_copies(db: Connections) -> list[Path]:
    """Of any PostgreSQL database that this user of the machine works with."""
    return [] if db.file else sorted(_copies_stem(db).parent.glob("*.before-*.backup"))


@contextmanager
def scratch(db: Connections, parent: Path | None = None) -> Iterator[Path]:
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


def remove_unfinished(db: Connections) -> None:
    """What killed backups and restores left behind. A backup that is under way fails, and says so."""
    for note in _beside(db, ".scratch"):
        with suppress(FileNotFoundError, PermissionError):
            _remove_scratch(note, Path(os.fsdecode(note.read_bytes())))


def _copies_stem(db: Connections) -> Path:
    if db.file:
        return Path(f"{db.file}.before-")
    name = f"{db.engine.url.host or 'local'}-{db.engine.url.port or 5432}-{db.engine.url.database}"
    return user_data_path("gradepath", appauthor=False) / f"{name}.before-"


def _beside(db: Connections, suffix: str) -> list[Path]:
    stem = _copies_stem(db)
    return sorted(file for file in stem.parent.glob(f"*{suffix}") if file.name.startswith(stem.name))


def _remove_scratch(note: Path, folder: Path) -> None:
    # A note that was cut short names some other folder.
    if folder.name.startswith(_SCRATCH):
        shutil.rmtree(folder, ignore_errors=True)
        if folder.exists():
            return
    note.unlink(missing_ok=True)


def _copy_to_sqlite(db: Connections, file: Path) -> None:
    """The tables are read from the database itself, which may be in an older format than the code."""
    engine = create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool, hide_parameters=True)
    with db.read() as source, engine.begin() as target:
        found = MetaData()
        portable = MetaData()
        found.reflect(source)
        for table in found.sorted_tables:
            copy = table.to_metadata(portable)
            for column in copy.columns:
                column.type = column.type.as_generic()
                column.server_default = None
            # Checks are read back in PostgreSQL's own words. The rows have passed them, and a restore checks again.
            copy.constraints -= {rule for rule in copy.constraints if isinstance(rule, CheckConstraint)}
            copy.create(target)
            copy_rows(source, target, table, copy)
        if "grades" in inspect(source).get_view_names():
            target.exec_driver_sql(GRADES_VIEW)


def copy_rows(source: Connection, target: Connection, table: Table, copy: Table) -> None:
    for rows in source.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
        bulk.append(target, copy, dict(zip(table.columns.keys(), zip(*rows, strict=True), strict=True)))
