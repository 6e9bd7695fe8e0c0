"""Students: one row for each program that a student has been in."""

from itertools import count
from typing import Any

import numpy as np
from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Connection,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    SmallInteger,
    String,
    Table,
    UniqueConstraint,
    bindparam,
    func,
    select,
)

from core.records.program import Program
from core.records.records import DATED_DETAILS, NOT_GIVEN, TEXT_DETAILS, Records, Students
from db import attempts, bulk, numbered, people, programs, scores, term_results
from db.programs import Numbering, StoredProgram
from db.schema import metadata

_SAID_AT = [f"{detail}_said_at" for detail in DATED_DETAILS]

students = Table(
    "students",
    metadata,
    Column("program", String, primary_key=True),
    Column("id", String, ForeignKey(people.people.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    Column("program_no", Integer, nullable=False),
    Column("student_no", Integer, nullable=False),
    Column("name", String, nullable=False),
    Column("email", String, nullable=False),
    Column("advisor", String, nullable=False),
    Column("advisor_key", String, nullable=False),
    Column("cohort", String, nullable=False),
    Column("group", String, nullable=False),
    Column("track", String, nullable=False),
    Column("graduated_on", String, nullable=False),
    Column("status", SmallInteger, nullable=False),
    Column("status_given", Boolean, nullable=False),
    Column("recorded_gpa", BigInteger),  # In ten-thousandths.
    Column("first_term", Double),  # These are times, as in `terms`.
    Column("last_term", Double),
    Column("moved_after", Double),
    *(Column(name, Double) for name in _SAID_AT),
    ForeignKeyConstraint(
        ["program", "program_no"],
        ["programs.name", "programs.program_no"],
        ondelete="CASCADE",
        onupdate="CASCADE",
    ),
    UniqueConstraint("program_no", "student_no"),
    CheckConstraint("status BETWEEN 0 AND 3", name="status"),
    Index("ix_students_advisor", "advisor_key", "program", "id"),
)

# The columns that are a column of `Students` too, each with its type there.
_DETAILS: dict[str, type] = {
    "id": object,
    **dict.fromkeys(TEXT_DETAILS, object),
    "status": np.int8,
    "status_given": np.bool_,
    "recorded_gpa": np.int64,
}
_TIMES = ("first_term", "last_term", "moved_after")
_NULL_IF_NOT_GIVEN = ("recorded_gpa",)

_ALL = select(
    *(
        func.coalesce(students.c[n], NOT_GIVEN) if n in _NULL_IF_NOT_GIVEN else students.c[n]
        for n in _DETAILS
    ),
    *students.c[*_TIMES, *_SAID_AT],
    students.c.student_no,
).where(students.c.program == bindparam("program"))
_ONE = _ALL.where(students.c.id == bindparam("student_id"))


def advisor_key(advisor: str) -> str:
    return " ".join(advisor.casefold().split())


def load(
    connection: Connection, program: Program, *, student_id: str | None = None, status: int | None = None
) -> Records:
    """A program's students in order of ID: all, or narrowed by ID or status."""
    stored = programs.get(connection, program.name)
    query = _ALL if student_id is None else _ONE
    if status is not None:
        query = query.where(students.c.status == int(status))
    rows = connection.execute(query, {"program": program.name, "student_id": student_id}).all()
    # Sorted here, because each engine has its own idea of the order of text.
    rows = sorted(rows, key=lambda row: row[0])
    *columns, student_nos = zip(*rows, strict=True) if rows else [()] * len(query.selected_columns)
    numbering = Numbering(student_nos)
    column_of = dict(zip((*_DETAILS, *_TIMES, *_SAID_AT), columns, strict=True))
    details: dict[str, Any] = {name: np.array(column_of[name], dtype=kind) for name, kind in _DETAILS.items()}
    details |= {name: np.array(column_of[name], dtype=float) for name in _TIMES}  # NULL becomes NaN.
    details["said_at"] = np.array([column_of[name] for name in _SAID_AT], dtype=float).T
    found = Students(**details, scores=scores.load(connection, stored.program_no, numbering))
    records = attempts.load(connection, stored, found, numbering)
    return _in_order_of_time(term_results.added_to(records, connection, stored, numbering))


def _in_order_of_time(records: Records) -> Records:
    """They are stored so, unless a row was added or a term corrected by hand."""
    found = records.attempts
    times = np.nan_to_num(records.program.term_times, nan=-1)[found.term]
    if not ((np.diff(times) < 0) & (np.diff(found.student) == 0)).any():
        return records
    return Records(records.program, records.students, found.take(np.lexsort((times, found.student))))


def numbers(connection: Connection, program: str) -> dict[str, int]:
    """Each student's number, by ID."""
    query = select(students.c.id, students.c.student_no).where(students.c.program == program)
    return dict(connection.execute(query).all())


def save(
    connection: Connection, stored: StoredProgram, changed: Students, known: dict[str, int]
) -> dict[str, int]:
    """Add or replace these students, but not their attempts. Gives `known` with the new students' numbers."""
    ids = changed.id.tolist()
    is_new = np.array([student not in known for student in ids], dtype=bool)
    new_ids = changed.id[is_new].tolist()
    known = known | dict(zip(new_ids, count(max(known.values(), default=0) + 1), strict=False))

    people.add(connection, new_ids)
    bulk.append(connection, students, _columns(stored, changed.take(is_new), known))
    bulk.upsert(connection, students, bulk.as_rows(_columns(stored, changed.take(~is_new), known)))
    numbered.remove(connection, scores.scores, stored.program_no, [known[i] for i in changed.id[~is_new]])
    scores.add(connection, stored.program_no, changed.scores, Numbering(tuple(known[i] for i in ids)))
    return known


def _columns(stored: StoredProgram, some: Students, number_of: dict[str, int]) -> bulk.Columns:
    columns = {name: getattr(some, name) for name in _DETAILS}
    for name in _NULL_IF_NOT_GIVEN:
        columns[name] = bulk.or_null(columns[name], NOT_GIVEN)
    times = {name: getattr(some, name) for name in _TIMES} | dict(zip(_SAID_AT, some.said_at.T, strict=True))
    columns |= {name: np.where(np.isnan(values), np.array(None), values) for name, values in times.items()}
    key_of = {advisor: advisor_key(advisor) for advisor in set(some.advisor.tolist())}
    return columns | {
        "program": [stored.program.name] * len(some),
        "program_no": [stored.program_no] * len(some),
        "student_no": [number_of[student] for student in some.id.tolist()],
        "advisor_key": [key_of[advisor] for advisor in some.advisor.tolist()],
    }
