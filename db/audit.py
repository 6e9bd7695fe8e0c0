"""The log of who viewed, exported or changed whose record."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    Boolean,
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    case,
    func,
    insert,
    or_,
    select,
)

from core.users import Role, User
from db import accounts, people
from db.programs import now
from db.schema import USERNAME, metadata
from db.students import students

ERASED = "(erased)"
_ENTRIES_AT_ONCE = 10_000

audit = Table(
    "audit",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", DateTime, nullable=False, index=True),
    Column("username", String, nullable=False, info=USERNAME),
    Column("action", String, nullable=False),
    Column("program", String, nullable=False),
    Column("student_id", String, ForeignKey(people.people.c.id, ondelete="SET NULL"), index=True),
    Column("about_student", Boolean, nullable=False),  # With no ID, the student has been erased.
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
    gone = user.role == Role.STUDENT and not people.known(connection, [user.student_id or ""])
    username = ERASED if gone and not accounts.find(connection, user.username) else user.username
    entry = {"at": at, "username": username, "action": action, "program": program, "is_change": False}
    _insert(connection, entry, ids)


def search(
    connection: Connection, *, student_id: str, username: str, action: str, since: datetime, limit: int | None
) -> list[LogEntry]:
    """Newest first. A student's entries include those about the whole of their programs."""
    whom = func.coalesce(audit.c.student_id, case((audit.c.about_student, ERASED), else_=""))
    query = select(audit.c.at, audit.c.username, audit.c.action, audit.c.program, whom).where(
        audit.c.at >= since
    )
    if student_id:
        theirs = audit.c.program.in_(select(students.c.program).where(students.c.id == student_id))
        query = query.where(or_(audit.c.student_id == student_id, ~audit.c.about_student & theirs))
    for column, text in ((audit.c.username, username), (audit.c.action, action)):
        if text:
            query = query.where(column.icontains(text, autoescape=True))
    rows = connection.execute(query.order_by(audit.c.at.desc(), audit.c.id.desc()).limit(limit))
    return [LogEntry(*row) for row in rows]


def _insert(connection: Connection, entry: dict[str, object], ids: Sequence[str]) -> None:
    """An empty ID means the whole program."""
    known = people.known(connection, [student_id for student_id in ids if student_id])
    rows = [
        entry | {"student_id": student_id if student_id in known else None, "about_student": bool(student_id)}
        for student_id in ids
    ]
    if rows:
        connection.execute(insert(audit), rows)


def has_entry_at(connection: Connection, at: datetime) -> bool:
    """Times are to the microsecond, so one entry in common shows that two logs are of one database."""
    return connection.scalar(select(audit.c.id).where(audit.c.at == at).limit(1)) is not None


def latest_time(connection: Connection) -> datetime | None:
    latest: datetime | None = connection.scalar(select(func.max(audit.c.at)))
    return latest


def add_missing(source: Connection, target: Connection) -> None:
    """The entries of one log that the other lacks."""
    known = set(target.scalars(select(audit.c.at)))
    columns = [column for column in audit.columns if column is not audit.c.id]
    for rows in source.execute(select(*columns).order_by(audit.c.id)).partitions(_ENTRIES_AT_ONCE):
        if missing := [row._asdict() for row in rows if row.at not in known]:
            target.execute(insert(audit), missing)
