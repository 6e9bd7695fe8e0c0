"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from core.errors import GradepathError

_PATIENCE = 600  # Seconds that a writer waits for its turn: far longer than the largest import takes.

_NO_RIGHT = "The database's user lacks a right that Gradepath needs. Make it the owner of the database and its schema."
# By PostgreSQL's error code.
_REFUSALS = {
    "42501": _NO_RIGHT,
    "3F000": _NO_RIGHT,
    "25006": "The database is read-only, as a standby is. Name one that can be written to.",
}


class StorageError(GradepathError):
    """The database itself failed: it is unreachable, damaged or out of space."""


class Connections:
    """To a database in any format. All but migrations and backups want a `Database`."""

    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        self.url = parsed.render_as_string(hide_password=False)
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        self.file = Path(str(parsed.database)) if self.is_sqlite else None
        self.commits = 0  # Made by this process. What was read before the last one may be out of date.
        # Parameters are hidden so that no record can reach a server's log through an error.
        self.engine = create_engine(
            parsed,
            pool_size=10,
            max_overflow=60 if self.is_sqlite else 20,
            pool_timeout=_PATIENCE,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
        )
        if self.file:
            _create_private(self.file)
            _create_private(_turn_file(self.file))
            event.listen(self.engine, "connect", _tune_sqlite)
        else:
            event.listen(self.engine, "connect", _check_encoding, insert=True)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot: it neither waits for a writer nor sees half of a change."""
        with self.explained(), self.engine.connect() as connection:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. Writers take turns, so what one reads here stays true until it commits."""
        with self.explained(), self.turn(), self.engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.is_sqlite else "SELECT pg_advisory_xact_lock(1)"
            )
            yield connection
        self.commits += 1

    @contextmanager
    def turn(self) -> Iterator[None]:
        """On SQLite, keeps every other write and checkpoint away, in any process.

        Before 3.51.3, a write that starts just as another connection checkpoints can corrupt the file. A commit
        checkpoints after it has let go of SQLite's own lock, so this holds that of an empty file beside it.
        """
        if self.file is None:
            yield
            return
        with closing(sqlite3.connect(_turn_file(self.file), timeout=_PATIENCE, isolation_level=None)) as lock:
            lock.execute("PRAGMA journal_mode=OFF")
            lock.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Word the failures that lie with the machine. A faulty statement is a bug, and stays as it is."""
        driver = self.engine.dialect.loaded_dbapi
        try:
            yield
        except (DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            if refusal := _REFUSALS.get(getattr(cause, "sqlstate", "")):
                raise StorageError(f"{refusal} The step under way changed nothing.") from error
            of_machine = type(cause) is sqlite3.DatabaseError or isinstance(cause, driver.OperationalError)
            if not of_machine or getattr(cause, "sqlite_errorname", "") == "SQLITE_ERROR":
                raise
            reason = str(cause).partition("\n")[0]
            raise StorageError(
                f"The database could not be used ({reason}). The step under way changed nothing. "
                "Check that the database can be reached and that its disk has room."
            ) from error


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).expanduser().absolute()))
    raise GradepathError(
        "The database's address must look like sqlite:///path/to/file.db or postgresql://user@host/name."
    )


def _turn_file(file: Path) -> Path:
    return Path(f"{file.resolve()}-turn")


def _check_encoding(connection: Any, _record: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        connection.close()
        raise StorageError(
            f"The database is in {encoding}, which cannot hold every name. "
            "Make one with: createdb --encoding UTF8 --template template0 NAME"
        )


def _create_private(file: Path) -> None:
    """SQLite gives its -wal and -shm files the mode of this one."""
    try:
        # An existing file is never opened here: closing it would drop this process's SQLite locks on it.
        if not file.exists():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
        elif file.is_file() and file.stat().st_mode & 0o077:
            file.chmod(0o600)
    except OSError as error:
        raise StorageError(f"The database {file} could not be opened: {error.strerror}.") from error


def _tune_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in (f"busy_timeout={_PATIENCE * 1000}", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    # Of two processes that both switch a new file to WAL, SQLite refuses one without waiting.
    deadline = monotonic() + 10
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or monotonic() > deadline:
                raise
            sleep(0.01)
