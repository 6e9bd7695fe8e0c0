"""A program's courses and terms. Each has a number within its program, which it keeps for good."""

from collections.abc import Sequence
from dataclasses import fields
from itertools import count
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    CheckConstraint,
    Column,
    Connection,
    Double,
    ForeignKey,
    Integer,
    String,
    Table,
    UniqueConstraint,
    delete,
    select,
)

from core.records.program import Course
from core.records.terms import Term
from core.records.units import from_units, to_units
from db import bulk
from db.schema import metadata

courses = Table(
    "courses",
    metadata,
    Column("program_no", Integer, ForeignKey("programs.program_no", ondelete="CASCADE"), primary_key=True),
    Column("course_no", Integer, primary_key=True, autoincrement=False),
    Column("position", Integer, nullable=False),
    Column("code", String, nullable=False),
    Column("title", String, nullable=False),
    Column("year", Integer, nullable=False),
    Column("credit_units", Integer, nullable=False),  # Ten-thousandths of a credit.
    Column("required", Boolean, nullable=False),
    Column("given", JSON, nullable=False),  # The names of what was stated, and so is not worked out.
    Column("min_grade", String),
    Column("core", Boolean),
    Column("repeatable", Boolean, nullable=False),
    Column("pass_fail", Boolean, nullable=False),
    Column("same_as", String),
    Column("foreign", Boolean, nullable=False),
    Column("track", String),
    Column("from_cohort", String),
    Column("to_cohort", String),
    Column("prerequisites", String),
    Column("offered", String),
    Column("choice", String),
    Column("choose", Integer),
    UniqueConstraint("program_no", "code"),
    CheckConstraint("year >= 1", name="year"),
    CheckConstraint("credit_units >= 0", name="credits"),
)
terms = Table(
    "terms",
    metadata,
    Column("program_no", Integer, ForeignKey("programs.program_no", ondelete="CASCADE"), primary_key=True),
    Column("term_no", Integer, primary_key=True, autoincrement=False),
    Column("position", Integer, nullable=False),
    Column("name", String, nullable=False),
    Column("time", Double, nullable=False),  # In years. It orders the terms.
    Column("open", Boolean, nullable=False),
    Column("held_open", Boolean, nullable=False),
    UniqueConstraint("program_no", "name"),
)


def load_courses(connection: Connection, program_no: int) -> dict[int, Course]:
    """By number, in the program's order."""
    found = {}
    for row in _rows(connection, courses, program_no):
        row["credits"] = from_units(row["credit_units"])
        row["given"] = frozenset(row["given"])
        found[row["course_no"]] = Course(**{field.name: row[field.name] for field in fields(Course)})
    return found


def load_terms(connection: Connection, program_no: int) -> dict[int, Term]:
    """By number, in the program's order."""
    return {
        row["term_no"]: Term(**{field.name: row[field.name] for field in fields(Term)})
        for row in _rows(connection, terms, program_no)
    }


def save_courses(connection: Connection, program_no: int, listed: Sequence[Course]) -> None:
    rows = []
    for course in listed:
        row = {field.name: getattr(course, field.name) for field in fields(Course)}
        row["credit_units"] = to_units(row.pop("credits"))
        row["given"] = sorted(course.given)
        rows.append(row)
    _save(connection, courses, program_no, rows, number="course_no", label="code")


def save_terms(connection: Connection, program_no: int, listed: Sequence[Term]) -> None:
    rows = [{field.name: getattr(term, field.name) for field in fields(Term)} for term in listed]
    _save(connection, terms, program_no, rows, number="term_no", label="name")


def _rows(connection: Connection, table: Table, program_no: int) -> list[dict[str, Any]]:
    query = select(table).where(table.c.program_no == program_no).order_by(table.c.position)
    return [row._asdict() for row in connection.execute(query)]


def _save(
    connection: Connection, table: Table, program_no: int, rows: list[dict[str, Any]], number: str, label: str
) -> None:
    """Make these the program's rows. Leaving out one that an attempt still refers to is refused."""
    stored = {row[label]: row for row in _rows(connection, table, program_no)}
    unused_numbers = count(max((row[number] for row in stored.values()), default=0) + 1)
    changed = []
    for position, row in enumerate(rows):
        was = stored.pop(row[label], None)
        keys = {"program_no": program_no, number: was[number] if was else next(unused_numbers)}
        now = keys | {"position": position} | row
        if now != was:
            changed.append(now)
    for gone in bulk.in_lists([row[number] for row in stored.values()]):
        connection.execute(delete(table).where(table.c.program_no == program_no, table.c[number].in_(gone)))
    bulk.upsert(connection, table, changed)
