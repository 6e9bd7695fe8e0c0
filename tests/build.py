"""Small records, written the way a test reads."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

from core.records.changes import changes_between
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.policy import clean_mark, term_gpa_mark
from core.records.presets import PRESETS
from core.records.program import TERM_RESULT, Course, Program
from core.records.records import NOT_GIVEN, Attempts, Records, RepeatFlag, Students
from core.records.terms import Term, term_time
from core.records.units import UNIT, to_units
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
    names = ("student", "course", "term", "mark", "credits", "flag")
    attempts = Attempts.of(
        **dict(zip(names, np.array(columns, dtype=np.int32).reshape(-1, 6).T, strict=True))
    )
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


def as_term_results(records):
    """The same students, with each term's GPA and credits in place of its courses."""
    ledger, old = Ledger(records), records.attempts
    pairs, row = np.unique(np.column_stack((old.student, old.term)), axis=0, return_inverse=True)
    credits = np.bincount(row, ledger.credits * ledger.graded).astype(np.int32)
    points = np.bincount(row, ledger.quality_points * ledger.graded)
    gpas = [
        round(Decimal(p) / (int(c) * UNIT), 2) if c else None for p, c in zip(points, credits, strict=True)
    ]
    marks, mark = np.unique([term_gpa_mark(gpa) for gpa in gpas], return_inverse=True)
    attempts = Attempts.of(
        student=pairs[:, 0],
        course=np.zeros(len(pairs), dtype=np.int32),
        mark=mark,
        term=pairs[:, 1],
        credits=credits,
        earned=np.bincount(row, ledger.earnings).astype(np.int32),
    )
    program = Program(
        records.program.name,
        records.program.policy,
        (TERM_RESULT,),
        records.program.terms,
        tuple(marks.tolist()),
    )
    return settle(Records(program, records.students, attempts))
