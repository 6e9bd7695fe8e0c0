"""The history of imports. No file and no unmapped cell is kept."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    func,
    insert,
    select,
    update,
)

from core.intake.summary import ImportCounts, Summary
from core.intake.table import Skipped
from core.plain import from_json, to_json
from db.programs import now
from db.schema import FREE_TEXT, USERNAME, metadata, of_program

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("username", String, nullable=False, info=USERNAME),
    Column("filename", String, nullable=False, info=FREE_TEXT),
    Column("counts", LargeBinary, nullable=False),
    Column("skipped_rows", Integer, nullable=False),
    Column("skipped", LargeBinary, nullable=False),
    Column("changed", Boolean, nullable=False),
    Column("undone_at", DateTime),
)
# The programs that an import changed, for as long as it has not been undone.
import_programs = Table(
    "import_programs",
    metadata,
    Column("import_id", Integer, ForeignKey(imports.c.id, ondelete="CASCADE"), primary_key=True),
    Column("program", String, of_program(), primary_key=True),
    Column("before", LargeBinary),  # NULL where the program came with the import.
    Column("after", LargeBinary),  # NULL once the import is too old to be undone.
)


@dataclass(frozen=True)
class PastImport:
    id: int
    at: datetime
    username: str
    filename: str
    counts: dict[str, ImportCounts]  # By program, whether it changed or not.
    skipped_rows: int
    changed: bool
    undone_at: datetime | None
    can_undo: bool


def add(connection: Connection, username: str, filename: str, summary: Summary) -> int:
    values = {
        "at": now(),
        "username": username,
        "filename": filename,
        "counts": to_json({program.program: program.counts for program in summary.programs}),
        "skipped_rows": len(summary.skipped),
        "skipped": to_json(summary.skipped),
        "changed": summary.changes_anything,
    }
    import_id: int = connection.execute(insert(imports).values(values).returning(imports.c.id)).scalar_one()
    return import_id


def mark_undone(connection: Connection, import_id: int) -> None:
    connection.execute(update(imports).where(imports.c.id == import_id).values(undone_at=now()))


def changed_programs(connection: Connection, import_id: int) -> list[str]:
    query = select(import_programs.c.program).where(import_programs.c.import_id == import_id)
    return sorted(connection.scalars(query))


def latest_by_program(connection: Connection) -> dict[str, int]:
    """For each program, the latest import that changed it and still stands."""
    query = select(import_programs.c.program, func.max(import_programs.c.import_id))
    return dict(connection.execute(query.group_by(import_programs.c.program)).all())


def undoable(connection: Connection) -> set[int]:
    """The imports whose trace is kept, and that are the latest in every program that they changed."""
    latest = latest_by_program(connection)
    candidates = set(latest.values())
    query = select(
        import_programs.c.import_id, import_programs.c.program, import_programs.c.after.is_not(None)
    )
    rows = connection.execute(query.where(import_programs.c.import_id.in_(candidates)))
    return candidates - {number for number, program, kept in rows if not kept or latest[program] != number}


def find(connection: Connection, import_id: int) -> PastImport | None:
    return next(iter(_entries(connection, imports.c.id == import_id)), None)


def history(connection: Connection, most: int) -> list[PastImport]:
    """The latest first: this many that changed anything, all that can be undone, and the very latest.

    A nightly feed that changes nothing for months must not push the others out of sight.
    """
    changing = select(imports.c.id).where(imports.c.changed).order_by(imports.c.id.desc()).limit(most)
    very_latest = select(func.max(imports.c.id)).correlate(None).scalar_subquery()
    shown = (
        imports.c.id.in_(changing) | imports.c.id.in_(undoable(connection)) | (imports.c.id == very_latest)
    )
    return _entries(connection, shown)


def number_of(connection: Connection, *, changing: bool) -> int:
    return connection.execute(select(func.count()).where(imports.c.changed == changing)).scalar_one()


def skipped(connection: Connection, import_id: int) -> list[Skipped]:
    stored = connection.scalar(select(imports.c.skipped).where(imports.c.id == import_id))
    return from_json(stored or b"[]", list[Skipped])


def _entries(connection: Connection, which: ColumnElement[bool]) -> list[PastImport]:
    can_undo = undoable(connection)
    shown = imports.c["id", "at", "username", "filename", "counts", "skipped_rows", "changed", "undone_at"]
    entries = []
    for row in connection.execute(select(*shown).where(which).order_by(imports.c.id.desc())):
        values: dict[str, Any] = row._asdict() | {"counts": from_json(row.counts, dict[str, ImportCounts])}
        entries.append(PastImport(**values, can_undo=row.id in can_undo))
    return entries
