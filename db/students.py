"""Students. Each row carries that student's attempts, packed, so 4 million grades load as 100,000 rows."""

import math
from collections.abc import Sequence
from functools import lru_cache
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
    Index,
    LargeBinary,
    Select,
    SmallInteger,
    String,
    Table,
    bindparam,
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
    Column("advisor_key", String, nullable=False),
    Column("scores", LargeBinary, nullable=False),
    Column("attempts", LargeBinary, nullable=False),
    Index("ix_students_advisor", "advisor_key", "program", "id"),
)
RECORD = (*_TEXTS, *_NUMBERS, "scores", "attempts")


def advisor_key(advisor: str) -> str:
    return " ".join(advisor.casefold().split())


def own_students(user: User) -> ColumnElement[bool]:
    """A student's own row, or those whose advisor column names this advisor."""
    if user.role == Role.STUDENT:
        return students.c.id == user.student_id if user.student_id else false()
    key = advisor_key(user.advises_as or user.username)
    return students.c.advisor_key == key if key else false()


def whole_programs(user: User) -> list[str]:
    return sorted(user.programs) if user.role == Role.ADVISOR else []


def visible_to(user: User) -> ColumnElement[bool]:
    """The rows that this user may see."""
    if user.role == Role.ADMIN:
        return true()
    whole = whole_programs(user)
    return or_(own_students(user), students.c.program.in_(whole)) if whole else own_students(user)


# Building a statement costs more than running it, so those that every click needs are built once.
@lru_cache(1024)
def _find(user: User) -> Select[str, int]:
    whose = students.c.id == bindparam("student_id")
    return (
        select(students.c.program, students.c.status)
        .where(whose, visible_to(user))
        .order_by(students.c.program)
    )


@lru_cache(1024)
def _programs_with_own(user: User) -> Select[str]:
    own = select(students.c.id).where(students.c.program == programs.c.name, own_students(user)).exists()
    return select(programs.c.name).where(own)


_ALL = select(*students.c[RECORD]).where(students.c.program == bindparam("program"))
_ONE = _ALL.where(students.c.id == bindparam("student_id"))


def programs_of(connection: Connection, user: User, student_id: str) -> list[tuple[str, int]]:
    """The programs in which this user may see the student, each with the student's status there."""
    return [(row.program, row.status) for row in connection.execute(_find(user), {"student_id": student_id})]


def programs_open_to(connection: Connection, user: User) -> set[str]:
    """For anyone but an admin, who has them all."""
    return {*connection.scalars(_programs_with_own(user)), *whole_programs(user)}


def load(
    connection: Connection, program: Program, *, student_id: str | None = None, status: int | None = None
) -> Records:
    """A program's students in order of ID: all, or narrowed by ID or status."""
    query = _ALL if student_id is None else _ONE
    if status is not None:
        query = query.where(students.c.status == int(status))
    rows = connection.execute(query, {"program": program.name, "student_id": student_id}).all()
    # Sorted here, because each engine has its own idea of the order of text.
    return unpack(program, sorted(rows, key=lambda row: row[0]))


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
