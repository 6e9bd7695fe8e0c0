"""Queries on the tables that hold many rows for each student, under `program_no` and `student_no`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, Select, Table, bindparam, delete

from db import bulk


class RowsOfStudents:
    """A query for some of a program's students. Its columns must need no conversion, and hold no NULL."""

    def __init__(self, table: Table, query: Select[Any], row: np.dtype[Any]) -> None:
        self._row = row
        self._query = query.where(
            table.c.program_no == bindparam("program_no"),
            table.c.student_no.in_(bindparam("student_nos", expanding=True)),
        )

    def fetch(self, connection: Connection, program_no: int, student_nos: Sequence[int]) -> Any:
        """One structured array. It is filled from the driver, to spare an object for each of millions of rows."""
        parts = [np.empty(0, dtype=self._row)]
        for some in bulk.in_lists(sorted(student_nos)):
            with connection.execute(self._query, {"program_no": program_no, "student_nos": some}) as result:
                cursor: Any = result.cursor
                parts.append(np.fromiter(cursor, dtype=self._row))
        return np.concatenate(parts)


def remove(connection: Connection, table: Table, program_no: int, student_nos: Sequence[int]) -> None:
    for some in bulk.in_lists(student_nos):
        connection.execute(
            delete(table).where(table.c.program_no == program_no, table.c.student_no.in_(some))
        )
