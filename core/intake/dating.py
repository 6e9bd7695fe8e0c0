"""What a file's dates do: they give attempts their terms, and their order within a term."""

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

import numpy as np

from core.intake import dates
from core.intake.choices import ImportChoices
from core.intake.table import TextColumn, TextTable
from core.records.terms import UNDATED, term_time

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

    days = columns.pop("date", None)
    terms = columns.get("term")
    if days and (terms is None or _dates_tell_more(terms, days, stored_terms)):
        days = _read_days(days, order)
        columns["term"] = _in_terms(days, stored_terms)
    elif terms and any(map(dates.is_date, terms.texts)):
        days = dates.as_iso(terms, order)
        columns["term"] = days if _name_terms(days, stored_terms) else _in_terms(days, stored_terms)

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

    days = dates.as_iso(column.cleaned(dates.from_serial), order)
    days.parsed(check)
    return days


def _dates_tell_more(terms: TextColumn, days: TextColumn, stored_terms: Collection[str]) -> bool:
    """Fall, or Semester 1, comes round again every year."""
    has_calendar = any((term_time(name) or 0) >= UNDATED for name in terms.texts)
    if has_calendar or any(name in stored_terms for name in terms.texts):
        return False
    every_row_dated = not (terms.filled & ~days.where(dates.is_date)).any()
    return every_row_dated and len(days.texts) >= len(terms.texts)


def _name_terms(column: TextColumn, stored_terms: Collection[str]) -> bool:
    """A column of terms may give each by its first or its last day."""
    if stored_terms:
        return False  # Then the program's own calendar decides.
    days = sorted(filter(None, map(dates.day_of, column.texts)))
    gaps = [(later - earlier).days for earlier, later in pairwise(days)]
    return min(gaps, default=_SHORTEST_TERM) >= _SHORTEST_TERM


def _in_terms(days: TextColumn, stored_terms: Collection[str]) -> TextColumn:
    """A program whose terms are named by dates goes on so, or its grades would come in a second time."""
    if any(map(dates.is_date, stored_terms)):
        return days

    def term(text: str) -> str:
        day = dates.day_of(text)
        return dates.term_of(day) if day else text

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
