"""A table's mapped cells in the plain shape, one row per attempt, whatever the file's own shape was."""

from dataclasses import dataclass, replace

import numpy as np

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question
from core.intake.fields import COURSE_PREFIX, by_field
from core.intake.layout import FileLayout
from core.intake.table import Skipped, TextColumn, TextTable
from core.intake.unusable import unusable_rows
from core.records.policy import clean_mark


@dataclass(frozen=True)
class Rows:
    """One program's part of a file. Columns are named by field, and scores by SCORE_PREFIX and their name."""

    program: str
    table: TextTable
    attempts: TextTable  # With student_id, course and grade, unless the file has no grades.


def split_by_program(
    table: TextTable, layout: FileLayout, default: str, existing: list[str]
) -> tuple[list[Rows], list[Skipped]]:
    table = by_field(table, layout)
    table = table.without(unusable_rows(table, layout))
    if not len(table):
        first = table.skipped[-1]
        raise GradepathError(f"No row of the file can be stored. Row {first.row}: {first.reason}.")
    parts = _programs(table, " ".join(default.split()), existing)
    return [_rows(name, part, layout) for name, part in parts.items()], list(table.skipped)


def _programs(table: TextTable, default: str, existing: list[str]) -> dict[str, TextTable]:
    """Each program's rows. Names match whatever their case, and a stored program keeps its spelling."""
    column = table.columns.get("program")
    some_row_names_none = column is None or column.counts[0] > 0
    if some_row_names_none and not default:
        raise Question("program", "Name the program that these records belong to.")
    if len(default) > limits.MOST_CHARACTERS:
        raise GradepathError(f"A program's name can have at most {limits.MOST_CHARACTERS} characters.")

    spelling = {name.casefold(): name for name in existing}
    named = {name.casefold() for name in column.texts} if column else set()
    # A file of one new program is stored under the name that the admin gave it.
    one_new_program = len(named) <= 1 and named.isdisjoint(spelling)
    if column is None or (default and one_new_program):
        return {spelling.get(default.casefold(), default): table}

    def spelled(name: str) -> str:
        name = name or default
        return spelling.setdefault(name.casefold(), name)

    column = column.cleaned(spelled)
    limits.within(len(column.texts), limits.MOST_PROGRAMS, "programs")
    by_program = np.argsort(column.codes, kind="stable")
    groups = np.split(by_program, np.cumsum(column.counts)[:-1])
    return {name: table.take(rows) for name, rows in zip(column.values, groups, strict=True) if len(rows)}


def _rows(program: str, table: TextTable, layout: FileLayout) -> Rows:
    columns = dict(table.columns)
    if "student_id" not in columns and layout.kind == "roster":
        # An ID stands for one person in every program, so a made-up one carries its program's name.
        ids = [f"{program}-{number:05}" for number in range(1, len(table) + 1)]
        columns["student_id"] = TextColumn.of("student_id", ids, np.arange(len(table)), table.rows)
    if layout.kind == "long":
        columns["grade"] = columns["grade"].cleaned(clean_mark)
    table = TextTable(columns, table.rows)

    if layout.kind == "wide":
        attempts = _melt(table, layout)
    elif layout.kind == "long":
        is_attempt = columns["student_id"].filled & columns["course"].filled
        attempts = table.without({"": ~is_attempt})
    else:
        attempts = TextTable({}, table.rows[:0])
    return Rows(program=program, table=table, attempts=attempts)


def _melt(table: TextTable, layout: FileLayout) -> TextTable:
    """A wide file's courses, one below the other. An empty cell is a course not taken, so it makes no attempt."""
    headers: list[str] = []
    marks: list[str] = []  # Every column's values, end to end.
    rows_taken = []
    course_codes = []
    mark_codes = []
    for index, name in enumerate(layout.courses):
        column = table.columns[COURSE_PREFIX + name].cleaned(clean_mark)
        taken = np.flatnonzero(column.filled).astype(np.int32)
        rows_taken.append(taken)
        course_codes.append(np.full(len(taken), index, dtype=np.int16))
        mark_codes.append(column.codes[taken].astype(np.int32) + len(marks))
        headers.append(column.header)
        marks += column.values

    shared = {name: column for name, column in table.columns.items() if name in ("student_id", "term")}
    long = TextTable(shared, table.rows).take(np.concatenate(rows_taken))
    course = TextColumn.of("course", headers, np.concatenate(course_codes), long.rows)
    grade = TextColumn.of("grade", marks, np.concatenate(mark_codes), long.rows)
    return replace(long, columns=long.columns | {"course": course, "grade": replace(grade, sources=course)})
