"""Advisors' notes on a student."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Boolean, Column, Connection, DateTime, Integer, String, Table, Text, insert, select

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
    of_student(),
)


@dataclass(frozen=True)
class Note:
    written_at: datetime
    written_by: str
    shared: bool
    text: str


def load(connection: Connection, program: str, student_id: str, *, shared: bool) -> list[Note]:
    """The latest first. Notes follow a student through a change of major."""
    programs = [program, *former_programs(connection, student_id, program)]
    query = select(notes.c.written_at, notes.c.written_by, notes.c.shared, notes.c.text).where(
        notes.c.program.in_(programs), notes.c.student_id == student_id, notes.c.shared == shared
    )
    return [Note(*row) for row in connection.execute(query.order_by(notes.c.id.desc()))]


def add(connection: Connection, program: str, student_id: str, by: str, text: str, *, shared: bool) -> None:
    whose = {"program": program, "student_id": student_id}
    connection.execute(
        insert(notes).values(**whose, written_at=now(), written_by=by, shared=shared, text=text)
    )
