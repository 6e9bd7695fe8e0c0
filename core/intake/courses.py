"""What a file says about courses and about its program, laid over what is stored."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Ints
from core.errors import GradepathError
from core.intake import cells, limits
from core.intake.choices import Mapping
from core.intake.layout import lay_out
from core.intake.rows import Rows, split_by_program
from core.intake.table import TextColumn, TextTable
from core.records.catalogue import as_fields, items, scopes
from core.records.curriculum import (
    LISTED,
    check_curriculum,
    new_course,
    statements,
    with_course_edits,
    with_settings,
)
from core.records.program import Course, Program
from core.records.units import from_units


def _credits(text: str) -> object:
    return from_units(cells.units(text)) if text else None


def _how_many(text: str) -> int | None:
    return cells.whole(text) if text else None


# By a file's field: what the course or the program calls it, and how its cells are read.
_COURSE_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "title": ("title", str),
    "year": ("year", cells.study_year),
    "course_credits": ("credits", _credits),
    "required": ("required", cells.yes_or_no),
    "min_grade": ("min_grade", str.upper),
    "core": ("core", cells.yes_or_no),
    "repeatable": ("repeatable", cells.yes_or_no),
    "same_as": ("same_as", str),
    "course_track": ("track", str),
    "from_cohort": ("from_cohort", str),
    "to_cohort": ("to_cohort", str),
    "prerequisites": ("prerequisites", str),
    "offered": ("offered", str),
    "choice": ("choice", str),
    "choose": ("choose", _how_many),
}
_PROGRAM_FIELDS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "program_years": ("years", cells.study_year),
    "credits_to_graduate": ("credits_to_graduate", _credits),
    "max_load": ("max_load", _credits),
    "only_stated_graduates": ("only_stated_graduates", cells.yes_or_no),
    "confirmed": ("confirmed", cells.yes_or_no),
    "leave_out_repeaters": ("leave_out_repeaters", cells.yes_or_no),
}
_SCOPE_COLUMNS = ("course_track", "from_cohort", "to_cohort")
_STAY_ONCE_STATED = {"year", "credits", "required", "min_grade", "core", "same_as"}


def positions(program: Program, column: TextColumn) -> Ints:
    """Per row, its course's position in the program, or -1."""
    index = {cells.course_key(course.code): position for position, course in enumerate(program.courses)}
    return column.per_row((index.get(_key(text), -1) for text in column.values), np.int32)


def _key(text: str) -> str:
    code, _title = cells.course_and_title(text)
    return cells.course_key(code)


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
    whole = listed[0].table
    codes = whole.columns["course"]
    keys = list(map(_key, codes.values))
    shares = {}
    for rows in parts:
        if taken := rows.attempts.columns.get("course"):
            own_keys = set(map(_key, taken.values))
            is_own = np.array([key in own_keys for key in keys])
            shares[rows.program] = whole.take(is_own[codes.codes])
    return shares


def with_courses(program: Program, table: TextTable, *, catalogue: bool) -> Program:
    """The table is a catalogue, or a file of grades that may describe its courses too."""
    program = _with_new_courses(program, table.columns["course"])
    edits = _course_edits(program, table, catalogue=catalogue)
    if not catalogue:
        for code, values in overruled(program, table).items():
            edits[code] = {name: value for name, value in edits[code].items() if name not in values}
    program = _with_listed(program, table, catalogue=catalogue)
    settings = _settings(table)
    program = with_course_edits(program, edits)
    return check_curriculum(with_settings(program, settings))


def overruled(program: Program, grades: TextTable) -> dict[str, dict[str, Any]]:
    """By course code, what a file of grades says against what was stated. Only our own export may do that."""
    is_our_export = not grades.columns.keys().isdisjoint({"listed", *_PROGRAM_FIELDS})
    if is_our_export or "course" not in grades.columns:
        return {}
    found: dict[str, dict[str, Any]] = {}
    for code, values in _course_edits(program, grades, catalogue=False).items():
        stated = statements(program.courses[program.course_index[code]])
        for name in _STAY_ONCE_STATED & values.keys():
            if stated[name] is not None and stated[name] != values[name]:
                found.setdefault(code, {})[name] = values[name]
    return found


def _course_edits(program: Program, table: TextTable, *, catalogue: bool) -> dict[str, dict[str, Any]]:
    """By course code, what the table says of it."""
    columns = dict(table.columns)
    if catalogue and "credits" in columns:
        columns["course_credits"] = columns.pop("credits")  # Beside a grade, they would be the attempt's.
    if catalogue and "track" in columns:
        columns["course_track"] = columns.pop("track")  # And this would be the student's.
    fields = [field for field in _COURSE_FIELDS if field in columns]
    if not fields:
        return {}
    course_per_row = positions(program, columns["course"])
    spelling = {cells.course_key(course.code): course.code for course in program.courses}
    edits: dict[str, dict[str, Any]] = {}
    for field in fields:
        name, parse = _COURSE_FIELDS[field]
        values = columns[field].parsed(parse)
        for position, code in _commonest(course_per_row, columns[field]).items():
            course = program.courses[position]
            if name == "title" and course.title and not catalogue:
                continue  # A file of grades never undoes an admin's wording.
            value = values[code]
            if name == "same_as":
                value = spelling.get(cells.course_key(value), value)
            if name == "prerequisites":
                value = respelled(program, value)
            edits.setdefault(course.code, {})[name] = value
    if catalogue and not columns.keys().isdisjoint(_SCOPE_COLUMNS):
        for listed, scope in _scopes_by_course(program, columns, course_per_row).items():
            edits[listed] = edits.get(listed, {}) | scope
    return edits


def respelled(program: Program, codes: str) -> str:
    """A list of course codes, as the program spells them."""
    spelling = {cells.course_key(course.code): course.code for course in program.courses}
    return "; ".join(spelling.get(cells.course_key(code), code) for code in items(codes))


def _scopes_by_course(
    program: Program, columns: dict[str, TextColumn], course_per_row: Ints
) -> dict[str, dict[str, Any]]:
    """A course may have a row for each track or span of cohorts. It is required wherever one of them says so."""

    def cell(field: str, row: int) -> str:
        return columns[field].values[columns[field].codes[row]] if field in columns else ""

    rows_of: dict[str, list[int]] = {}
    for row, position in enumerate(course_per_row.tolist()):
        if position >= 0:
            rows_of.setdefault(program.courses[position].code, []).append(row)
    found: dict[str, dict[str, Any]] = {}
    for code, rows in rows_of.items():
        requiring = [row for row in rows if cells.yes_or_no(cell("required", row)) is not False]
        each = (scopes(*(cell(field, row) for field in _SCOPE_COLUMNS)) for row in requiring or rows)
        found[code] = dict(as_fields(scope for of_row in each for scope in of_row))
        if 0 < len(requiring) < len(rows):
            found[code]["required"] = True
    return found


def _with_listed(program: Program, table: TextTable, *, catalogue: bool) -> Program:
    """Notes which courses a catalogue lists. Our own export says that in a column."""
    if not catalogue and "listed" not in table.columns:
        return program
    named = positions(program, table.columns["course"])
    if not catalogue:
        column = table.columns["listed"]
        says_yes = np.array([answer is True for answer in column.parsed(cells.yes_or_no)])
        named = named[says_yes[column.codes]]
    listed = set(np.unique(named).tolist())
    courses = [
        replace(course, given=course.given | {LISTED}) if position in listed else course
        for position, course in enumerate(program.courses)
    ]
    return replace(program, courses=tuple(courses))


def _settings(table: TextTable) -> dict[str, Any]:
    """What our own export says of the whole program, the same in every row."""
    settings = {}
    for field, (name, parse) in _PROGRAM_FIELDS.items():
        column = table.columns.get(field)
        if column and column.texts:
            settings[name] = column.parsed(parse)[-1]
    return settings


def _with_new_courses(program: Program, column: TextColumn) -> Program:
    """In order of code and in their commonest spelling, so that the order of rows cannot matter."""
    known = {cells.course_key(course.code) for course in program.courses}
    new: dict[str, Course] = {}
    commonest_first = np.argsort(-column.counts, kind="stable")
    for index in commonest_first.tolist():
        code, title = cells.course_and_title(column.values[index])
        key = cells.course_key(code)
        if code and key not in known:
            course = replace(new_course(program, code), title=title, repeatable=cells.is_placeholder(code))
            new.setdefault(key, course)
    limits.within(len(known) + len(new), limits.MOST_COURSES, "courses in one program")
    added = tuple(new[key] for key in sorted(new))
    return replace(program, courses=program.courses + added)


def _commonest(course: Ints, column: TextColumn) -> dict[int, int]:
    """For each course, the code of the value that its rows most often hold."""
    width = len(column.values)
    said = column.filled & (course >= 0)
    # Course and code as one number, so that pairs can be counted.
    pairs, counts = np.unique(course[said].astype(np.int64) * width + column.codes[said], return_counts=True)
    # A course's last pair stands: the commonest, and of those the first in the alphabet.
    rarest_first = pairs[np.lexsort((-pairs, counts))]
    return dict(divmod(pair, width) for pair in rarest_first.tolist())
