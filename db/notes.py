"""Advisors' notes on a student."""

from dataclasses import dataclass, fields
from datetime import datetime

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    Integer,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
    update,
)

from db.programs import now
from db.schema import FREE_TEXT, USERNAME, metadata, of_student
from db.visibility import former_programs

notes = Table(
    "notes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("program", String, nullable=False),
    Column("student_id", String, nullable=False, index=True),
    Column("written_at", DateTime, nullable=False),
    Column("written_by", String, nullable=False, info=USERNAME),
    Column("shared", Boolean, nullable=False),
    Column("text", Text, nullable=False, info=FREE_TEXT),
    Column("edited_at", DateTime),
    of_student(),
)


@dataclass(frozen=True)
class Note:
    id: int
    written_at: datetime
    written_by: str
    shared: bool
    text: str
    edited_at: datetime | None


def load(connection: Connection, program: str, student_id: str, *, shared: bool) -> list[Note]:
    """The latest first. Notes follow a student through a change of major."""
    programs = [program, *former_programs(connection, student_id, program)]
    query = select(*(notes.c[field.name] for field in fields(Note))).where(
        notes.c.program.in_(programs), notes.c.student_id == student_id, notes.c.shared == shared
    )
    return [Note(*row) for row in connection.execute(query.order_by(notes.c.id.desc()))]


def add(connection: Connection, program: str, student_id: str, by: str, text: str, *, shared: bool) -> None:
    whose = {"program": program, "student_id": student_id}
    connection.execute(
        insert(notes).values(**whose, written_at=now(), written_by=by, shared=shared, text=text)
    )


def change(connection: Connection, note: Note, text: str, *, shared: bool) -> None:
    edited_at = note.edited_at if text == note.text else now()
    connection.execute(
        update(notes).where(notes.c.id == note.id).values(text=text, shared=shared, edited_at=edited_at)
    )


def remove(connection: Connection, note: Note) -> None:
    connection.execute(delete(notes).where(notes.c.id == note.id))
