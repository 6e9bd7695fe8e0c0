"""The history of imports, and what is needed to undo the latest. No file and no unmapped cell is kept."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    SmallInteger,
    String,
    Table,
    delete,
    func,
    insert,
    select,
    union,
    update,
)

from core.intake.merge import Merged
from core.intake.summary import ImportCounts, Summary
from core.intake.table import Skipped
from core.intake.undo import Trace, stated_statuses
from core.plain import from_json, to_json
from core.records.program import Program
from db import students
from db.bulk import upsert
from db.notes import notes
from db.plans import plans
from db.programs import now, programs
from db.schema import metadata

UNDOABLE = 5  # The latest imports of each program. Older ones keep their line in the history only.

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("username", String, nullable=False),
    Column("filename", String, nullable=False),
    Column("counts", LargeBinary, nullable=False),
    Column("skipped_rows", Integer, nullable=False),
    Column("skipped", LargeBinary, nullable=False),
    Column("changed", Boolean, nullable=False),
    Column("undone_at", DateTime),
)
import_programs = Table(
    "import_programs",
    metadata,
    Column("import_id", Integer, ForeignKey(imports.c.id, ondelete="CASCADE"), primary_key=True),
    Column("program", String, primary_key=True),
    Column("before", LargeBinary, nullable=False),
    Column("after", LargeBinary, nullable=False),
)
import_students = Table(
    "import_students",
    metadata,
    Column("import_id", Integer, primary_key=True),
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("changes", Integer, nullable=False),
    Column("status_after", SmallInteger, nullable=False),
    Column("before", LargeBinary, nullable=False),  # Empty for a student who came with this import.
)


@dataclass(frozen=True)
class PastImport:
    id: int
    at: datetime
    username: str
    filename: str
    counts: dict[str, ImportCounts]  # By program.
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


def keep_trace(connection: Connection, import_id: int, merged: Merged) -> None:
    program, touched = merged.after.program, np.flatnonzero(merged.touched)
    before, known = [b""] * len(touched), np.flatnonzero(merged.was_at[touched] >= 0)
    if merged.before is not None:
        columns = students.pack(merged.before.take(merged.was_at[touched[known]]))
        for index, row in zip(known.tolist(), zip(*columns.values(), strict=True), strict=True):
            before[index] = msgspec.msgpack.encode(row)
    states = {
        "before": to_json(merged.before.program if merged.before is not None else None),
        "after": to_json(program),
    }
    connection.execute(insert(import_programs).values(import_id=import_id, program=program.name, **states))
    rows = {
        "import_id": [import_id] * len(touched),
        "program": [program.name] * len(touched),
        "student_id": merged.after.students.id[touched].tolist(),
        "changes": merged.changes[touched].tolist(),
        "status_after": stated_statuses(merged.after.students)[touched].tolist(),
        "before": before,
    }
    upsert(connection, import_students, rows)
    for old in _traced(connection, program.name)[UNDOABLE:]:
        _drop_trace(connection, old, program.name)


def _traced(connection: Connection, program: str) -> list[int]:
    """The latest first."""
    query = select(import_programs.c.import_id).where(import_programs.c.program == program)
    return list(connection.scalars(query.order_by(import_programs.c.import_id.desc())))


def _drop_trace(connection: Connection, import_id: int, program: str) -> None:
    for table in (import_students, import_programs):
        connection.execute(delete(table).where(table.c.import_id == import_id, table.c.program == program))


def load_trace(connection: Connection, import_id: int, program: str) -> Trace:
    of_program, of_students = (
        (table.c.import_id == import_id) & (table.c.program == program)
        for table in (import_programs, import_students)
    )
    states = connection.execute(select(*import_programs.c["before", "after"]).where(of_program)).one()
    rows = connection.execute(
        select(*import_students.c["student_id", "status_after", "before"]).where(of_students)
    ).all()
    after, optional = from_json(states.after, Program), Program | None
    earlier: list[Any] = [msgspec.msgpack.decode(row.before) for row in rows if row.before]
    return Trace(
        before=from_json(states.before, optional),  # type: ignore[arg-type]
        after=after,
        earlier=students.unpack(after, earlier),
        status_after={row.student_id: row.status_after for row in rows},
    )


def worked_with(connection: Connection, program: str) -> set[str]:
    """The students who have a note or a plan, which an undo must not take from them."""
    each = (select(table.c.student_id).where(table.c.program == program) for table in (notes, plans))
    return set(connection.scalars(union(*each)))


def remove_program(connection: Connection, program: str) -> None:
    """With its students and models, when the import that made it is undone."""
    connection.execute(delete(programs).where(programs.c.name == program))


def mark_undone(connection: Connection, entry: PastImport) -> None:
    connection.execute(update(imports).where(imports.c.id == entry.id).values(undone_at=now()))
    for program in entry.counts:
        _drop_trace(connection, entry.id, program)


def traced_programs(connection: Connection, import_id: int) -> list[str]:
    return list(
        connection.scalars(select(import_programs.c.program).where(import_programs.c.import_id == import_id))
    )


def history(connection: Connection, limit: int = 200) -> list[PastImport]:
    """The latest first. An import can be undone while no later one has changed any of its programs."""
    latest = select(import_programs.c.program, func.max(import_programs.c.import_id)).group_by(
        import_programs.c.program
    )
    newest = dict(connection.execute(latest).all())
    shown = imports.c["id", "at", "username", "filename", "counts", "skipped_rows", "changed", "undone_at"]
    entries = []
    for row in connection.execute(select(*shown).order_by(imports.c.id.desc()).limit(limit)):
        counts = from_json(row.counts, dict[str, ImportCounts])
        last = [newest.get(program, 0) for program in counts]
        entries.append(PastImport(**{**row._asdict(), "counts": counts}, can_undo=max(last) == row.id))
    return entries


def skipped(connection: Connection, import_id: int) -> list[Skipped]:
    return from_json(
        connection.scalar(select(imports.c.skipped).where(imports.c.id == import_id)) or b"[]", list[Skipped]
    )


def latest_changes(connection: Connection, program: str) -> dict[str, int]:
    """By student ID, the grades added or corrected by the program's latest import that brought any."""
    for import_id in _traced(connection, program):
        table = import_students.c
        query = select(table.student_id, table.changes).where(
            table.import_id == import_id, table.program == program, table.changes > 0
        )
        if changes := dict(connection.execute(query).all()):
            return changes
    return {}
