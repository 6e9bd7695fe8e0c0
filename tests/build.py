"""Small records, written the way a test reads."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from core.records.changes import changes_between
from core.records.inference import settle
from core.records.policy import clean_mark
from core.records.presets import PRESETS
from core.records.program import Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Students
from core.records.terms import Term, term_time
from core.records.units import to_units
from db import programs, students
from db.records import save

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def real_file(name):
    """Real student records cannot be committed, so a test that needs them skips where they are absent."""
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"{name} holds real records and is not part of the project")
    return SHARED_DATA / name


def row(student, course, grade, credits=None, term=None, flag=RepeatFlag.NONE):
    return student, course, grade, credits, term, flag


def records_of(rows, policy=PRESETS["4.0"], courses=(), name="Test", **settings):
    """Settled records from (student, course, grade[, credits[, term[, flag]]]) rows."""
    rows = sorted((row(*values) for values in rows), key=lambda r: (r[0], term_time(r[4]) if r[4] else 0))
    ids, marks = sorted({r[0] for r in rows}), sorted({clean_mark(r[2]) for r in rows})
    terms = sorted({r[4] for r in rows if r[4]})
    catalogue = (
        {c.code: c for c in courses} | {r[1]: Course(r[1]) for r in rows} | {c.code: c for c in courses}
    )
    codes, position = list(catalogue), {student: index for index, student in enumerate(ids)}
    columns = [
        (
            position[student],
            codes.index(course),
            terms.index(term) if term else NOT_GIVEN,
            marks.index(clean_mark(grade)),
            NOT_GIVEN if credits is None else to_units(Decimal(str(credits))),
            flag,
        )
        for student, course, grade, credits, term, flag in rows
    ]
    program = Program(
        name, policy, tuple(catalogue.values()), tuple(Term(t, term_time(t)) for t in terms), tuple(marks)
    )
    attempts = Attempts(*np.array(columns, dtype=np.int32).reshape(-1, 6).T)
    return settle(Records(replace(program, **settings), Students.named(ids), attempts))


def listed_course(code, year=1, credits=3, required=True, **rest):
    """A course as a catalogue states it."""
    stated = frozenset({"year", "credits", "required"})
    return Course(code, year=year, credits=Decimal(credits), required=required, given=stated, **rest)


def store(db, records, by="admin"):
    with db.write() as connection:
        stored = programs.load(connection, records.program.name)
        before = stored and students.load(connection, stored.program)
        save(connection, changes_between(before, records), by)
