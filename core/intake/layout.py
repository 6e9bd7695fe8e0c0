"""Which column holds what, and so what kind of file this is."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Literal

from core.errors import GradepathError
from core.intake.by_values import (
    ask_about_repeats,
    ask_about_weights,
    hardly_repeats,
    holds_course_codes,
    suggest_fields,
)
from core.intake.choices import Mapping, Question, Use, some
from core.intake.course_columns import LETTER, course_columns, mistaken_for_fields
from core.intake.guessing import find, guess_fields
from core.intake.headers import (
    ALIASES,
    FIELDS,
    SCORE_PREFIX,
    header_key,
    is_course_code,
    is_identifying,
    is_personal,
)
from core.intake.table import TextTable
from core.records.policy import clean_mark
from core.words import listed

FileKind = Literal["long", "wide", "terms", "roster", "catalogue"]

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
    "track",
    "graduated_on",
)
CATALOGUE_FIELDS = (
    "course_credits",
    "required",
    "min_grade",
    "core",
    "repeatable",
    "same_as",
    "course_track",
    "from_cohort",
    "to_cohort",
    "prerequisites",
    "offered",
    "choice",
    "choose",
)
_PER_STUDENT = {"student_id", "program", "level", "term", "term_year", *STUDENT_FIELDS}
_USED_BY: dict[FileKind, set[str]] = {
    "long": set(FIELDS),
    "wide": _PER_STUDENT,
    "terms": _PER_STUDENT | {"term_gpa", "term_credits", "term_earned", "credits", "year", "term_time"},
    "roster": _PER_STUDENT,
    "catalogue": {"course", "subject", "title", "year", "credits", "program", "track", *CATALOGUE_FIELDS},
}
_OF_A_TERM = ("term_gpa", "term_credits", "term_earned")
_FEWEST_CODED_COLUMNS = 3  # With so many course codes for headers, a file is wide whatever else it has.
_ROWS_PER_STUDENT = 1.5  # With more than this, IDs repeat as in a long file, and not by a stray duplicate.
_FEWEST_ROWS_TO_JUDGE = 4  # In fewer, IDs may all differ by chance.
_HEADERS_SHOWN = 40
_SHORT_CODE = re.compile("[A-Z]{2,4}")  # A course may be headed so.
_ABOUT_THE_DEGREE = re.compile("(?i)grade|result|mark|score|course")  # In a wide file, these are no course.


@dataclass(frozen=True)
class FileLayout:
    kind: FileKind
    fields: dict[str, str]  # Field: its column.
    courses: tuple[str, ...] = ()  # The columns of a wide file that hold grades.
    scores: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    calendar: dict[str, str] = dataclasses.field(default_factory=dict)  # As in `Mapping`.


def lay_out(table: TextTable, mapping: Mapping) -> FileLayout:
    fields = guess_fields(table, mapping)
    free = [name for name in table.columns if name not in fields.values()]
    uses = _uses(table, mapping, free)
    scores = tuple(name for name in free if uses.get(name) == "score")
    courses = [name for name in free if uses.get(name) == "course"]
    undecided = [name for name in free if name not in uses]
    _refuse_personal(scores, courses)

    kind: FileKind
    if _is_long(fields, undecided, mapping):
        kind = "long"
        _check_ids(table, fields, mapping)
        ask_about_repeats(table, fields, undecided)
        # Beside a course, Credits Earned is that course's and not its term's.
        of_a_term = (
            [] if _is_own_export(fields) else [fields[field] for field in _OF_A_TERM if field in fields]
        )
        ask_about_weights(table, fields, undecided + of_a_term)
    elif _is_term_results(fields, undecided):
        kind = "terms"
    elif _is_catalogue(fields, scores):
        kind = "catalogue"
    else:
        ids_repeat = _ids_repeat(table, fields)
        names_people = any(field in fields for field in ("name", "last_name", "email", "advisor"))
        courses += course_columns(
            {name: table.columns[name] for name in undecided},
            identified="student_id" in fields,
            roster_like=names_people and not ids_repeat,
        )
        kind = "wide" if courses else "roster"
        _check_one_row_per_student(table, fields, courses, scores, mapping)
        if courses:
            mistaken = mistaken_for_fields(
                {name: table.columns[name] for name in _could_be_courses(fields, mapping)},
                [table.columns[name] for name in courses],
            )
            courses += mistaken
            fields = {field: name for field, name in fields.items() if name not in mistaken}

    fields = {field: fields[field] for field in FIELDS if field in fields and field in _USED_BY[kind]}
    if kind == "long" and not _is_own_export(fields):
        fields = {field: name for field, name in fields.items() if field not in _OF_A_TERM}
    _check_twin_headers(table, fields, mapping)
    in_file_order = tuple(name for name in table.columns if name in courses) if kind == "wide" else ()
    used = {*fields.values(), *in_file_order, *scores}
    unused = tuple(name for name in table.columns if name not in used)
    return FileLayout(
        kind=kind,
        fields=fields,
        courses=in_file_order,
        scores=scores,
        unused=unused,
        calendar=mapping.calendar,
    )


def suggest(table: TextTable, mapping: Mapping) -> dict[str, str]:
    """For a mapping screen: each column's field or use, as far as it can be told, even where questions remain."""
    try:
        layout = lay_out(table, mapping)
    except Question as question:
        undecided = [name for name in question.about if name in table.columns and name not in mapping.uses]
        if undecided:
            set_aside = Mapping(uses=dict.fromkeys(undecided, "ignore")).over(mapping)
            return suggest(table, set_aside) | dict.fromkeys(undecided, "undecided")
        fields = guess_fields(table, mapping)
        fields |= suggest_fields(table, fields, mapping.uses)
        codes = (name for name in table.columns if is_course_code(name) and name not in fields.values())
        layout = FileLayout(kind="wide", fields=fields, courses=tuple(codes))
    roles = dict.fromkeys(table.columns, "ignore")
    roles |= dict.fromkeys(layout.courses, "course column")
    roles |= dict.fromkeys(layout.scores, "score")
    roles |= {name: field for field, name in layout.fields.items()}
    return roles


def _could_be_courses(fields: dict[str, str], mapping: Mapping) -> list[str]:
    """Columns that were only guessed to be a field, and one that a wide file has no use for or barely names."""
    return [
        name
        for field, name in fields.items()
        if field not in ("student_id", "final_gpa", "term_gpa", *mapping.fields)
        and not _ABOUT_THE_DEGREE.search(name)
        and (
            field not in _USED_BY["wide"]
            or (field == "term" and _SHORT_CODE.fullmatch(name) and name != "TERM")
        )
    ]


def _uses(table: TextTable, mapping: Mapping, free: list[str]) -> dict[str, Use]:
    """What the admin, or a header itself, says of the columns that are no field."""
    uses = {find(table, header): use for header, use in mapping.uses.items()}
    for name in free:
        if name.lower().startswith(SCORE_PREFIX):
            uses.setdefault(name, "score")
    return uses


def _refuse_personal(scores: tuple[str, ...], courses: list[str]) -> None:
    """A course may be called Gender Studies, so only the plainly identifying are refused as courses."""
    for name in [*scores, *filter(is_identifying, courses)]:
        if is_personal(name):
            raise GradepathError(
                f"“{name}” describes who a student is, so it cannot be kept or used to predict."
            )


def _is_long(fields: dict[str, str], undecided: list[str], mapping: Mapping) -> bool:
    if not all(field in fields for field in ("student_id", "course", "grade")):
        return False
    if mapping.fields.get("grade"):
        return True
    # Beside a column for each course, Course and Grade are the degree and its class.
    return sum(map(is_course_code, undecided)) < _FEWEST_CODED_COLUMNS


def _is_own_export(fields: dict[str, str]) -> bool:
    """Only that holds courses and term results together. In any other file, a term's GPA is a subtotal."""
    return fields.get("term_gpa") == "term_gpa" and fields["course"] == "course"


def _is_term_results(fields: dict[str, str], undecided: list[str]) -> bool:
    """Beside courses, a term's GPA is only a subtotal."""
    has_courses = "course" in fields or any(map(is_course_code, undecided))
    has_time = any(field in fields for field in ("term", "term_year", "year"))
    return "student_id" in fields and "term_gpa" in fields and has_time and not has_courses


def _is_catalogue(fields: dict[str, str], scores: tuple[str, ...]) -> bool:
    about_students = any(field in fields for field in ("student_id", "grade", "status", "final_gpa"))
    return "course" in fields and not about_students and not scores


def _ids_repeat(table: TextTable, fields: dict[str, str]) -> bool:
    if "student_id" not in fields:
        return False
    students = len(table.columns[fields["student_id"]].texts)
    return len(table) > _ROWS_PER_STUDENT * students


def _check_twin_headers(table: TextTable, fields: dict[str, str], mapping: Mapping) -> None:
    for name in fields.values():
        twin = f"{name} (2)"
        if twin in table.columns and name not in mapping.fields.values():
            raise Question(
                "columns", f"Two columns are headed “{name}”. Choose “{name}” or “{twin}”.", [name, twin]
            )


def _check_ids(table: TextTable, fields: dict[str, str], mapping: Mapping) -> None:
    """A database's own row number is often headed ID, and a student has more than one row."""
    name = fields["student_id"]
    ids = table.columns[name]
    all_differ = hardly_repeats(ids) and len(table) >= _FEWEST_ROWS_TO_JUDGE
    several_courses = len(table.columns[fields["course"]].texts) > 1
    if "student_id" in mapping.fields or not all_differ or not several_courses:
        return
    others = {field: header for field, header in fields.items() if field != "student_id"}
    suggested = suggest_fields(table, others, [name, *mapping.uses])
    row_number = header_key(name) == "id" and len(fields) < len(table.columns)
    if row_number or (suggested and "student" not in header_key(name)):
        text = f"“{name}” differs in every row, or nearly. Which column holds the student_id?"
        raise Question("columns", text + _by_their_cells(suggested), [name])


def _by_their_cells(suggested: dict[str, str]) -> str:
    pairs = [f"“{name}” may be the {field}" for field, name in suggested.items()]
    return f" Going by the cells, {listed(pairs)}." if pairs else ""


def _check_one_row_per_student(
    table: TextTable, fields: dict[str, str], courses: list[str], scores: tuple[str, ...], mapping: Mapping
) -> None:
    """A long file with a header that we do not know must not pass for a wide file or a roster."""
    ids = fields.get("student_id")
    several_courses = len(courses) > 1
    grades_beside_a_course = "grade" in fields or (bool(courses) and "course" in fields)
    # A table of enrolments has a row for each student and term, and nothing that could be a grade.
    all_understood = len(fields) + len(scores) == len(table.columns) and "final_gpa" not in fields
    unexplained_repeats = _ids_repeat(table, fields) and not (all_understood and "term" in fields)
    looks_long = not several_courses and (unexplained_repeats or grades_beside_a_course)
    if courses and not any(map(is_course_code, courses)) and "course" not in mapping.uses.values():
        # Courses are named in a column of their own, so what looked like courses are its grades and credits.
        unread = table.columns.keys() - {*fields.values(), *mapping.uses}
        looks_long |= any(holds_course_codes(table.columns[name]) for name in unread)
    worth_storing = (*STUDENT_FIELDS, "program") if ids else ("status", "final_gpa")
    useful = bool(courses or scores) or any(field in fields for field in worth_storing)
    # A first row of data that was taken for the header has a grade among its cells.
    grade_as_header = any(LETTER.fullmatch(clean_mark(name)) for name in courses)
    headless = grade_as_header and header_key(ids or "") not in ALIASES
    grades_of_nobody = bool(courses) and ids is None
    if useful and not (looks_long or headless or grades_of_nobody):
        return

    if several_courses and ids is None:
        missing = ["student_id"]
    else:
        missing = [field for field in ("student_id", "course", "grade") if field not in fields]
    text = (
        f"No column was recognised as {' or '.join(missing)}. "
        f"The file's headers are {some(list(table.columns), _HEADERS_SHOWN)}."
    )
    text += _by_their_cells(suggest_fields(table, fields, mapping.uses))
    if "subject" in fields and "course" in missing:
        text += f" A subject with no number is no course. If “{fields['subject']}” does name courses, say so."
    if not useful and not looks_long:
        text += " If it holds scores, pick them."
    if looks_long and {"term", "term_year"} & fields.keys() and "course" not in fields:
        text += " If it holds each term's GPA, say which column is the term_gpa."
    raise Question("columns", text)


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
