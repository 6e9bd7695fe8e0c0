"""Advisors' contacts with students."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Date,
    DateTime,
    Index,
    Integer,
    String,
    Table,
    Text,
    delete,
    insert,
    select,
    tuple_,
)

from core.caseload.contacts import Contact
from core.records.records import Status
from db import bulk
from db.schema import FREE_TEXT, USERNAME, metadata, of_student
from db.students import students
from db.visibility import former_programs

contacts = Table(
    "contacts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("program", String, nullable=False),
    Column("student_id", String, nullable=False),
    Column("made_at", DateTime),
    Column("made_by", String, nullable=False, info=USERNAME),
    Column("outcome", String, nullable=False),
    Column("note", Text, nullable=False, info=FREE_TEXT),
    Column("follow_up", Date),
    Column("evidence", JSON, nullable=False),
    Column("was_queued", Boolean, nullable=False),
    of_student(),
    Index("ix_contacts_student", "program", "student_id"),
    sqlite_autoincrement=True,  # A late undo must not find another contact under the same ID.
)


def add(connection: Connection, contact: Contact) -> int:
    """Gives the new ID. That of `contact` is ignored."""
    values = {name: value for name, value in asdict(contact).items() if name != "id"}
    new_id: int = connection.execute(insert(contacts).values(values).returning(contacts.c.id)).scalar_one()
    return new_id


def remove(connection: Connection, contact_id: int) -> None:
    connection.execute(delete(contacts).where(contacts.c.id == contact_id))


def of_one(connection: Connection, program: str, student_id: str) -> list[Contact]:
    """The latest first. Like notes, they follow a student through a change of major."""
    programs = [program, *former_programs(connection, student_id, program)]
    return _load(connection, contacts.c.program.in_(programs), contacts.c.student_id == student_id)


def by_student(
    connection: Connection, program: str, ids: Sequence[str] | None = None
) -> dict[str, list[Contact]]:
    """Each student's latest first. One who has changed major has them in the new program, and not in the old."""
    here = select(students.c.id).where(students.c.program == program, students.c.status != int(Status.MOVED))
    parts = [here] if ids is None else [here.where(students.c.id.in_(some)) for some in bulk.in_lists(ids)]
    anywhere = students.alias()
    found = defaultdict(list)
    for part in parts:
        places = select(anywhere.c.program, anywhere.c.id).where(anywhere.c.id.in_(part))
        for contact in _load(connection, tuple_(contacts.c.program, contacts.c.student_id).in_(places)):
            student_id = contact.student_id
            if contact.program == program or contact.program in former_programs(
                connection, student_id, program
            ):
                found[student_id].append(contact)
    return dict(found)


def _load(connection: Connection, *which: ColumnElement[bool]) -> list[Contact]:
    rows = connection.execute(select(contacts).where(*which).order_by(contacts.c.id.desc()))
    return [Contact(**row) for row in rows.mappings()]
