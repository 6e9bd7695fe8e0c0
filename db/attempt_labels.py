"""The section, own title and part of those attempts that have one. A plain attempt has no row, and costs nothing."""

import numpy as np
from sqlalchemy import CheckConstraint, Column, Connection, Integer, String, Table, select

from core.records.records import Records
from db import bulk
from db.numbered import RowsOfStudents
from db.programs import Numbering, StoredProgram
from db.schema import metadata, of_numbered_student

attempt_labels = Table(
    "attempt_labels",
    metadata,
    Column("program_no", Integer, primary_key=True),
    Column("student_no", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),  # As in `attempts`.
    Column("section", String, nullable=False),
    Column("title", String, nullable=False),  # Empty for the course's own.
    Column("part", Integer, nullable=False),  # Only an attempt at the same part of a course is a retake.
    of_numbered_student(),
    CheckConstraint("part >= 0", name="part"),
    sqlite_with_rowid=False,
)
LABELS = ("section", "title", "part")
_ROW = np.dtype([("student_no", "i4"), ("position", "i4"), ("section", "O"), ("title", "O"), ("part", "i4")])
ROWS = RowsOfStudents(attempt_labels, select(*attempt_labels.c["student_no", "position", *LABELS]), _ROW)


def add(connection: Connection, stored: StoredProgram, records: Records, numbering: Numbering) -> None:
    """For students who have none stored."""
    every = records.attempts
    rows = np.flatnonzero((every.section != "") | (every.title != "") | (every.part != 0))
    student = every.student[rows]
    columns = {
        "program_no": np.full(len(rows), stored.program_no),
        "student_no": numbering.numbers_of(student),
        "position": rows - records.offsets[student],
    }
    bulk.append(connection, attempt_labels, columns | {name: getattr(every, name)[rows] for name in LABELS})
