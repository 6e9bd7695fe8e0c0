"""Agreed plans. Saving adds a version; none is ever overwritten."""

from datetime import datetime

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    String,
    Table,
    bindparam,
    insert,
    select,
)

from core.plain import from_json, to_json
from core.planning.agreed import AgreedPlan, SavedPlan
from db.programs import now
from db.schema import USERNAME, metadata, of_student

plans = Table(
    "plans",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("saved_at", DateTime, nullable=False),
    Column("saved_by", String, nullable=False, info=USERNAME),
    Column("plan", LargeBinary, nullable=False),
    of_student(),
)
_VERSIONS = (
    select(plans)
    .where(plans.c.program == bindparam("program"), plans.c.student_id == bindparam("student_id"))
    .order_by(plans.c.version.desc())
)


def versions(connection: Connection, program: str, student_id: str) -> list[SavedPlan]:
    """The latest first."""
    rows = connection.execute(_VERSIONS, {"program": program, "student_id": student_id})
    return [
        SavedPlan(row.version, row.saved_at, row.saved_by, from_json(row.plan, AgreedPlan)) for row in rows
    ]


def latest(connection: Connection, program: str) -> dict[str, AgreedPlan]:
    """By student ID."""
    query = (
        select(plans.c.student_id, plans.c.plan).where(plans.c.program == program).order_by(plans.c.version)
    )
    newest = {row.student_id: row.plan for row in connection.execute(query)}
    return {student_id: from_json(plan, AgreedPlan) for student_id, plan in newest.items()}


def add(
    connection: Connection,
    program: str,
    student_id: str,
    version: int,
    by: str,
    plan: AgreedPlan,
    at: datetime | None = None,
) -> None:
    whose = {"program": program, "student_id": student_id, "version": version}
    connection.execute(insert(plans).values(**whose, saved_at=at or now(), saved_by=by, plan=to_json(plan)))
