"""Programs. Each is stamped anew whenever it or its students change."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    Row,
    String,
    Table,
    UniqueConstraint,
    bindparam,
    func,
    insert,
    select,
    update,
)

from core.arrays import Ints
from core.plain import to_json
from core.records.program import Program
from core.records.records import NOT_GIVEN
from db import curriculum
from db.connections import StorageError
from db.documents import new_stamp, remembered
from db.schema import USERNAME, metadata

_IN_COLUMNS_AND_TABLES = ("name", "courses", "terms")
_BYTES_PER_COURSE = 200  # Roughly, for the cache.

programs = Table(
    "programs",
    metadata,
    Column("name", String, primary_key=True),
    Column("program_no", Integer, nullable=False, unique=True),
    Column("revision", String, nullable=False),
    Column("changed_at", DateTime, nullable=False),
    Column("changed_by", String, nullable=False, info=USERNAME),  # Whoever last gave cause to train it.
    Column("definition", LargeBinary, nullable=False),  # The policy and the degree's facts, as JSON.
    UniqueConstraint("name", "program_no"),
)
_NAMES = select(programs.c.name)
_ABOUT = select(*programs.c["program_no", "revision", "changed_at"]).where(
    programs.c.name == bindparam("name")
)
_DEFINITION = _ABOUT.with_only_columns(programs.c.definition)


@dataclass(frozen=True)
class Numbering:
    """Rows refer to a course or a term by its number, and arrays by its position. NOT_GIVEN stays as it is."""

    numbers: tuple[int, ...]  # By position.

    def numbers_of(self, positions: Ints) -> Ints:
        return np.array([*self.numbers, NOT_GIVEN], dtype=np.int32)[positions]

    def positions_of(self, numbers: Ints) -> Ints:
        return self._positions[numbers]

    @cached_property
    def _positions(self) -> Ints:
        positions = np.full(max(self.numbers, default=0) + 2, NOT_GIVEN, dtype=np.int32)
        positions[list(self.numbers)] = np.arange(len(self.numbers))
        return positions


@dataclass(frozen=True)
class StoredProgram:
    program: Program
    revision: str
    changed_at: datetime
    program_no: int
    courses: Numbering
    terms: Numbering


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(_NAMES), key=str.casefold)


def load(connection: Connection, name: str) -> StoredProgram | None:
    row = connection.execute(_ABOUT, {"name": name}).first()
    if row is None:
        return None

    return remembered(f"{row.revision} of {name}", lambda: _read(connection, name, row))


def check(connection: Connection, name: str) -> None:
    """Reads it afresh, and raises where it is damaged."""
    _read(connection, name, connection.execute(_ABOUT, {"name": name}).one())


def _read(connection: Connection, name: str, row: Row[Any]) -> tuple[StoredProgram, int]:
    """With about how many bytes it takes."""
    definition = connection.execute(_DEFINITION, {"name": name}).scalar_one()
    try:
        courses = curriculum.load_courses(connection, row.program_no)
        terms = curriculum.load_terms(connection, row.program_no)
        bare = msgspec.convert(msgspec.json.decode(definition) | {"name": name}, Program)
    except (msgspec.MsgspecError, ValueError, TypeError):
        raise StorageError(f"The stored program {name} is damaged. Restore a backup.") from None
    stored = StoredProgram(
        program=replace(bare, courses=tuple(courses.values()), terms=tuple(terms.values())),
        revision=row.revision,
        changed_at=row.changed_at,
        program_no=row.program_no,
        courses=Numbering(tuple(courses)),
        terms=Numbering(tuple(terms)),
    )
    return stored, len(definition) + _BYTES_PER_COURSE * len(courses)


def get(connection: Connection, name: str) -> StoredProgram:
    """For a program that this transaction has shown to exist."""
    stored = load(connection, name)
    assert stored is not None, "the caller has seen the program"
    return stored


def save(connection: Connection, program: Program, by: str) -> None:
    """Gives it a new revision, which makes its models stale."""
    definition = msgspec.to_builtins(replace(program, courses=(), terms=()))
    for key in _IN_COLUMNS_AND_TABLES:
        del definition[key]
    values = {"definition": to_json(definition), **_stamp(by)}
    if row := connection.execute(_ABOUT, {"name": program.name}).first():
        program_no = row.program_no
        connection.execute(update(programs).where(programs.c.name == program.name).values(values))
    else:
        program_no = (connection.scalar(select(func.max(programs.c.program_no))) or 0) + 1
        connection.execute(insert(programs).values(name=program.name, program_no=program_no, **values))
    curriculum.save_courses(connection, program_no, program.courses)
    curriculum.save_terms(connection, program_no, program.terms)


def mark_changed(connection: Connection, name: str, by: str) -> None:
    """For a change to its students alone."""
    connection.execute(update(programs).where(programs.c.name == name).values(_stamp(by)))


def changed_by(connection: Connection, name: str) -> str:
    username: str = connection.execute(
        select(programs.c.changed_by).where(programs.c.name == name)
    ).scalar_one()
    return username


def _stamp(by: str) -> dict[str, object]:
    return {"revision": new_stamp(), "changed_at": now(), "changed_by": by}
