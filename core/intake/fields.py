"""A file's columns under the names of our fields, tidied, and joined where two make one field."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from core.intake import cells, limits
from core.intake.choices import Question
from core.intake.headers import SCORE_PREFIX, words
from core.intake.layout import FileLayout
from core.intake.study_levels import levels_as_years
from core.intake.table import TextColumn, TextTable
from core.intake.term_results import results_as_attempts
from core.records.terms import UNDATED, season_of, term_time

COURSE_PREFIX = "course:"  # Before the header of a wide file's column of grades.

_WHOLE = (
    "cohort",
    "graduated_on",
    "counted",
    "required",
    "core",
    "repeatable",
)  # Beside blanks, pandas writes 1 as 1.0.
# In these, NA may be a name, a subject or a mark, and so is not taken for an empty cell.
_VERBATIM = ("student_id", "grade", "name", "first_name", "last_name", "subject", "group")
_CALENDAR_YEAR = re.compile(r"(19|20)[0-9]{2}")
_MAY_BE_YEARS = ("cohort", "term_year", "from_cohort", "to_cohort", "graduated_on")
_GROUPED_YEAR = re.compile(r"^([12])[ ,.']([09][0-9]{2})$")  # A spreadsheet may show 2020 as 2,020.
_ACADEMIC = re.compile(r"\b(academic|acad|ay|school|session)\b")
_DECIMAL = re.compile(r"[0-9]+[.,][0-9]*[1-9][0-9]*")
_DIGITS = re.compile("[0-9]+")


def by_field(table: TextTable, layout: FileLayout) -> TextTable:
    """From here on the other columns are gone, so they cannot reach the database."""
    headers = layout.fields | {_score_key(header): header for header in layout.scores}
    columns = {field: _tidied(field, table.columns[header]) for field, header in headers.items()}
    if "student_id" in columns:
        columns["student_id"] = _ids(columns["student_id"])
    if "course" in columns:
        columns["course"] = _whole_numbers(columns["course"])
    if "year" in columns:
        columns["year"] = levels_as_years(columns["year"])
    if "term" in columns and "term_year" in columns:
        answer = layout.calendar.get("academic-year")
        columns["term_year"] = _years_of_terms(columns["term"], columns["term_year"], answer)

    _join(columns, "subject", "course", into="course", join=_course_code)
    _join(columns, "term", "term_year", into="term", join=_term_name)
    if layout.kind == "terms" and "term" not in columns:
        columns["year"].parsed(cells.study_year)  # Refuses the file, and names the cell.
        columns["term"] = columns.pop("year").cleaned(lambda year: year and f"Year {cells.study_year(year)}")
    term = columns.get("term")
    if term is None:
        columns.pop("term_time", None)  # It has no term to place.
    year = columns.get("year")
    if term and year and "term_time" not in columns and _start_again_each_year(term, year):
        _join(columns, "term", "year", into="term", join=_term_of_year)
        columns["year"] = year  # It is still the course's year of study.
    if layout.kind == "terms":
        columns.pop("year", None)
    if "name" not in columns:
        _join(columns, "first_name", "last_name", into="name", join="{} {}".format)

    for header in layout.courses:
        columns[COURSE_PREFIX + header] = table.columns[header]
    return results_as_attempts(replace(table, columns=columns))


def _ids(column: TextColumn) -> TextColumn:
    column = TextColumn.of(column.header, column.parsed(cells.student_id), column.codes, column.rows)
    # Among initials, NA is somebody.
    initials = "NA" in column.values and not any(map(_DIGITS.search, column.values))
    return _whole_numbers(column if initials else column.cleaned(cells.present))


def _whole_numbers(column: TextColumn) -> TextColumn:
    """1001.0 is 1001, unless 1001.1 shows that the decimals mean something."""
    with_point = [text for text in column.values if "." in text or "," in text]
    if not with_point or any(map(_DECIMAL.fullmatch, with_point)):
        return column
    return column.cleaned(cells.without_zero_decimals)


def _years_of_terms(terms: TextColumn, years: TextColumn, answer: str | None) -> TextColumn:
    """The Spring of academic year 2023 is in 2024 at one university, and in 2023 at the next."""
    years = years.cleaned(cells.without_zero_decimals)
    if not _ACADEMIC.search(words(years.header)):
        return years
    seasonal = terms.where(lambda name: season_of(name) is not None and term_time(name) is None)
    in_doubt = seasonal & years.where(_CALENDAR_YEAR.fullmatch)
    if not in_doubt.any() or answer == "calendar":
        return years
    if answer is None:
        year = int(years.values[years.codes[np.argmax(in_doubt)]])
        raise Question(
            "academic-year",
            f"Does {year} under “{years.header}” start in the autumn of {year}, end in its summer, "
            "or run from January to December?",
        )

    def span(year: str) -> str:
        if not _CALENDAR_YEAR.fullmatch(year):
            return year
        first = int(year) if answer == "starts" else int(year) - 1
        return f"{first}-{(first + 1) % 100:02}"

    return years.cleaned(span)


def _score_key(header: str) -> str:
    return SCORE_PREFIX + re.sub(f"(?i)^{SCORE_PREFIX}", "", header).strip()


def _tidied(field: str, column: TextColumn) -> TextColumn:
    if max(map(len, column.values)) > limits.MOST_CHARACTERS:
        column.parsed(cells.short)  # Refuses the file, and names the cell.
    if field not in _VERBATIM:
        column = column.cleaned(cells.present)
    if field in _WHOLE:
        column = column.cleaned(lambda text: text.removesuffix(".0"))
    if field in _MAY_BE_YEARS:
        column = column.cleaned(lambda text: _GROUPED_YEAR.sub(r"\1\2", text))
    return column


def _join(
    columns: dict[str, TextColumn], left: str, right: str, *, into: str, join: Callable[[str, str], str]
) -> None:
    """Replaces two of the columns by one. Where the file has only one of them, that one serves."""
    first = columns.pop(left, None)
    second = columns.pop(right, None)
    if first and second:
        # Each distinct pair of cells is joined once.
        width = len(second.values)
        pairs, codes = np.unique(first.codes.astype(np.int64) * width + second.codes, return_inverse=True)
        texts = []
        for pair in pairs.tolist():
            first_code, second_code = divmod(pair, width)
            texts.append(join(first.values[first_code], second.values[second_code]).strip())
        # Messages put a header in quotes, which makes this “Subject” and “Number”.
        columns[into] = TextColumn.of(f"{first.header}” and “{second.header}", texts, codes, first.rows)
    elif only := first or second:
        columns[into] = only


def _course_code(subject: str, number: str) -> str:
    return f"{subject} {number}" if number else ""


def _term_name(term: str, year: str) -> str:
    if _CALENDAR_YEAR.search(term):
        return term
    year = year.removesuffix(".0")
    return f"{year} {term}" if term.isdigit() else f"{term} {year}"


def _start_again_each_year(term: TextColumn, year: TextColumn) -> bool:
    """Fall, or Semester 1 beside year 3, is a term only together with its year of study."""
    years = year.per_row(year.parsed(cells.study_year), np.int8)
    if not any(map(_DIGITS.search, term.values)):
        return True
    times = np.array([term_time(name) or np.nan for name in term.values]).take(term.codes)
    names_its_year = term.where(lambda name: name.lower().startswith("y"))
    telling = (years > 1) & (times < UNDATED) & ~names_its_year
    # If semesters were counted through the degree, those of year 3 would not fall before year 3.
    too_early = times[telling] < years[telling]
    return bool(np.count_nonzero(too_early) > len(too_early) / 2)


def _term_of_year(term: str, year: str) -> str:
    if not term or not year:
        return term
    if number := _DIGITS.search(term):
        term = f"Semester {int(number[0])}"
    return f"Year {cells.study_year(year)} {term}"
