"""The log of who viewed, exported or changed whose record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Boolean, Column, Connection, DateTime, Integer, String, Table, insert, or_, select

from core.users import Role, User
from db import accounts
from db.programs import now
from db.schema import metadata
from db.students import students

ERASED = "(erased)"

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False, index=True),
    Column("username", String, nullable=False),
    Column("action", String, nullable=False),
    Column("program", String, nullable=False),
    Column("student_id", String, nullable=False, index=True),  # "" where the whole program is meant.
    Column("is_change", Boolean, nullable=False),
)


@dataclass(frozen=True)
class LogEntry:
    at: datetime
    username: str
    action: str
    program: str
    student_id: str


def log(
    connection: Connection, username: str, action: str, program: str = "", ids: Sequence[str] = ("",)
) -> None:
    """`action` is a fixed phrase such as "changed policy": it never holds a student's name or ID."""
    entry = {"at": now(), "username": username, "action": action, "program": program, "is_change": True}
    _insert(connection, entry, ids)


def log_view(
    connection: Connection, at: datetime, user: User, action: str, program: str, ids: Sequence[str]
) -> None:
    """Written some time after the view, so a student who was erased in between must stay unnamed."""
    asked, known = [*ids, user.student_id or ""], {""}
    for start in range(0, len(asked), 10_000):
        chosen = students.c.id.in_(asked[start : start + 10_000])
        known.update(connection.scalars(select(students.c.id).where(chosen)))
    gone = user.role == Role.STUDENT and user.student_id not in known
    username = ERASED if gone and not accounts.find(connection, user.username) else user.username
    entry = {"at": at, "username": username, "action": action, "program": program, "is_change": False}
    _insert(connection, entry, [student_id if student_id in known else ERASED for student_id in ids])


def search(
    connection: Connection, *, student_id: str, username: str, action: str, since: datetime, limit: int | None
) -> list[LogEntry]:
    """Newest first. A student's entries include those about the whole of their programs."""
    query = select(*audit.c["at", "username", "action", "program", "student_id"]).where(audit.c.at >= since)
    if student_id:
        theirs = audit.c.program.in_(select(students.c.program).where(students.c.id == student_id))
        query = query.where(or_(audit.c.student_id == student_id, (audit.c.student_id == "") & theirs))
    for column, text in ((audit.c.username, username), (audit.c.action, action)):
        if text:
            query = query.where(column.icontains(text, autoescape=True))
    rows = connection.execute(query.order_by(audit.c.at.desc(), audit.c.id.desc()).limit(limit))
    return [LogEntry(*row) for row in rows]


def who_changed(connection: Connection, program: str, at: datetime) -> str | None:
    """The author of the change that was logged nearest to this moment."""
    changes = select(audit.c.at, audit.c.username).where(audit.c.program == program, audit.c.is_change)
    near = [
        *connection.execute(changes.where(audit.c.at <= at).order_by(audit.c.at.desc()).limit(1)),
        *connection.execute(changes.where(audit.c.at > at).order_by(audit.c.at).limit(1)),
    ]
    return min(near, key=lambda row: abs(row.at - at)).username if near else None


def _insert(connection: Connection, entry: dict[str, object], ids: Sequence[str]) -> None:
    if ids:
        connection.execute(insert(audit), [entry | {"student_id": student_id} for student_id in ids])
