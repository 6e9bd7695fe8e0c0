"""Numbers about a student that are no grades, such as an entrance exam's."""

import numpy as np
from sqlalchemy import Column, Connection, Double, Integer, String, Table, select

from core.arrays import Floats
from core.plain import to_json
from db import bulk
from db.documents import decoded
from db.numbered import RowsOfStudents
from db.programs import Numbering, StoredProgram
from db.schema import metadata, of_numbered_student

scores = Table(
    "scores",
    metadata,
    Column("program_no", Integer, primary_key=True),
    Column("student_no", Integer, primary_key=True),
    Column("name", String, primary_key=True),
    Column("value", Double, nullable=False),
    of_numbered_student(),
    sqlite_with_rowid=False,
)
_ROWS = RowsOfStudents(
    scores,
    select(*scores.c["student_no", "name", "value"]),
    np.dtype([("student", "i4"), ("name", "O"), ("value", "f8")]),
)


def load(connection: Connection, program_no: int, numbering: Numbering) -> dict[str, Floats]:
    """Each score that any of these students has, with NaN for the others."""
    rows = _ROWS.fetch(connection, program_no, numbering.numbers)
    found = {}
    for name in sorted(set(rows["name"].tolist())):
        own = rows[rows["name"] == name]
        found[name] = np.full(len(numbering.numbers), np.nan)
        found[name][numbering.positions_of(own["student"])] = own["value"]
    return found


def add(connection: Connection, program_no: int, by_name: dict[str, Floats], numbering: Numbering) -> None:
    for name, values in by_name.items():
        having = np.flatnonzero(~np.isnan(values))
        columns: bulk.Columns = {
            "program_no": [program_no] * len(having),
            "student_no": numbering.numbers_of(having),
            "name": [name] * len(having),
            "value": values[having],
        }
        bulk.append(connection, scores, columns)


def names(connection: Connection, stored: StoredProgram) -> list[str]:
    def gather() -> bytes:
        query = select(scores.c.name).where(scores.c.program_no == stored.program_no).distinct()
        return to_json(sorted(connection.scalars(query)))

    return decoded(f"{stored.revision} score names", list[str], gather)
