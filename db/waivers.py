"""The courses that an advisor has waived or substituted for one student."""

from sqlalchemy import Column, Connection, DateTime, String, Table, delete, select

from core.planning.courses import Waiver
from db.bulk import upsert
from db.programs import now
from db.schema import USERNAME, metadata, of_student

waivers = Table(
    "waivers",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("course", String, primary_key=True),
    Column("instead", String),
    Column("saved_at", DateTime, nullable=False),
    Column("saved_by", String, nullable=False, info=USERNAME),
    of_student(),
)


def load(
    connection: Connection, program: str, student_id: str | None = None
) -> dict[str, tuple[Waiver, ...]]:
    """By student ID: those of one student, or of the whole program."""
    query = select(waivers).where(waivers.c.program == program).order_by(waivers.c.course)
    if student_id is not None:
        query = query.where(waivers.c.student_id == student_id)
    found: dict[str, tuple[Waiver, ...]] = {}
    for row in connection.execute(query):
        found[row.student_id] = (*found.get(row.student_id, ()), Waiver(row.course, row.instead))
    return found


def save(connection: Connection, program: str, student_id: str, by: str, waiver: Waiver) -> None:
    whose = {"program": program, "student_id": student_id, "course": waiver.course}
    upsert(connection, waivers, [whose | {"instead": waiver.instead, "saved_at": now(), "saved_by": by}])


def remove(connection: Connection, program: str, student_id: str, course: str) -> None:
    connection.execute(delete(waivers).filter_by(program=program, student_id=student_id, course=course))
