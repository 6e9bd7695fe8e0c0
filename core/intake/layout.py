"""Which column holds what, and so what kind of file this is."""

import re
from dataclasses import dataclass
from typing import Literal

from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import Mapping, Question, some
from core.intake.guessing import find, guess_fields
from core.intake.headers import (
    ALIASES,
    FIELDS,
    SCORE_PREFIX,
    header_key,
    is_course_code,
    is_identifying,
    is_measure,
    is_personal,
    words,
)
from core.intake.table import Column, TextTable
from core.records.policy import clean_mark

FileKind = Literal["long", "wide", "roster", "catalogue"]

STUDENT_FIELDS = (
    "name",
    "first_name",
    "last_name",
    "email",
    "advisor",
    "cohort",
    "group",
    "status",
    "final_gpa",
)
CATALOGUE_FIELDS = ("course_credits", "required", "min_grade", "core", "repeatable", "same_as")
_PER_STUDENT = {"student_id", "program", *STUDENT_FIELDS}
_USED_BY: dict[FileKind, set[str]] = {
    "long": set(FIELDS),
    "wide": _PER_STUDENT | {"term", "term_year"},
    "roster": _PER_STUDENT,
    "catalogue": {"course", "subject", "title", "year", "credits", "program", *CATALOGUE_FIELDS},
}
_LETTER = re.compile(r"[A-F][+-]?|AB|BC")
_COURSEWORK = re.compile(r"(?i)\b(project|thesis|dissertation|capstone)$")
_NO_COURSE = re.compile(
    r"column \d+|unnamed.*|(overall|average|total|degree) .*|overall|section|class|group|division|mi|middle.*"
)


@dataclass(frozen=True)
class FileLayout:
    kind: FileKind
    fields: dict[str, str]  # Field: its column.
    courses: tuple[str, ...] = ()  # The columns of a wide file that hold grades.
    scores: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()


def lay_out(table: TextTable, mapping: Mapping) -> FileLayout:
    fields, uses = guess_fields(table, mapping), {find(table, n): use for n, use in mapping.uses.items()}
    free = [name for name in table.columns if name not in fields.values()]
    for name in free:
        if name.lower().startswith(SCORE_PREFIX):
            uses.setdefault(name, "score")
    scores = tuple(name for name in free if uses.get(name) == "score")
    courses = [name for name in free if uses.get(name) == "course"]
    for name in [*scores, *courses]:
        if is_personal(name) and (name in scores or is_identifying(name)):
            raise GradepathError(
                f"“{name}” describes who a student is, so it cannot be kept or used to predict."
            )
    # Beside a column for each course, Course and Grade are the degree and its class.
    spread = sum(is_course_code(name) and name not in uses for name in free) >= 3 and not mapping.fields.get(
        "grade"
    )
    if {"student_id", "course", "grade"} <= fields.keys() and not spread:
        kind: FileKind = "long"
        _check_ids(table, fields, mapping)
    elif (
        "course" in fields
        and not {"student_id", "grade", "status", "final_gpa"} & fields.keys()
        and not scores
    ):
        kind = "catalogue"
    else:
        ids = table.columns.get(fields.get("student_id", ""))
        repeats = ids is not None and len(table) > 1.5 * (len(ids.values) - 1)
        open_columns = {name: table.columns[name] for name in free if name not in uses}
        roster_like = not repeats and bool({"name", "last_name", "email", "advisor"} & fields.keys())
        courses += _course_columns(open_columns, ids is not None, roster_like)
        kind = "wide" if courses else "roster"
        _check_one_row_per_student(table, fields, courses, scores, repeats)
    fields = {field: fields[field] for field in FIELDS if field in fields and field in _USED_BY[kind]}
    courses = [name for name in free if name in courses and kind == "wide"]
    for name in fields.values():
        if f"{name} (2)" in table.columns and name not in mapping.fields.values():
            raise Question(
                "columns",
                f"Two columns are headed “{name}”. Choose “{name}” or “{name} (2)”.",
                [name, f"{name} (2)"],
            )
    used = {*fields.values(), *courses, *scores}
    return FileLayout(kind, fields, tuple(courses), scores, tuple(n for n in table.columns if n not in used))


def suggest(table: TextTable, mapping: Mapping) -> dict[str, str]:
    """For a mapping screen: each column's field or use, as far as it can be told, even where questions remain."""
    try:
        layout = lay_out(table, mapping)
    except Question as question:
        if open_ := [n for n in question.about if n in table.columns and n not in mapping.uses]:
            set_aside = Mapping(uses=dict.fromkeys(open_, "ignore")).over(mapping)
            return suggest(table, set_aside) | dict.fromkeys(open_, "undecided")
        fields = guess_fields(table, mapping)
        codes = (name for name in table.columns if is_course_code(name) and name not in fields.values())
        layout = FileLayout("wide", fields, tuple(codes))
    roles = dict.fromkeys(table.columns, "ignore") | dict.fromkeys(layout.courses, "course column")
    return (
        roles | dict.fromkeys(layout.scores, "score") | {name: field for field, name in layout.fields.items()}
    )


def _course_columns(columns: dict[str, Column], identified: bool, roster_like: bool) -> list[str]:
    """A course has a code for a header or letters for cells. A named column of numbers may be a score."""
    sure, named, doubtful = [], [], []
    for name, column in columns.items():
        if is_identifying(name) or _NO_COURSE.fullmatch(words(name)):
            continue
        column = column.cleaned(lambda text: clean_mark(cells.present(text)))
        marks = column.share(lambda text: len(text) < 7) >= 0.5
        letters = column.share(_LETTER.fullmatch) >= 0.5 and not set(column.values) <= {
            "",
            "F",
            "M",
            "FEMALE",
        }
        if (is_course_code(name) and not is_measure(name)) or (_COURSEWORK.search(name) and marks):
            sure.append(name)
        elif is_personal(name):
            doubtful += [name] * letters  # Gender Studies is a course, and Ethnic Group may be coded A to F.
        elif letters or column.share(("P", "S", "CR", "W", "TR").__contains__) >= 0.75:
            sure.append(name)
        elif identified and not is_measure(name) and column.share(cells.is_number) >= 0.5:
            named.append(name)
    if not sure and len(named) >= max(2, 0.6 * len(columns)):
        sure = named
    elif sum(columns[name].share(cells.is_number) >= 0.5 for name in sure) > len(sure) / 2:
        doubtful += named
    elif len(sure) == 1 and not is_course_code(sure[0]) and roster_like:
        doubtful += sure
    if doubtful and sure:
        raise Question(
            "columns", f"Is {some(doubtful)} a course's grades, a score, or to be ignored?", doubtful
        )
    return sure


def _check_ids(table: TextTable, fields: dict[str, str], mapping: Mapping) -> None:
    """A database's own row number is often headed ID."""
    ids, courses = table.columns[fields["student_id"]], table.columns[fields["course"]]
    numbering = (
        header_key(ids.header) == "id" and len(ids.values) > len(table) > 3 and len(courses.values) > 2
    )
    if numbering and "student_id" not in mapping.fields and len(fields) < len(table.columns):
        raise Question(
            "columns",
            f"“{ids.header}” differs in every row. Which column holds the student_id?",
            [ids.header],
        )


def _check_one_row_per_student(
    table: TextTable, fields: dict[str, str], courses: list[str], scores: tuple[str, ...], repeats: bool
) -> None:
    """A long file with a header that we do not know must not pass for a wide file or a roster."""
    ids = fields.get("student_id")
    long_looking = len(courses) < 2 and (repeats or "grade" in fields or bool(courses and "course" in fields))
    useful = courses or scores or fields.keys() & (set(STUDENT_FIELDS) if ids else {"status", "final_gpa"})
    headless = header_key(ids or "") not in ALIASES and any(
        _LETTER.fullmatch(clean_mark(name)) for name in courses
    )
    if long_looking or not useful or headless or (courses and ids is None):
        missing = [field for field in ("student_id", "course", "grade") if field not in fields]
        missing = ["student_id"] if ids is None and len(courses) > 1 else missing
        raise Question(
            "columns",
            f"No column was recognised as {' or '.join(missing)}. "
            f"The file's headers are {some(list(table.columns), 40)}."
            + " If it holds scores, pick them."
            * (not useful and not long_looking),
        )


def describe(layout: FileLayout) -> list[str]:
    """How the columns were read, wherever the headers are not our own."""
    renamed = [
        f"“{name}” as {field}"
        for field, name in layout.fields.items()
        if header_key(name) != header_key(field)
    ]
    notes = [f"Read {', '.join(renamed)}."] if renamed else []
    if layout.courses:
        notes.append(f"Read as courses: {some(layout.courses, 4)}.")
    if layout.scores:
        notes.append(f"Kept as scores: {some(layout.scores)}.")
    if layout.unused:
        notes.append(f"Not stored: {some(layout.unused, 12)}.")
    return notes
