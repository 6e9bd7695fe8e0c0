"""Students. Each row carries that student's attempts, packed, so 4 million grades load as 100,000 rows."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    ForeignKey,
    LargeBinary,
    SmallInteger,
    String,
    Table,
    delete,
    false,
    or_,
    select,
    true,
)

from core.records.program import Program
from core.records.records import Attempts, Records, Students
from core.users import Role, User
from db.bulk import upsert
from db.programs import programs
from db.schema import metadata

PACKED = np.dtype([("course", "<i4"), ("term", "<i2"), ("mark", "<i4"), ("credits", "<i4"), ("flag", "i1")])
_TEXTS = ("id", "name", "email", "advisor", "cohort", "group")
_NUMBERS = {"status": np.int8, "status_given": np.bool_, "recorded_gpa": np.int64}

students = Table(
    "students",
    metadata,
    Column("program", String, ForeignKey(programs.c.name, ondelete="CASCADE"), primary_key=True),
    Column("id", String, primary_key=True, index=True),
    *(Column(name, String, nullable=False) for name in _TEXTS[1:]),
    Column("status", SmallInteger, nullable=False),
    Column("status_given", Boolean, nullable=False),
    Column("recorded_gpa", BigInteger, nullable=False),
    Column("advisor_key", String, nullable=False, index=True),
    Column("scores", LargeBinary, nullable=False),
    Column("attempts", LargeBinary, nullable=False),
)
RECORD = (*_TEXTS, *_NUMBERS, "scores", "attempts")


def advisor_key(advisor: str) -> str:
    return " ".join(advisor.casefold().split())


def visible_to(user: User, table: Table = students) -> ColumnElement[bool]:
    """The rows that this user may see, in any table with a student's program, id and advisor_key."""
    if user.role == Role.ADMIN:
        return true()
    if user.role == Role.STUDENT:
        return table.c.id == user.student_id if user.student_id else false()
    key = advisor_key(user.advises_as or user.username)
    return or_(table.c.advisor_key == key if key else false(), table.c.program.in_(sorted(user.programs)))


def programs_of(connection: Connection, user: User, student_id: str) -> list[tuple[str, int]]:
    """The programs in which this user may see the student, each with the student's status there."""
    query = select(students.c.program, students.c.status).where(students.c.id == student_id, visible_to(user))
    return [(row.program, row.status) for row in connection.execute(query.order_by(students.c.program))]


def programs_with_visible_students(connection: Connection, user: User) -> set[str]:
    someone = select(students.c.id).where(students.c.program == programs.c.name, visible_to(user)).exists()
    return set(connection.scalars(select(programs.c.name).where(someone)))


def load(
    connection: Connection,
    program: Program,
    *,
    student_id: str | None = None,
    status: int | None = None,
    user: User | None = None,
) -> Records:
    """A program's students in order of ID: all, or narrowed by ID, status or who may see them."""
    query = select(*students.c[RECORD]).where(students.c.program == program.name)
    if student_id is not None:
        query = query.where(students.c.id == student_id)
    if status is not None:
        query = query.where(students.c.status == int(status))
    if user is not None:
        query = query.where(visible_to(user))
    # Sorted here, because each engine has its own idea of the order of text.
    return unpack(program, sorted(connection.execute(query).all(), key=lambda row: row[0]))


def save(connection: Connection, records: Records) -> None:
    """Add or replace these students, whole. Save their program in the same transaction."""
    columns = pack(records)
    keys = {advisor: advisor_key(advisor) for advisor in set(columns["advisor"])}
    columns |= {
        "program": [records.program.name] * len(records),
        "advisor_key": [keys[a] for a in columns["advisor"]],
    }
    upsert(connection, students, columns)


def pack(records: Records) -> dict[str, list[Any]]:
    """The columns of RECORD, with one value for each student."""
    people, attempts = records.students, records.attempts
    packed = np.empty(len(attempts), dtype=PACKED)
    for name in PACKED.names or ():
        packed[name] = getattr(attempts, name)
    data, ends = packed.tobytes(), (records.offsets * PACKED.itemsize).tolist()
    scores = zip(*(values.tolist() for values in people.scores.values()), strict=True)
    return {name: getattr(people, name).tolist() for name in (*_TEXTS, *_NUMBERS)} | {
        "scores": [_pack_scores(list(people.scores), row) for row in scores] or [b"{}"] * len(people),
        "attempts": [data[start:end] for start, end in pairwise(ends)],
    }


def remove(connection: Connection, program: str, ids: Sequence[str]) -> None:
    for start in range(0, len(ids), 10_000):
        chosen = students.c.id.in_(ids[start : start + 10_000])
        connection.execute(delete(students).where(students.c.program == program, chosen))


def _pack_scores(names: list[str], values: tuple[float, ...]) -> bytes:
    return msgspec.json.encode({name: v for name, v in zip(names, values, strict=True) if not math.isnan(v)})


def unpack(program: Program, rows: Sequence[Sequence[Any]]) -> Records:
    """From rows of the columns of RECORD."""
    *plain, scores, blobs = zip(*rows, strict=True) if rows else [()] * len(RECORD)
    types: dict[str, Any] = dict.fromkeys(_TEXTS, object) | _NUMBERS
    columns: dict[str, Any] = {
        name: np.array(values, dtype=kind) for (name, kind), values in zip(types.items(), plain, strict=True)
    }
    each = msgspec.json.decode(b"[%b]" % b",".join(scores))
    columns["scores"] = {
        name: np.array([own.get(name, np.nan) for own in each]) for name in sorted(set().union(*each))
    }
    packed = np.frombuffer(b"".join(blobs), dtype=PACKED)
    counts = np.fromiter(map(len, blobs), dtype=np.int64) // PACKED.itemsize
    attempts = Attempts(
        student=np.repeat(np.arange(len(rows), dtype=np.int32), counts),
        **{name: packed[name].copy() for name in PACKED.names or ()},
    )
    return Records(program, Students(**columns), attempts)
