"""Term results: a student's GPA and credits in one term, where the courses are not on record."""

from dataclasses import replace

import numpy as np
from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    Connection,
    ForeignKeyConstraint,
    Integer,
    Table,
    func,
    select,
)

from core.records.policy import Meaning, term_gpa_mark
from core.records.records import NOT_GIVEN, Attempts, Records
from core.records.units import from_units
from db import bulk
from db.numbered import RowsOfStudents
from db.programs import Numbering, StoredProgram
from db.schema import metadata, of_numbered_student

term_results = Table(
    "term_results",
    metadata,
    Column("program_no", Integer, primary_key=True),
    Column("student_no", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),  # Among the student's attempts and results together.
    Column("term_no", Integer, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("gpa_units", Integer),  # All three are in ten-thousandths.
    Column("credit_units", Integer),
    Column("earned_units", Integer),  # NULL where all the credits were earned.
    of_numbered_student(),
    ForeignKeyConstraint(["program_no", "term_no"], ["terms.program_no", "terms.term_no"]),
    CheckConstraint("gpa_units >= 0 AND credit_units >= 0 AND earned_units >= 0", name="amounts"),
    sqlite_with_rowid=False,
)
_AMOUNTS = ("gpa_units", "credit_units", "earned_units")
_WHOLE = ("student_no", "position", "term_no", "finished")
_ROWS = RowsOfStudents(
    term_results,
    select(*term_results.c[_WHOLE], *(func.coalesce(term_results.c[name], NOT_GIVEN) for name in _AMOUNTS)),
    np.dtype([(name, "i4") for name in (*_WHOLE, *_AMOUNTS)]),
)


def added_to(
    records: Records, connection: Connection, stored: StoredProgram, numbering: Numbering
) -> Records:
    """Records that hold their attempts at courses, with the term results in their places among those."""
    program = records.program
    if program.term_result_course == NOT_GIVEN:
        return records
    rows = _ROWS.fetch(connection, stored.program_no, numbering.numbers)
    student = numbering.positions_of(rows["student_no"])
    order = np.lexsort((rows["position"], student))
    rows = rows[order]
    student = student[order]

    gpas, gpa_of_row = np.unique(rows["gpa_units"], return_inverse=True)
    marks = [term_gpa_mark(None if gpa == NOT_GIVEN else from_units(gpa)) for gpa in gpas.tolist()]
    mark_of_row = np.where(rows["finished"], np.array(marks, dtype=object)[gpa_of_row], "").tolist()
    if unseen := sorted(set(mark_of_row) - set(program.marks)):
        program = replace(program, marks=(*program.marks, *unseen))
    position_of = {mark: position for position, mark in enumerate(program.marks)}
    results = Attempts.of(
        student=student,
        course=np.full(len(rows), program.term_result_course),
        mark=np.array([position_of[mark] for mark in mark_of_row], dtype=np.int32),
        term=stored.terms.positions_of(rows["term_no"]),
        credits=rows["credit_units"],
        earned=rows["earned_units"],
    )

    # A result goes before the student's nth attempt at a course, where n is its position less the results before it.
    earlier_results = np.arange(len(rows)) - np.searchsorted(student, student)
    places = records.offsets[student] + rows["position"] - earlier_results
    places = np.minimum(places, records.offsets[student + 1])
    columns = {
        name: np.insert(values, places, getattr(results, name))
        for name, values in vars(records.attempts).items()
    }
    return Records(program, records.students, Attempts(**columns))


def add(connection: Connection, stored: StoredProgram, records: Records, numbering: Numbering) -> None:
    """For students who have none stored."""
    rows = np.flatnonzero(records.is_term_result)
    new = records.attempts.take(rows)
    meaning, points = records.program.mark_table[:, new.mark]
    columns: bulk.Columns = {
        "program_no": np.full(len(new), stored.program_no),
        "student_no": numbering.numbers_of(new.student),
        "position": rows - records.offsets[new.student],
        "term_no": stored.terms.numbers_of(new.term),
        "finished": meaning != Meaning.BLANK,
        "gpa_units": bulk.or_null(np.where(meaning == Meaning.GRADED, points, NOT_GIVEN), NOT_GIVEN),
        "credit_units": bulk.or_null(new.credits, NOT_GIVEN),
        "earned_units": bulk.or_null(new.earned, NOT_GIVEN),
    }
    bulk.append(connection, term_results, columns)
