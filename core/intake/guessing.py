"""Which column holds which field, going by its header, its cells and its neighbours."""

import re

from core.errors import GradepathError
from core.intake import cells
from core.intake.by_values import holds_subjects
from core.intake.choices import Mapping, some
from core.intake.dates import as_day, is_date
from core.intake.enrolments import is_about_courses
from core.intake.headers import ALIASES, FIELDS, header_key, is_course_code, is_identifying, is_personal
from core.intake.levels import is_level
from core.intake.study_levels import holds_uk_levels
from core.intake.table import TextColumn, TextTable
from core.records.terms import season_of

_CALENDAR_YEAR = re.compile(r"(19|20)[0-9]{2}(\.0| ?[-/] ?[0-9]{2,4})?")
# Shares of a column's cells.
_MOSTLY = 0.5
_NEARLY_ALL = 0.9
# As in level 4, or sophomore.
_MAY_BE_A_YEAR = (
    "academiclevel",
    "studentlevel",
    "level",
    "modulelevel",
    "fheqlevel",
    "scqflevel",
)


def find(table: TextTable, header: str) -> str:
    same = [name for name in table.columns if header_key(name) == header_key(header)]
    if header not in table.columns and len(same) != 1:
        raise GradepathError(f"The file has no column “{header}”. It has {some(list(table.columns), 40)}.")
    return header if header in table.columns else same[0]


def guess_fields(table: TextTable, mapping: Mapping) -> dict[str, str]:
    """What the admin chose, and for the other fields the most telling header."""
    if unknown := [field for field in mapping.fields if field not in FIELDS]:
        raise GradepathError(f"{some(unknown)} is not a field. The fields are: {', '.join(FIELDS)}.")
    chosen = {field: find(table, header) for field, header in mapping.fields.items() if header}
    for name in filter(is_identifying, chosen.values()):
        raise GradepathError(f"“{name}” is never stored: Gradepath keeps no national numbers or birth dates.")
    taken = {*chosen.values(), *(find(table, header) for header in mapping.uses)}
    known = {name: ALIASES[key] for name in table.columns if (key := _alias(name)) and name not in taken}
    guessed: dict[str, str] = {}
    for name, (field, _) in sorted(known.items(), key=lambda item: item[1][1]):
        if field not in mapping.fields and _plausible(field, table.columns[name]):
            guessed.setdefault(field, name)
    _reconsider(table, guessed, chosen, [name for name in known if known[name][0] == "course"])
    _about_the_course(table, guessed, chosen, list(known))
    fields = {field: name for field, name in guessed.items() if field not in mapping.fields} | chosen
    first = next(iter(table.columns.values()))
    busy = {name for field, name in fields.items() if field not in ("name", "email")} | taken
    if "student_id" not in {*fields, *mapping.fields} and first.header not in busy:
        distinct = first.counts[1:].max(initial=0) == 1 and not {"course", "grade"} <= fields.keys()
        if distinct and not is_personal(first.header) and not is_course_code(first.header):
            fields["student_id"] = first.header
    return fields


def _alias(header: str) -> str | None:
    """A remark in brackets, as in “Grade (final)”, does not hide a header."""
    keys = (header_key(header), header_key(re.sub(r"\((?![0-9]+\)).*\)$", "", header)))
    return next((key for key in keys if key in ALIASES), None)


def _plausible(field: str, column: TextColumn) -> bool:
    """Headers such as Target and Units mean a field only where the cells agree."""
    if field == "status" and "status" not in header_key(column.header):
        return column.share(lambda text: header_key(text) in cells.STATUSES) > _NEARLY_ALL
    if field == "level" and header_key(column.header) in _MAY_BE_A_YEAR:
        return column.share(is_level) > _MOSTLY
    if field == "date":
        return column.share(_could_be_a_date) > _MOSTLY
    if field == "course" and header_key(column.header) == "catalog":
        return not any("-" in text and _CALENDAR_YEAR.fullmatch(text) for text in column.texts)
    return True


def _could_be_a_date(text: str) -> bool:
    return is_date(as_day(text)) or season_of(text) is not None


def _about_the_course(
    table: TextTable, guessed: dict[str, str], chosen: dict[str, str], recognised: list[str]
) -> None:
    """Beside a course, a Status or a Level may be the course's and not the student's."""
    fields = guessed | chosen
    if "course" not in fields:
        return
    for name in recognised:
        column = table.columns[name]
        field, _rank = ALIASES[_alias(name) or ""]
        spare = name not in fields.values()
        if field == "level" and spare and holds_uk_levels(column):
            guessed.setdefault("year", name)
        may_be_a_status = field == "status" or (field == "grade" and spare)
        if may_be_a_status and "grade" in fields and is_about_courses(column):
            guessed.setdefault("course_status", name)
            if guessed.get("status") == name:
                del guessed["status"]


def _reconsider(
    table: TextTable, guessed: dict[str, str], chosen: dict[str, str], course_like: list[str]
) -> None:
    """Headers whose meaning depends on their neighbours and their cells."""
    columns = table.columns
    fields = guessed | chosen
    if "course" in guessed:
        codes = [name for name in course_like if header_key(name) != "course"]
        plain = header_key(guessed["course"]) == "course"
        if codes and plain and columns[guessed["course"]].share(is_course_code) < _MOSTLY:
            beside = "subject" if holds_subjects(columns[guessed["course"]]) else "title"
            guessed.setdefault(beside, guessed["course"])
            guessed["course"] = codes[0]
        subject = [name for name in codes if header_key(name) == "subjectcode" and name != guessed["course"]]
        if subject and "subject" not in fields:
            guessed["subject"] = subject[0]
    elif "course" not in chosen and "grade" in fields:
        if "title" in guessed:
            guessed["course"] = guessed.pop("title")
        elif "subject" in guessed and columns[guessed["subject"]].share(is_course_code) > _MOSTLY:
            guessed["course"] = guessed.pop("subject")  # With no number, MATH is many courses.
    fields = guessed | chosen
    if "subject" in guessed and "course" in fields:
        # Beside whole codes, such as MAT101, a subject is no prefix.
        course = columns[fields["course"]]
        whole = course.share(lambda text: text[:2].isalpha() and is_course_code(text)) > _MOSTLY
        if whole or header_key(course.header) in ("subjectcode", "subcode"):
            del guessed["subject"]
    if "year" in guessed and columns[guessed["year"]].share(_CALENDAR_YEAR.fullmatch) > _MOSTLY:
        guessed.setdefault(
            "term_year" if {"grade", "term_gpa"} & fields.keys() else "cohort", guessed.pop("year")
        )
