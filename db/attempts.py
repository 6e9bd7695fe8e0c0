"""Attempts at courses, one row each, and the view that shows them to analysts."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import (
    CheckConstraint,
    Column,
    Connection,
    ForeignKeyConstraint,
    Index,
    Integer,
    SmallInteger,
    String,
    Table,
    func,
    select,
)

from core.records.policy import clean_mark
from core.records.records import NOT_GIVEN, Attempts, Records, Students
from db import attempt_labels, bulk
from db.numbered import RowsOfStudents
from db.programs import Numbering, StoredProgram
from db.schema import metadata, of_numbered_student, only_on

attempts = Table(
    "attempts",
    metadata,
    Column("program_no", Integer, primary_key=True),
    Column("student_no", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),  # Among the student's attempts, in order of time.
    Column("course_no", Integer, nullable=False),
    Column("term_no", Integer),
    Column("grade", String, nullable=False),  # Empty where there is none yet.
    Column("credit_units", Integer),  # Ten-thousandths of a credit, or NULL for the course's own.
    Column("repeat_flag", SmallInteger, nullable=False),
    of_numbered_student(),
    ForeignKeyConstraint(["program_no", "course_no"], ["courses.program_no", "courses.course_no"]),
    ForeignKeyConstraint(["program_no", "term_no"], ["terms.program_no", "terms.term_no"]),
    CheckConstraint("credit_units >= 0", name="credits"),
    CheckConstraint("repeat_flag BETWEEN 0 AND 6", name="repeat_flag"),
    # PostgreSQL would otherwise read all of a program's deleted attempts again for each course that goes.
    only_on("postgresql", Index("ix_attempts_course", "program_no", "course_no")),
    sqlite_with_rowid=False,
)

GRADES_VIEW = """
CREATE VIEW grades AS
SELECT students.id AS student_id, students.program, courses.code AS course, terms.name AS term, attempts.grade,
    CAST(COALESCE(attempts.credit_units, courses.credit_units) AS DOUBLE PRECISION) / 10000 AS credits
FROM attempts
JOIN students ON students.program_no = attempts.program_no AND students.student_no = attempts.student_no
JOIN courses ON courses.program_no = attempts.program_no AND courses.course_no = attempts.course_no
LEFT JOIN terms ON terms.program_no = attempts.program_no AND terms.term_no = attempts.term_no
"""

_ROWS = RowsOfStudents(
    attempts,
    select(
        attempts.c.student_no,
        attempts.c.course_no,
        func.coalesce(attempts.c.term_no, NOT_GIVEN),
        attempts.c.grade,
        func.coalesce(attempts.c.credit_units, NOT_GIVEN),
        attempts.c.repeat_flag,
    ).order_by(attempts.c.student_no, attempts.c.position),
    np.dtype(
        [
            ("student", "i4"),
            ("course", "i4"),
            ("term", "i4"),
            ("grade", "O"),
            ("credits", "i4"),
            ("flag", "i1"),
        ]
    ),
)
_KEYS = RowsOfStudents(
    attempts,
    select(attempts.c.student_no, attempts.c.position).order_by(attempts.c.student_no, attempts.c.position),
    np.dtype([("student_no", "i4"), ("position", "i4")]),
)


def load(connection: Connection, stored: StoredProgram, students: Students, numbering: Numbering) -> Records:
    """These students with their attempts."""
    rows = _ROWS.fetch(connection, stored.program_no, numbering.numbers)

    # A grade that was repaired by hand may be a mark that the program has not seen.
    grades = rows["grade"].tolist()
    mark_of = {grade: clean_mark(grade) for grade in set(grades)}
    program = stored.program
    if unseen := sorted(set(mark_of.values()) - set(program.marks)):
        program = replace(program, marks=(*program.marks, *unseen))
    position_of = {grade: program.marks.index(mark) for grade, mark in mark_of.items()}

    found = Attempts.of(
        student=numbering.positions_of(rows["student"]),
        course=stored.courses.positions_of(rows["course"]),
        term=stored.terms.positions_of(rows["term"]),
        mark=np.fromiter(map(position_of.__getitem__, grades), dtype=np.int32),
        credits=rows["credits"],
        flag=rows["flag"],
        **_labels(connection, stored, numbering),
    )
    return Records(program, students, found.take(np.argsort(found.student, kind="stable")))


def _labels(connection: Connection, stored: StoredProgram, numbering: Numbering) -> dict[str, Any]:
    """Columns in the order of `_ROWS`, or none where these students have only plain attempts."""
    labels = attempt_labels.ROWS.fetch(connection, stored.program_no, numbering.numbers)
    if not len(labels):
        return {}
    keys = _key(_KEYS.fetch(connection, stored.program_no, numbering.numbers))
    labels = labels[np.isin(_key(labels), keys)]  # An attempt may have been deleted by hand.
    columns: dict[str, Any] = {name: np.full(len(keys), "", dtype=object) for name in ("section", "title")}
    columns["part"] = np.zeros(len(keys), dtype=np.int16)
    rows = np.searchsorted(keys, _key(labels))
    for name, column in columns.items():
        column[rows] = labels[name]
    return columns


def _key(rows: Any) -> Any:
    return rows["student_no"].astype(np.int64) << 32 | rows["position"]


def add(connection: Connection, stored: StoredProgram, records: Records, numbering: Numbering) -> None:
    """For students who have none stored. Term results are left to their own table."""
    new = records.attempts
    grades = [records.program.mark_text(mark) for mark in range(len(records.program.marks))]
    columns = {
        "program_no": np.full(len(new), stored.program_no),
        "student_no": numbering.numbers_of(new.student),
        "position": np.arange(len(new)) - records.offsets[new.student],
        "course_no": stored.courses.numbers_of(new.course),
        "term_no": bulk.or_null(stored.terms.numbers_of(new.term), NOT_GIVEN),
        "grade": np.array(grades, dtype=object)[new.mark],
        "credit_units": bulk.or_null(new.credits, NOT_GIVEN),
        "repeat_flag": new.flag,
    }
    if records.is_term_result.any():
        columns = {name: values[~records.is_term_result] for name, values in columns.items()}
    bulk.append(connection, attempts, columns)
    attempt_labels.add(connection, stored, records, numbering)
