"""Connections and transactions, alike on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, create_engine, event

from db.schema import all_tables


class Database:
    def __init__(self, url: str) -> None:
        self.engine = create_engine(url, pool_size=10, max_overflow=60)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        if self.is_sqlite:
            event.listen(self.engine, "connect", _tune_sqlite)
        with self.write() as connection:
            all_tables().create_all(connection)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot: it neither waits for a writer nor sees half of a change."""
        with self.engine.connect() as connection:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. Writers take turns, so what one reads here stays true until it commits."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if self.is_sqlite else "SELECT pg_advisory_xact_lock(1)"
            )
            yield connection


def _tune_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("busy_timeout=120000", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
