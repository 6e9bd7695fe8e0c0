"""What the latest imports replaced, so that they can be undone."""

import numpy as np
from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    SmallInteger,
    String,
    Table,
    delete,
    func,
    insert,
    select,
    union,
    update,
)

from core.arrays import Ints
from core.intake.undo import Trace, stated_statuses
from core.plain import from_json, to_json
from core.records.changes import Changes
from core.records.program import Program
from core.records.records import NOT_GIVEN
from db import bulk
from db.contacts import contacts
from db.imports import import_programs, imports
from db.notes import notes
from db.plans import plans
from db.schema import metadata, of_student
from db.student_documents import from_documents, to_documents
from db.waivers import waivers

UNDOABLE = 5  # The latest imports of each program. Older ones keep their line in the history only.

import_students = Table(
    "import_students",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("import_id", Integer, ForeignKey(imports.c.id, ondelete="CASCADE"), primary_key=True),
    Column("changes", Integer, nullable=False),  # Grades that it added or corrected.
    Column("status_after", SmallInteger, nullable=False),
    Column("before", LargeBinary),  # NULL for a student who came with this import.
    of_student(),
)


def keep(connection: Connection, import_id: int, changes: Changes, new_grades: Ints) -> None:
    """For one program, after its records are saved. `new_grades` counts each student's."""
    program = changes.after.program
    touched = np.flatnonzero(changes.touched)
    was_at = changes.was_at[touched]
    documents = np.full(len(touched), None, dtype=object)
    states = {"after": to_json(program)}
    if changes.before is not None:
        states["before"] = to_json(changes.before.program)
        known = was_at != NOT_GIVEN
        documents[known] = np.array(to_documents(changes.before.take(was_at[known])), dtype=object)
    connection.execute(insert(import_programs).values(import_id=import_id, program=program.name, **states))
    rows: bulk.Columns = {
        "program": [program.name] * len(touched),
        "student_id": changes.after.students.id[touched],
        "import_id": [import_id] * len(touched),
        "changes": new_grades[touched],
        "status_after": stated_statuses(changes.after.students)[touched],
        "before": documents,
    }
    bulk.append(connection, import_students, rows)


def forget_old(connection: Connection) -> None:
    """A trace is kept whole while any of its programs may need it, since half an import cannot be undone."""
    columns = import_programs.c
    age = func.row_number().over(partition_by=columns.program, order_by=columns.import_id.desc())
    kept = select(columns.import_id, age.label("age")).where(columns.after.is_not(None)).subquery()
    too_old = select(kept.c.import_id).group_by(kept.c.import_id).having(func.min(kept.c.age) > UNDOABLE)
    for import_id in connection.scalars(too_old).all():
        _forget_students(connection, import_id)
        connection.execute(
            update(import_programs).where(columns.import_id == import_id).values(before=None, after=None)
        )


def remove(connection: Connection, import_id: int) -> None:
    _forget_students(connection, import_id)
    connection.execute(delete(import_programs).where(import_programs.c.import_id == import_id))


def load(connection: Connection, import_id: int, program: str) -> Trace:
    states = connection.execute(select(import_programs).filter_by(import_id=import_id, program=program)).one()
    rows = connection.execute(select(import_students).filter_by(import_id=import_id, program=program)).all()
    after = from_json(states.after, Program)
    before = None if states.before is None else from_json(states.before, Program)
    return Trace(
        before=before,
        after=after,
        earlier=from_documents(
            before or after, {row.student_id: row.before for row in rows if row.before is not None}
        ),
        status_after={row.student_id: row.status_after for row in rows},
    )


def worked_with(connection: Connection, program: str) -> set[str]:
    """The students who have a note, a plan or a waiver, which an undo must not take from them."""
    each = (
        select(table.c.student_id).where(table.c.program == program)
        for table in (notes, contacts, plans, waivers)
    )
    return set(connection.scalars(union(*each)))


def latest_changes(connection: Connection, program: str) -> dict[str, int]:
    """By student ID, the grades added or corrected by the program's latest import that brought any."""
    columns = import_students.c
    with_grades = (columns.program == program) & (columns.changes > 0)
    latest = connection.scalar(select(func.max(columns.import_id)).where(with_grades))
    query = select(columns.student_id, columns.changes).where(with_grades, columns.import_id == latest)
    return dict(connection.execute(query).all())


def _forget_students(connection: Connection, import_id: int) -> None:
    programs = select(import_programs.c.program).where(import_programs.c.import_id == import_id)
    columns = import_students.c
    connection.execute(
        delete(import_students).where(columns.program.in_(programs), columns.import_id == import_id)
    )
