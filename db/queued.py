"""When students came on to their program's queue. The queue itself is worked out afresh, and keeps no history."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Column, Connection, DateTime, String, Table, and_, func, select

from core.outcomes.advising import LOOKING_BACK, Wait
from db.bulk import upsert
from db.contacts import contacts
from db.schema import metadata, of_student

queued = Table(
    "queued",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("queued_at", DateTime, nullable=False),  # It is noted afresh once it is a year old.
    of_student(),
)


def note(connection: Connection, program: str, ids: Sequence[str], now: datetime) -> None:
    """These students are on the queue now."""
    recent = select(queued.c.student_id).where(
        queued.c.program == program, queued.c.queued_at > now - LOOKING_BACK
    )
    new = sorted(set(ids).difference(connection.scalars(recent)))
    if new:
        upsert(
            connection, queued, [{"program": program, "student_id": each, "queued_at": now} for each in new]
        )


def waits(connection: Connection, now: datetime) -> dict[str, list[Wait]]:
    """By program, for each student who was queued in the last year."""
    since = and_(contacts.c.student_id == queued.c.student_id, contacts.c.made_at >= queued.c.queued_at)
    query = (
        select(queued.c.program, queued.c.queued_at, func.min(contacts.c.made_at))
        .outerjoin(contacts, and_(contacts.c.program == queued.c.program, since))
        .where(queued.c.queued_at > now - LOOKING_BACK)
        .group_by(queued.c.program, queued.c.student_id, queued.c.queued_at)
    )
    found: dict[str, list[Wait]] = defaultdict(list)
    for program, queued_at, contacted_at in connection.execute(query):
        found[program].append(None if contacted_at is None else contacted_at - queued_at)
    return found
