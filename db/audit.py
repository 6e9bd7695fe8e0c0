"""The log of who viewed, exported or changed whose record."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, DateTime, Integer, String, Table, insert

from db.programs import now
from db.schema import metadata

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False),
    Column("username", String, nullable=False),
    Column("action", String, nullable=False),
    Column("program", String, nullable=False),
    Column("student_id", String, nullable=False, index=True),  # "" where the whole program is meant.
)


def log(
    connection: Connection, username: str, action: str, program: str = "", ids: Sequence[str] = ("",)
) -> None:
    """`action` is a fixed phrase such as "viewed record": it never holds a student's name or ID."""
    entry = {"at": now(), "username": username, "action": action, "program": program}
    if ids:
        connection.execute(insert(audit), [entry | {"student_id": student_id} for student_id in ids])
