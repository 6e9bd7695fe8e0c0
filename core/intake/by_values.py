"""What a column's cells suggest where its header says nothing. A suggestion is asked about, never assumed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from core.intake import cells
from core.intake.choices import Question
from core.intake.course_columns import LETTER
from core.intake.dates import as_day, is_date
from core.intake.headers import is_course_code, is_personal, words
from core.intake.labels import component
from core.intake.table import TextColumn, TextTable
from core.records.policy import clean_mark
from core.records.terms import UNDATED, season_of, term_time

_NEARLY_ALL = 0.8  # Of a column's cells.
_FEW_RETAKES = 0.7  # At least this share of a long file's rows are a student's first at a course.
_ALL_BUT_STRAYS = 0.9  # Even a row number repeats here and there, where a join has doubled a row.
_HIGHEST_MARK = 100
_SAMPLE_ROWS = 20_000  # A suggestion needs no more.
_TIME_WORD = re.compile(
    r"\b(date|datum|fecha|term|sem|semester|trimester|session|period|year|yr|month|block|sitting|attempt|try)\b"
)
_RESIT = re.compile(r"(?i)\b(re-?sit|re-?take|supp(le(mentary)?)?|backlog|make-?up)\b")
_SECTION_WORD = re.compile(r"\b(crn|sec|sect|section|class (nbr|no|number))\b")
_SUBJECT_WORD = re.compile(r"\b(dept|department|discipline)\b")
_CREDITS_WORD = re.compile(r"\b(credits?|cred|crs?|ch|hrs?|hours?|units?|weight(ing)?|cats|ects|cfu|sks)\b")
_MOST_CREDITS = 180  # Of one course: a whole year of a British master's.
_COUNTING_WORD = re.compile(r"\b([cs]?gpa|exclu\w*|forgiv\w*|replaced)\b")
_REPEAT_WORD = re.compile(r"\b(repeat\w*|rpt)\b")
_FLAG = re.compile(r"(?i)[ynie]|yes|no|true|false")
_EXCLUDED = re.compile(r"(?i)e|excl\w*")
_PREFIX = re.compile("[A-Z&]{2,5}")  # The MATH of MATH 101.
_COURSE_NUMBER = re.compile("[0-9]{3,4}[A-Z]?")  # And its 101.
_DAY_COUNT = re.compile("4[0-9]{4}")  # The years 2009 to 2036.
# Rows that differ in any of these are told apart already.
_TELLING = ("student_id", "course", "subject", "term", "term_year", "date", "attempt", "sequence")


def hardly_repeats(column: TextColumn) -> bool:
    return len(column.texts) >= _ALL_BUT_STRAYS * int(np.count_nonzero(column.filled))


def holds_course_codes(column: TextColumn) -> bool:
    return column.share(lambda text: text[:2].isalpha() and is_course_code(text)) > _NEARLY_ALL


def holds_subjects(column: TextColumn) -> bool:
    return column.share(_PREFIX.fullmatch) > _NEARLY_ALL


def suggest_fields(table: TextTable, fields: dict[str, str], ignored: Collection[str]) -> dict[str, str]:
    """For those of a long file's student, course and grade that `fields` lacks. An ID that hardly repeats is none."""
    table = table.take(np.arange(min(len(table), _SAMPLE_ROWS)))
    found = dict(fields)

    def free() -> dict[str, TextColumn]:
        taken = {*fields.values(), *found.values(), *ignored}
        return {
            name: column
            for name, column in table.columns.items()
            if name not in taken and column.texts and not is_personal(name)
        }

    def variety(name: str) -> int:
        return len(table.columns[name].texts)

    codes = [name for name, column in free().items() if holds_course_codes(column)]
    if "course" not in found and codes:
        # Classes and IDs may look like courses too, but there are more of them.
        found["course"] = min(codes, key=lambda name: (variety(name) == 1, variety(name)))
    if "course" not in found:
        return {}
    if "student_id" not in found or hardly_repeats(table.columns[found["student_id"]]):
        students = [name for name in free() if _could_be_students(table, name, found["course"])]
        if students:
            found["student_id"] = max(students, key=variety)
    if "grade" not in found:
        letters = [name for name, column in free().items() if _holds_letters(column)]
        numbers = [name for name, column in free().items() if column.share(_is_mark) > _NEARLY_ALL]
        if letters or numbers:
            found["grade"] = max(letters or numbers, key=variety)
    return {field: name for field, name in found.items() if fields.get(field) != name}


def _could_be_students(table: TextTable, name: str, course: str) -> bool:
    """They come back row after row, and seldom with the same course."""
    column = table.columns[name]
    if hardly_repeats(column) or not column.filled.all():
        return False
    if _holds_letters(column) or _holds_times(column) or any("." in text for text in column.texts):
        return False
    pairs = int(table.groups((name, course)).max()) + 1
    return pairs >= _FEW_RETAKES * len(table)


def _holds_letters(column: TextColumn) -> bool:
    return column.share(lambda text: LETTER.fullmatch(clean_mark(text))) > _NEARLY_ALL


def _is_mark(text: str) -> bool:
    return cells.is_number(text) and 0 <= cells.number(text) <= _HIGHEST_MARK


def _holds_times(column: TextColumn) -> bool:
    def is_time(text: str) -> bool:
        if text.isdigit() and not text.startswith(("19", "20")):
            return False  # 1001 could be a term of 1900, and is far likelier an ID.
        return is_date(as_day(text)) or season_of(text) is not None or (term_time(text) or 0) >= UNDATED

    return column.share(is_time) > _NEARLY_ALL


def ask_about_weights(table: TextTable, fields: dict[str, str], unread: list[str]) -> None:
    """Without its credits, or its word on what counts, a file gives another GPA than the registrar's."""
    for name in unread:
        column = table.columns[name]
        if "credits" not in fields and _may_be_credits(column):
            raise Question("columns", f"Is “{name}” each course's credits, or to be ignored?", [name])
        if "counted" not in fields and _may_say_what_counts(column):
            text = f"Does “{name}” say which grades are counted in the GPA, or is it to be ignored?"
            raise Question("columns", text, [name])


def _may_be_credits(column: TextColumn) -> bool:
    if not _CREDITS_WORD.search(words(column.header)) or len(column.texts) < 2:
        return False
    return (
        column.share(lambda text: cells.is_number(text) and cells.number(text) <= _MOST_CREDITS) > _NEARLY_ALL
    )


def _may_say_what_counts(column: TextColumn) -> bool:
    header = words(column.header)
    if _REPEAT_WORD.search(header):
        return any(map(_EXCLUDED.fullmatch, column.texts))  # A yes or no leaves counting to the policy.
    varies = int(np.count_nonzero(column.counts)) > 1
    return bool(_COUNTING_WORD.search(header)) and varies and column.share(_FLAG.fullmatch) > _NEARLY_ALL


def ask_about_repeats(table: TextTable, fields: dict[str, str], undecided: list[str]) -> None:
    """Where a student has a course twice, a column that was not understood may be what tells the rows apart."""
    told_apart = [fields[field] for field in _TELLING if field in fields]
    has_time = not {"term", "term_year", "date"}.isdisjoint(fields)
    for column in _differing(table, told_apart, undecided):
        header = words(column.header)
        orders_resits = not has_time and any(map(_RESIT.search, column.texts))
        if _TIME_WORD.search(header) or _holds_times(column) or _holds_day_counts(column) or orders_resits:
            raise _question(column, "the term, the date or the attempt's number")
        if "component" not in fields and column.share(component) > _NEARLY_ALL:
            raise _question(column, "the component, such as lecture or lab")
        if "section" not in fields and has_time and _SECTION_WORD.search(header):
            raise _question(column, "the section")
    if "subject" not in fields:
        _ask_about_half_a_code(table, fields, undecided)


def ask_about_replaced_grades(table: TextTable, unread: list[str]) -> None:
    """For a file with no terms that changes stored grades. With its terms, they may turn out to be retakes."""
    for name in unread:
        if not is_personal(name) and _holds_times(table.columns[name]):
            text = f"With no terms, this file replaces stored grades. Is “{name}” the term, or to be ignored?"
            raise Question("columns", text, [name])


def _ask_about_half_a_code(table: TextTable, fields: dict[str, str], undecided: list[str]) -> None:
    """101 alone is many courses, and so is MATH."""
    course = table.columns[fields["course"]]
    keys = [fields["student_id"], fields["course"]]
    if _holds_course_numbers(course):
        subjects = [
            name
            for name in undecided
            if holds_subjects(table.columns[name]) or _SUBJECT_WORD.search(words(name))
        ]
        for column in _differing(table, keys, subjects):
            raise _question(column, "the course's subject")
    elif holds_subjects(course):
        numbers = [
            name for name in undecided if table.columns[name].share(_COURSE_NUMBER.fullmatch) > _NEARLY_ALL
        ]
        for column in _differing(table, keys, numbers):
            raise _question(column, f"the course, with “{course.header}” as its subject")


def _holds_course_numbers(column: TextColumn) -> bool:
    return column.share(lambda text: text[0].isdigit()) > _NEARLY_ALL


def _holds_day_counts(column: TextColumn) -> bool:
    """As a spreadsheet's dates are, once they have lost their format."""
    return not _SECTION_WORD.search(words(column.header)) and column.share(_DAY_COUNT.fullmatch) > _NEARLY_ALL


def _differing(table: TextTable, keys: list[str], names: list[str]) -> Iterator[TextColumn]:
    """Each of the named columns in which rows with the same keys differ, cut down to those rows."""
    if not names:
        return
    group = table.groups(keys)
    one_of_group = np.zeros(int(group.max()) + 1, dtype=np.int64)
    one_of_group[group] = np.arange(len(group))
    partner = one_of_group[group]
    for name in names:
        column = table.columns[name]
        differs = column.codes != column.codes[partner]
        if differs.any():
            yield replace(column.take(differs), header=name)


def _question(column: TextColumn, perhaps: str) -> Question:
    return Question(
        "columns",
        f"Row {column.rows[0]} and another give one student the same course, and differ in “{column.header}”. "
        f"Is that {perhaps}, or to be ignored?",
        [column.header],
    )
