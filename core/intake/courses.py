"""What a file says about courses and about its program, laid over what is stored."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Ints
from core.errors import GradepathError
from core.intake import cells, limits
from core.intake.choices import Mapping
from core.intake.layout import lay_out
from core.intake.rows import Rows, split_by_program
from core.intake.table import Column, TextTable
from core.records.curriculum import LISTED, check_curriculum, with_course_edits, with_settings
from core.records.program import Course, Program
from core.records.units import from_units


def _credits(text: str) -> object:
    return from_units(cells.units(text)) if text else None


_COURSE_FIELDS: dict[str, tuple[str, Any]] = {
    "title": ("title", str),
    "year": ("year", cells.study_year),
    "course_credits": ("credits", _credits),
    "required": ("required", cells.yes_or_no),
    "min_grade": ("min_grade", str.upper),
    "core": ("core", cells.yes_or_no),
    "repeatable": ("repeatable", cells.yes_or_no),
    "same_as": ("same_as", str),
}
_PROGRAM_FIELDS: dict[str, tuple[str, Any]] = {
    "program_years": ("years", cells.study_year),
    "credits_to_graduate": ("credits_to_graduate", _credits),
    "confirmed": ("confirmed", cells.yes_or_no),
    "leave_out_repeaters": ("leave_out_repeaters", cells.yes_or_no),
}


def positions(program: Program, column: Column) -> Ints:
    """Per row, its course's position in the program, or -1."""
    index = {cells.course_key(course.code): position for position, course in enumerate(program.courses)}
    return column.per_row((index.get(_key(text), -1) for text in column.values), np.int32)


def _key(text: str) -> str:
    return cells.course_key(cells.course_and_title(text)[0])


def catalogues_for(table: TextTable | None, parts: list[Rows]) -> dict[str, TextTable]:
    """By program, its part of a catalogue that comes with a file of grades."""
    if table is None:
        return {}
    names = [rows.program for rows in parts]
    try:
        layout = lay_out(table, Mapping())
        if layout.kind != "catalogue":
            raise GradepathError("It needs a course column, and no students or grades.")
        listed, skipped = split_by_program(table, layout, names[0], names)
        if faulty := [row for row in skipped if row.reason.startswith("Has")]:
            raise GradepathError(f"Row {faulty[0].row}: {faulty[0].reason}.")
    except GradepathError as error:
        raise GradepathError(f"The catalogue cannot be read. {error}") from None
    if "program" in layout.fields or len(parts) == 1:
        return {rows.program: rows.table for rows in listed}
    # One list for many programs describes each program's own courses. It does not give every course to all.
    whole, shares = listed[0].table, {}
    codes = whole.columns["course"]
    keys = list(map(_key, codes.values))
    for rows in parts:
        if column := rows.attempts.columns.get("course"):
            own = set(map(_key, column.values))
            shares[rows.program] = whole.take(np.array([key in own for key in keys])[codes.codes])
    return shares


def with_courses(program: Program, table: TextTable, catalogue: bool) -> Program:
    """A file of grades fills in missing titles only, so that it never undoes an admin's wording."""
    program = _with_new_courses(program, table.columns["course"])
    columns = dict(table.columns)
    if catalogue and "credits" in columns:
        columns["course_credits"] = columns.pop("credits")
    fields = [field for field in _COURSE_FIELDS if field in columns]
    course = positions(program, columns["course"]) if fields else np.zeros(0, dtype=int)
    spelling = {cells.course_key(course.code): course.code for course in program.courses}
    edits: dict[str, dict[str, Any]] = {}
    for field in fields:
        name, parse = _COURSE_FIELDS[field]
        values = columns[field].parsed(parse)
        for position, code in _commonest(course, columns[field]).items():
            stored, value = program.courses[position], values[code]
            if name == "same_as":
                value = spelling.get(cells.course_key(value), value)
            if name != "title" or catalogue or not stored.title:
                edits.setdefault(stored.code, {})[name] = value
    if catalogue or "listed" in columns:
        said = (
            np.ones(len(table), dtype=bool)
            if catalogue
            else columns["listed"].per_row(map(bool, columns["listed"].parsed(cells.yes_or_no)), np.int8) > 0
        )
        named = set(np.unique(positions(program, columns["course"])[said]).tolist())
        listed = (
            replace(c, given=c.given | {LISTED}) if i in named else c for i, c in enumerate(program.courses)
        )
        program = replace(program, courses=tuple(listed))
    settings = {
        name: columns[field].parsed(parse)[-1]
        for field, (name, parse) in _PROGRAM_FIELDS.items()
        if field in columns and len(columns[field].values) > 1
    }
    return check_curriculum(with_settings(with_course_edits(program, edits), settings))


def _with_new_courses(program: Program, column: Column) -> Program:
    """In order of code and in their commonest spelling, so that the order of rows cannot matter."""
    known = {cells.course_key(course.code) for course in program.courses}
    new: dict[str, Course] = {}
    for index in np.argsort(-column.counts, kind="stable").tolist():
        code, title = cells.course_and_title(column.values[index])
        if code and (key := cells.course_key(code)) not in known:
            new.setdefault(key, Course(code, title, repeatable=cells.is_placeholder(code)))
    limits.within(len(known) + len(new), limits.MOST_COURSES, "courses in one program")
    return replace(program, courses=(*program.courses, *(new[key] for key in sorted(new))))


def _commonest(course: Ints, column: Column) -> dict[int, int]:
    """For each course, the code of the value that its rows most often hold."""
    width, said = len(column.values), column.filled & (course >= 0)
    pairs, counts = np.unique(course[said].astype(np.int64) * width + column.codes[said], return_counts=True)
    return dict(divmod(pair, width) for pair in pairs[np.lexsort((-pairs, counts))].tolist())
