"""What a file's dates do: they give attempts their terms, and their order within a term."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.arrays import Bools
from core.intake import dates
from core.intake.choices import ImportChoices, Question
from core.intake.table import TextColumn, TextTable
from core.records.terms import UNDATED, season_of, term_time

_SHORTEST_TERM = 45  # Days. Dates that lie closer are those of exams, and are not the names of terms.
_SITTING = ("student_id", "course", "term")


def with_dates_read(table: TextTable, choices: ImportChoices, stored_terms: Collection[str]) -> TextTable:
    """The table's columns are named by field. `stored_terms` are those of the programs that it concerns."""
    order = choices.mapping.calendar.get("dates")
    columns = dict(table.columns)
    if "graduated_on" in columns:
        columns["graduated_on"] = dates.as_iso(columns["graduated_on"].cleaned(dates.from_serial), order)
    if "term_time" in columns:
        return replace(table, columns=columns)  # Our own export has its calendar with it.

    days = columns["date"].cleaned(dates.as_day) if "date" in columns else None
    terms = columns.get("term")
    if days and (terms is None or _dates_tell_more(terms, days, stored_terms)):
        days = _read_days(days, order)
        columns["term"] = _in_terms(days, stored_terms)
    elif terms and any(map(dates.is_date, terms.texts)):
        days = dates.as_iso(terms, order)
        columns["term"] = _terms_given_as_dates(
            days, stored_terms, choices.mapping.calendar.get("term-dates")
        )
    elif days and terms and (lacking := _repeats_with_only_a_date(table, terms, days)).any():
        days = _read_days(days, order)
        columns["term"] = terms.replaced(lacking, _in_terms(days, stored_terms))
    if days:
        columns["date"] = days

    table = replace(table, columns=columns)
    # Attempts are told apart by their numbers, and corrections by their sequence.
    field = "sequence" if choices.same_term == "correction" else "attempt"
    if days is None or "course" not in columns or "attempt" in columns or "sequence" in columns:
        return table
    return replace(table, columns=columns | {field: _day_numbers(table, days, order)})


def _read_days(column: TextColumn, order: str | None) -> TextColumn:
    def check(text: str) -> None:
        if text and term_time(text) is None:
            raise ValueError("is not a date, such as 2024-01-15")

    days = dates.as_iso(column, order)
    days.parsed(check)
    return days


def _dates_tell_more(terms: TextColumn, days: TextColumn, stored_terms: Collection[str]) -> bool:
    """Fall, or Semester 1, comes round again every year."""
    has_calendar = any((term_time(name) or 0) >= UNDATED for name in terms.texts)
    if has_calendar or any(name in stored_terms for name in terms.texts):
        return False
    every_row_dated = not (terms.filled & ~days.where(dates.is_date)).any()
    if stored_terms:
        return every_row_dated and any((term_time(name) or 0) >= UNDATED for name in stored_terms)
    return every_row_dated and len(days.texts) >= len(terms.texts)


def _repeats_with_only_a_date(table: TextTable, terms: TextColumn, days: TextColumn) -> Bools:
    """With no term they would come before all other attempts, as transfer credit does."""
    lacking = ~terms.filled & days.where(dates.is_date)
    if not lacking.any():
        return lacking
    course = table.groups(("student_id", "course"))
    repeated: Bools = np.bincount(course)[course] > 1
    return lacking & repeated


def _terms_given_as_dates(days: TextColumn, stored_terms: Collection[str], answer: str | None) -> TextColumn:
    """Beside named terms, 15 January may close the autumn or open the spring."""
    if not _name_terms(days):
        return _in_terms(days, stored_terms)
    if not stored_terms or any(map(dates.is_date, stored_terms)):
        return days
    if answer is None and any(map(season_of, stored_terms)):
        for text in days.texts:
            day = dates.day_of(text)
            if day and dates.term_of(day) != dates.term_of(day, first_day=True):
                raise Question(
                    "term-dates",
                    f"Is {text} the first day of {dates.term_of(day, first_day=True)}, or an exam or the last "
                    f"day of {dates.term_of(day)}? See {days.place(text)}.",
                )
    return _in_terms(days, stored_terms, first_day=answer == "start")


def _name_terms(column: TextColumn) -> bool:
    """A column of terms may give each by its first or its last day."""
    days = sorted(filter(None, map(dates.day_of, column.texts)))
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return min(gaps, default=_SHORTEST_TERM) >= _SHORTEST_TERM


def _in_terms(days: TextColumn, stored_terms: Collection[str], *, first_day: bool = False) -> TextColumn:
    """A program whose terms are named by dates goes on so, or its grades would come in a second time."""
    if any(map(dates.is_date, stored_terms)):
        return days

    def term(text: str) -> str:
        day = dates.day_of(text)
        return dates.term_of(day, first_day=first_day) if day else text

    return days.cleaned(term)


def _day_numbers(table: TextTable, days: TextColumn, order: str | None) -> TextColumn:
    """Blank but where a student has a course twice in a term. Other dates decide nothing, and raise no question."""
    sitting = table.groups(_SITTING)
    shared = np.bincount(sitting)[sitting] > 1
    # A row with no date could lie anywhere among the others of its sitting.
    shared &= np.bincount(sitting, weights=~days.filled)[sitting] == 0
    with_day = replace(table, columns=table.columns | {"date": days}).groups((*_SITTING, "date"))
    shared &= np.bincount(with_day)[with_day] < np.bincount(sitting)[sitting]
    blank = TextColumn.blank(table.rows)
    if not shared.any():
        return blank

    def number(text: str) -> str:
        day = dates.day_of(text)
        return str(day.toordinal()) if day else ""

    return _read_days(days, order).cleaned(number).replaced(~shared, blank)
