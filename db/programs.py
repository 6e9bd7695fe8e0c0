"""Programs. Each is one JSON document, stamped anew whenever it or its students change."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    LargeBinary,
    String,
    Table,
    bindparam,
    insert,
    select,
    update,
)

from core.plain import to_json
from core.records.program import Program
from db.documents import decoded, new_stamp
from db.schema import metadata

programs = Table(
    "programs",
    metadata,
    Column("name", String, primary_key=True),
    Column("revision", String, nullable=False),
    Column("changed_at", DateTime, nullable=False),
    Column("definition", LargeBinary, nullable=False),
)
_NAMES = select(programs.c.name)
_ABOUT = select(programs.c.revision, programs.c.changed_at).where(programs.c.name == bindparam("name"))
_DEFINITION = _ABOUT.with_only_columns(programs.c.definition)


@dataclass(frozen=True)
class StoredProgram:
    program: Program
    revision: str
    changed_at: datetime


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(_NAMES), key=str.casefold)


def load(connection: Connection, name: str) -> StoredProgram | None:
    row = connection.execute(_ABOUT, {"name": name}).first()
    if row is None:
        return None
    program = decoded(
        row.revision, Program, lambda: connection.execute(_DEFINITION, {"name": name}).scalar_one()
    )
    return StoredProgram(program, row.revision, row.changed_at)


def save(connection: Connection, program: Program) -> str:
    """Gives the new revision, which makes the program's models stale."""
    revision = new_stamp()
    values = {"revision": revision, "changed_at": now(), "definition": to_json(program)}
    if not connection.execute(
        update(programs).where(programs.c.name == program.name).values(values)
    ).rowcount:
        connection.execute(insert(programs).values(name=program.name, **values))
    return revision
