"""IDs for a table of outcomes that has none, made from its program's name and each row's position."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from core.intake.choices import Question
from core.intake.merge import Merged
from core.intake.rows import Rows
from core.intake.table import TextColumn
from core.records.records import NOT_GIVEN


def with_made_ids(rows: Rows, taken: Sequence[str], erased: Callable[[Sequence[str]], set[str]]) -> Rows:
    """An ID stands for one person in every program, so it has the program's name.

    Rows that are added follow the IDs in `taken`, and those of anyone who has been erased from among the last.
    """
    prefix = f"{rows.program}-"
    numbers = [student.removeprefix(prefix) for student in taken if student.startswith(prefix)]
    first = 1 + max((int(number) for number in numbers if number.isdecimal()), default=0)
    table = rows.table
    while True:
        ids = [f"{prefix}{number:05}" for number in range(first, first + len(table))]
        if not (taken and erased(ids)):
            break
        first += 1
    column = TextColumn.of("student_id", ids, np.arange(len(table)), table.rows)
    return replace(rows, table=replace(table, columns=table.columns | {"student_id": column}))


def ask_before_overwriting(merged: list[Merged]) -> None:
    """The same file again changes nobody, and needs no question."""
    for part in merged:
        stored = part.in_file & (part.changes.was_at != NOT_GIVEN)
        if (stored & part.changes.redescribed).any():
            raise Question(
                "without-ids",
                f"The file has no student IDs, and {part.after.program.name} has students from another such "
                "file. Are these other students, or the same ones in the same order?",
            )
