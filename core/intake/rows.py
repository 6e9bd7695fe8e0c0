"""A table's mapped cells in the plain shape, one row per attempt, whatever the file's own shape was."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.errors import GradepathError
from core.intake import cells, limits
from core.intake.choices import Question
from core.intake.fields import COURSE_PREFIX, by_field
from core.intake.layout import FileLayout
from core.intake.table import Skipped, TextColumn, TextTable
from core.intake.unusable import unusable_rows
from core.records.policy import TERM_GPA


@dataclass(frozen=True)
class Rows:
    """One program's part of a file. Columns are named by field, and scores by SCORE_PREFIX and their name."""

    program: str
    table: TextTable
    attempts: TextTable  # With student_id, course and grade, unless the file has no grades.
    gpas: list[int] = field(
        default_factory=list
    )  # Every GPA in the whole file, in units. They tell its scale.

    @property
    def marks(self) -> list[str]:
        """Of courses."""
        grades = self.attempts.columns.get("grade")
        return [mark for mark in grades.values if not mark.startswith(TERM_GPA)] if grades else []


def split_by_program(
    table: TextTable, layout: FileLayout, default: str, existing: list[str]
) -> tuple[list[Rows], list[Skipped]]:
    """For a table whose rows go where they say, as a catalogue's do."""
    table = usable_rows(table, layout)
    named = named_programs(table, default, existing)
    if not named.filled.all():
        raise Question("program", "Name the program that these records belong to.")
    return rows_by_program(table, named, layout), list(table.skipped)


def usable_rows(table: TextTable, layout: FileLayout) -> TextTable:
    """With its columns named by field."""
    table = by_field(table, layout)
    table = table.without(unusable_rows(table, layout))
    for column in table.columns.values():
        if cells.UNCALCULATED in column.values:
            column.parsed(cells.calculated)  # Refuses the file, and names the cell.
    return not_empty(table)


def not_empty(table: TextTable) -> TextTable:
    if not len(table):
        first = table.skipped[-1]
        raise GradepathError(f"No row of the file can be stored. Row {first.row}: {first.reason}.")
    return table


def named_programs(table: TextTable, default: str, existing: list[str]) -> TextColumn:
    """Each row's program, or a blank. Names match whatever their case, and a stored one keeps its spelling."""
    default = " ".join(default.split())
    if len(default) > limits.MOST_CHARACTERS:
        raise GradepathError(f"A program's name can have at most {limits.MOST_CHARACTERS} characters.")
    column = table.columns.get("program") or TextColumn.blank(table.rows)
    spelling = {name.casefold(): name for name in existing}
    named = {name.casefold() for name in column.texts}
    # A file of one new program is stored under the name that the admin gave it.
    renamed = bool(default) and len(named) <= 1 and named.isdisjoint(spelling)

    def spelled(name: str) -> str:
        name = default if renamed else name or default
        return spelling.setdefault(name.casefold(), name)

    column = column.cleaned(spelled)
    limits.within(len(column.texts), limits.MOST_PROGRAMS, "programs")
    return column


def rows_by_program(table: TextTable, programs: TextColumn, layout: FileLayout, only: str = "") -> list[Rows]:
    """In order of name. `programs` has one for each row."""
    gpas = [
        units
        for name in ("final_gpa", "term_gpa")
        if name in table.columns
        for units in table.columns[name].parsed(cells.units)[1:]
    ]
    by_program = np.argsort(programs.codes, kind="stable")
    groups = np.split(by_program, np.cumsum(programs.counts)[:-1])
    return [
        _rows(name, table if len(rows) == len(table) else table.take(rows), layout, gpas)
        for name, rows in zip(programs.values, groups, strict=True)
        if name and len(rows) and only in ("", name)
    ]


def _rows(program: str, table: TextTable, layout: FileLayout, gpas: list[int]) -> Rows:
    columns = dict(table.columns)
    if layout.kind == "long":
        columns["grade"] = columns["grade"].cleaned(cells.mark)
    table = TextTable(columns, table.rows)

    if layout.kind == "wide":
        attempts = _melt(table, layout)
    elif layout.kind in ("long", "terms"):
        is_attempt = columns["student_id"].filled & columns["course"].filled
        attempts = table.without({"": ~is_attempt})
    else:
        attempts = TextTable({}, table.rows[:0])
    return Rows(program=program, table=table, attempts=attempts, gpas=gpas)


def _melt(table: TextTable, layout: FileLayout) -> TextTable:
    """A wide file's courses, one below the other. An empty cell is a course not taken, so it makes no attempt."""
    headers: list[str] = []
    marks: list[str] = []  # Every column's values, end to end.
    rows_taken = []
    course_codes = []
    mark_codes = []
    for index, name in enumerate(layout.courses):
        column = table.columns[COURSE_PREFIX + name].cleaned(cells.mark)
        taken = np.flatnonzero(column.filled).astype(np.int32)
        rows_taken.append(taken)
        course_codes.append(np.full(len(taken), index, dtype=np.int16))
        mark_codes.append(column.codes[taken].astype(np.int32) + len(marks))
        headers.append(column.header)
        marks += column.values

    shared = {
        name: column for name, column in table.columns.items() if name in ("student_id", "term", "program")
    }
    long = TextTable(shared, table.rows).take(np.concatenate(rows_taken))
    course = TextColumn.of("course", headers, np.concatenate(course_codes), long.rows)
    grade = TextColumn.of("grade", marks, np.concatenate(mark_codes), long.rows)
    return replace(long, columns=long.columns | {"course": course, "grade": replace(grade, sources=course)})
