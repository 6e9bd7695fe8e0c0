"""Dates as people write them, and the terms into which they fall."""

import re
from contextlib import suppress
from datetime import date, timedelta

from dateutil import parser

from core.errors import GradepathError
from core.intake.choices import Question
from core.intake.table import TextColumn

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:[0-9]{4}|[0-9]{2})"
# The library finds a date in nearly any number, so it is shown only what has a day, a month and a year.
_DATE = re.compile(
    rf"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?:
        (?P<year_first>(?:19|20)[0-9]{{2}}(?:[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[01][0-9][0-3][0-9]))
        | (?P<dotted>[0-9]{{1,2}}\.\ ?[0-9]{{1,2}}\.\ ?{_YEAR})
        | (?P<either>[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/]{_YEAR})
        | (?P<day_named>{_DAY}[-/.\ ]{{0,2}}{_MONTH}[-/,\ ]{{0,2}}{_YEAR})
        | (?P<named_day>{_MONTH}[-/\ ]{_DAY}[-/,\ ]{{1,2}}{_YEAR})
    )
    (?:[t,:\ ]+[0-9]{{1,2}}[:.][0-9]{{2}}.*|\W*)  # The time of day, or stray punctuation.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MONTHS = 12
_MONTH_AND_YEAR = re.compile(
    rf"(?P<name>{_MONTH})[-/,'\ ]{{0,2}}(?P<year>{_YEAR})|(?P<number>0?[1-9]|1[0-2])[-/.](?P<its_year>[0-9]{{4}})",
    re.IGNORECASE,
)

# A spreadsheet keeps a date as a count of days, which shows when the cell loses its format.
_SERIAL = re.compile(r"([3-5][0-9]{4})(\.[0-9]+)?")
_SERIAL_ZERO = date(1899, 12, 30)

# By the month of an exam: its term, and how many years before the exam that term began.
# Examinations that close the autumn run into February, and resits into September.
_TERM_OF_MONTH = {
    **dict.fromkeys((1, 2), ("Fall", 1)),
    **dict.fromkeys((3, 4, 5, 6, 7), ("Spring", 0)),
    **dict.fromkeys((8, 9), ("Summer", 0)),
    **dict.fromkeys((10, 11, 12), ("Fall", 0)),
}
# The same, by the month of a term's first day.
_TERM_THAT_STARTS = {
    **dict.fromkeys((1, 2, 3, 4), ("Spring", 0)),
    **dict.fromkeys((5, 6, 7), ("Summer", 0)),
    **dict.fromkeys((8, 9, 10, 11, 12), ("Fall", 0)),
}


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def term_of(day: date, *, first_day: bool = False) -> str:
    season, years_before = (_TERM_THAT_STARTS if first_day else _TERM_OF_MONTH)[day.month]
    return f"{season} {day.year - years_before}"


def as_iso(column: TextColumn, order: str | None) -> TextColumn:
    """With its dates written as 2024-01-15, and other cells as they are. `order` is the admin's answer."""
    column = column.cleaned(_without_the_time)
    if not any(map(is_date, column.texts)):
        return column
    day_first = _is_day_first(column, order)
    texts = column.parsed(lambda text: _iso(text, day_first=day_first))
    return TextColumn.of(column.header, texts, column.codes, column.rows)


def from_serial(text: str) -> str:
    """Only for a column that is known to hold dates. A term's code, such as 20033, is too small to be one."""
    serial = _SERIAL.fullmatch(text)
    return (_SERIAL_ZERO + timedelta(days=int(serial[1]))).isoformat() if serial else text


def as_day(text: str) -> str:
    """Only for a column of exam dates. Many result sheets give just the month, which is read as its first day."""
    month = _MONTH_AND_YEAR.fullmatch(text)
    if not month:
        return from_serial(text)
    if month["name"]:
        return f"1 {month['name'][:3]} {month['year']}"
    return f"{month['its_year']}-{month['number']}-1"


def day_of(text: str) -> date | None:
    """Of a cell that `as_iso` gave."""
    if is_date(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return None


def _without_the_time(text: str) -> str:
    found = _DATE.fullmatch(text)
    return found[found.lastgroup] if found and found.lastgroup else text


def _iso(text: str, *, day_first: bool) -> str:
    found = _DATE.fullmatch(text)
    if not found:
        return text
    form = found.lastgroup
    try:
        day = parser.parse(
            text.replace(". ", ".") if form == "dotted" else text,
            yearfirst=form == "year_first",
            dayfirst=day_first if form == "either" else form in ("dotted", "day_named"),
        )
    except (ValueError, OverflowError):
        raise ValueError("is a date that no calendar has") from None
    return day.date().isoformat()


def _is_day_first(column: TextColumn, order: str | None) -> bool:
    """One date that can only be read one way settles its whole column."""
    day_first = []
    month_first = []
    doubtful = []
    for text in column.texts:
        found = _DATE.fullmatch(text)
        if not found or not found["either"]:
            continue
        first, second, _year = map(int, re.split("[-/]", text))
        if first > _MONTHS:
            day_first.append(text)
        elif second > _MONTHS:
            month_first.append(text)
        elif first != second:
            doubtful.append(text)

    if day_first and month_first and doubtful:
        raise GradepathError(
            f"“{day_first[0]}” in {column.place(day_first[0])} has the day first, and “{month_first[0]}” in "
            f"{column.place(month_first[0])} the month, so “{doubtful[0]}” could be either. Write all dates alike."
        )
    if day_first or month_first or not doubtful:
        return bool(day_first)
    if order is None:
        raise Question(
            "dates",
            f"Does the day or the month come first in “{doubtful[0]}”? See {column.place(doubtful[0])}.",
        )
    return order == "day-first"
