"""A table's mapped cells in the plain shape, one row per attempt, whatever the file's own shape was."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Ints
from core.errors import GradepathError
from core.intake import cells, limits
from core.intake.choices import Question
from core.intake.headers import SCORE_PREFIX, is_course_code
from core.intake.layout import CATALOGUE_FIELDS, STUDENT_FIELDS, FileLayout
from core.intake.table import Column, Skipped, TextTable
from core.records.policy import clean_mark
from core.records.terms import UNDATED, term_time

_TOTAL = re.compile(
    r"(?i)((grand |sub|class )?totals?|class average|sum|summe|gesamt|"
    r"average|mean|median|minimum|maximum|count|end|page|generated|printed|source)"
    r"($|\s*:|\s+(\(?\d|(on|at|by|of|for|students|credits|rows|records)\b))|\(?\d+ (rows?|records?|students)\b"
)
_SUBTOTAL = re.compile(r"(?i)((term|semester|cumulative|overall|grand) )?((sub)?total|average|[cs]?gpa):?")
_CREDITS = re.compile(r"(?i)(credits?( hours| points)?|units|ects|max(imum|\.)? marks):?")
_WHOLE = ("cohort", "counted", "required", "core", "repeatable")  # Beside blanks, pandas writes 1 as 1.0.
_VERBATIM = ("student_id", "grade", "name", "first_name", "last_name", "subject", "group")


@dataclass(frozen=True)
class Rows:
    """One program's part of a file. Columns are named by field, and scores by SCORE_PREFIX and their name."""

    program: str
    table: TextTable
    attempts: TextTable  # With student_id, course and grade, unless the file has no grades.


def split_by_program(
    table: TextTable, layout: FileLayout, default: str, existing: list[str]
) -> tuple[list[Rows], list[Skipped]]:
    table = _mapped(table, layout)
    table = table.without(_unusable(table, layout))
    if not len(table):
        first = table.skipped[-1]
        raise GradepathError(f"No row of the file can be stored. Row {first.row}: {first.reason}.")
    parts = _programs(table, " ".join(default.split()), existing)
    return [_rows(name, part, layout) for name, part in parts.items()], list(table.skipped)


def _mapped(table: TextTable, layout: FileLayout) -> TextTable:
    """From here on the other columns are gone, so they cannot reach the database."""
    named = layout.fields | {_score_key(name): name for name in layout.scores}
    columns = {field: table.columns[name] for field, name in named.items()}
    for field, column in columns.items():
        if max(map(len, column.values)) > limits.MOST_CHARACTERS:
            column.parsed(cells.short)
        if field not in _VERBATIM:
            columns[field] = column.cleaned(cells.present)
        if field in _WHOLE:
            columns[field] = columns[field].cleaned(lambda text: text.removesuffix(".0"))
    if "student_id" in columns:
        ids = columns["student_id"]
        columns["student_id"] = Column.of(ids.header, ids.parsed(cells.student_id), ids.codes, ids.rows)
    _join(columns, "course", "subject", "course", lambda subject, number: number and f"{subject} {number}")
    _join(columns, "term", "term", "term_year", _term_name)
    term, year = columns.get("term"), columns.get("year")
    if term and year and "term_time" not in columns and _start_again_each_year(term, year):
        _join(columns, "term", "term", "year", _term_of_year)
        columns["year"] = year
    if "name" not in columns:
        _join(columns, "name", "first_name", "last_name", "{} {}".format)
    return replace(
        table, columns=columns | {f"course:{name}": table.columns[name] for name in layout.courses}
    )


def _score_key(header: str) -> str:
    return SCORE_PREFIX + re.sub(f"(?i)^{SCORE_PREFIX}", "", header).strip()


def _term_name(term: str, year: str) -> str:
    if term and re.search(r"(19|20)[0-9]{2}", term):
        return term
    year = year.removesuffix(".0")
    return f"{year} {term}" if term.isdigit() else f"{term} {year}"


def _start_again_each_year(term: Column, year: Column) -> bool:
    """Fall, or Semester 1 beside year 3, is a term only together with its year of study."""
    years = year.per_row(year.parsed(cells.study_year), np.int8)
    if not any(re.search("[0-9]", name) for name in term.values):
        return True
    times = np.array([term_time(name) or np.nan for name in term.values]).take(term.codes)
    later = (years > 1) & (times < UNDATED) & ~term.where(re.compile("(?i)y").match)
    return bool(2 * np.count_nonzero(times[later] < years[later]) > np.count_nonzero(later))


def _term_of_year(term: str, year: str) -> str:
    if not (term and year):
        return term
    number = re.search("[0-9]+", term)
    return f"Year {cells.study_year(year)} {f'Semester {int(number[0])}' if number else term}"


def _join(
    columns: dict[str, Column], field: str, left: str, right: str, join: Callable[[str, str], str]
) -> None:
    first, second = columns.pop(left, None), columns.pop(right, None)
    if first and second:
        width = len(second.values)
        pairs, codes = np.unique(first.codes.astype(np.int64) * width + second.codes, return_inverse=True)
        texts = [
            join(first.values[pair // width], second.values[pair % width]).strip() for pair in pairs.tolist()
        ]
        columns[field] = Column.of(f"{first.header}” and “{second.header}", texts, codes, first.rows)
    elif only := first or second:
        columns[field] = only


def _unusable(table: TextTable, layout: FileLayout) -> dict[str, Bools]:
    columns = table.columns

    def any_filled(names: list[str] | tuple[str, ...]) -> Bools:
        filled = np.zeros(len(table), dtype=bool)
        for name in columns.keys() & set(names):
            filled |= columns[name].filled
        return filled

    student, course, grade = (any_filled([field]) for field in ("student_id", "course", "grade"))
    extras = [name for name in columns if name.startswith((SCORE_PREFIX, "course:"))]
    about_student = any_filled([*STUDENT_FIELDS, *extras])
    label = columns.get("student_id") or columns.get("course")
    reasons = {}
    if label:
        reasons["A total or a footer"] = label.where(_TOTAL.match) & ~(course & grade)
        reasons["Repeats the header"] = label.where(label.header.__eq__)
    if label and {"min", "max"} <= set(map(str.lower, label.values)) and layout.kind == "wide":
        reasons["A total or a footer"] |= label.where(lambda text: text.lower() in ("min", "max"))
    if label and layout.kind == "wide":
        reasons["About the courses, not a student. Give credits in a catalogue"] = label.where(
            _CREDITS.fullmatch
        )
    if layout.kind == "catalogue":
        described = any_filled([name for name in columns if name != "course"])
        reasons["No course"] = ~course | ~(
            described | columns["course"].where(is_course_code) | (len(columns) == 1)
        )
    elif layout.kind == "long":
        reasons["A total or a footer"] |= columns["course"].where(_SUBTOTAL.fullmatch)
        # Our own export lists a course that nobody took, and a student who took nothing, in a row of its own.
        reasons["No student ID"] = ~student & (grade | ~course | columns.keys().isdisjoint(CATALOGUE_FIELDS))
        reasons["No course"] = ~course & (grade | ~about_student)
    else:
        reasons["No student ID"] = ~student & ("student_id" in columns)
        reasons["No grades, and nothing else about the student"] = ~about_student
    return reasons


def _programs(table: TextTable, default: str, existing: list[str]) -> dict[str, TextTable]:
    spelling = {name.casefold(): name for name in existing}
    column = table.columns.get("program")
    named = {name.casefold() for name in column.values[1:]} if column else set()
    if not default and (column is None or column.counts[0]):
        raise Question("program", "Name the program that these records belong to.")
    if len(default) > limits.MOST_CHARACTERS:
        raise GradepathError(f"A program's name can have at most {limits.MOST_CHARACTERS} characters.")
    # A file of one new program is stored under the name that the admin gave it.
    if column is None or (default and len(named) <= 1 and named.isdisjoint(spelling)):
        return {spelling.get(default.casefold(), default): table}
    column = column.cleaned(lambda name: spelling.setdefault((name or default).casefold(), name or default))
    limits.within(len(column.values) - 1, limits.MOST_PROGRAMS, "programs")
    groups = np.split(np.argsort(column.codes, kind="stable"), np.cumsum(column.counts)[:-1])
    return {name: table.take(rows) for name, rows in zip(column.values, groups, strict=True) if len(rows)}


def _rows(program: str, table: TextTable, layout: FileLayout) -> Rows:
    columns = dict(table.columns)
    if "student_id" not in columns and layout.kind == "roster":
        # An ID stands for one person in every program, so a made-up one carries its program's name.
        ids = [f"{program}-{number:05}" for number in range(1, len(table) + 1)]
        columns["student_id"] = Column.of("student_id", ids, np.arange(len(table)), table.rows)
    if layout.kind == "long":
        columns["grade"] = columns["grade"].cleaned(clean_mark)
    table = TextTable(columns, table.rows)
    if layout.kind == "wide":
        return Rows(program, table, _melt(table, layout))
    if layout.kind != "long":
        return Rows(program, table, TextTable({}, table.rows[:0]))
    return Rows(
        program, table, table.without({"": ~(columns["student_id"].filled & columns["course"].filled)})
    )


def _melt(table: TextTable, layout: FileLayout) -> TextTable:
    """An empty cell of a wide file is a course not taken, so it makes no attempt."""
    grades = [table.columns[f"course:{name}"].cleaned(clean_mark) for name in layout.courses]
    taken = [np.flatnonzero(column.codes).astype(np.int32) for column in grades]
    starts = np.cumsum([0, *(len(column.values) for column in grades)], dtype=np.int32)
    marks = np.concatenate(
        [c.codes[rows] + start for c, rows, start in zip(grades, taken, starts, strict=False)]
    )
    course: Ints = np.repeat(np.arange(len(grades), dtype=np.int16), list(map(len, taken)))
    shared = {name: column for name, column in table.columns.items() if name in ("student_id", "term")}
    long = TextTable(shared, table.rows).take(np.concatenate(taken))
    headers = Column.of("course", [column.header for column in grades], course, long.rows)
    grade = Column.of("grade", [mark for column in grades for mark in column.values], marks, long.rows)
    return replace(long, columns=long.columns | {"course": headers, "grade": replace(grade, sources=headers)})
