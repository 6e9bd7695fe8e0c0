"""The time that each row of a file speaks for."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.intake.stays import DEGREE_OUTRANKS
from core.intake.table import TextTable
from core.records.terms import term_time, time_of_day, time_of_today

_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_BEFORE_ALL_TERMS = 0.0  # For a row with no term among rows that have one, such as transfer credit.


@dataclass(frozen=True)
class RowTimes:
    term: Floats  # NaN with no term.
    degree: Floats  # Of the degree that the row states, or NaN.
    undated: bool  # No row has a term, so the file speaks for today.

    @classmethod
    def of(cls, table: TextTable, time_of_term: dict[str, float]) -> "RowTimes":
        """The table's columns are named by field."""
        term = np.full(len(table), np.nan)
        degree = np.full(len(table), np.nan)
        if terms := table.columns.get("term"):
            term = np.array([time_of_term.get(name, np.nan) for name in terms.values])[terms.codes]
        if degrees := table.columns.get("graduated_on"):
            degree = np.array(degrees.parsed(degree_time))[degrees.codes]
        return cls(term, degree, undated=not (terms and terms.texts))

    def take(self, which: Ints | Bools) -> "RowTimes":
        return RowTimes(self.term[which], self.degree[which], self.undated)

    @property
    def said_at(self) -> Floats:
        return np.nan_to_num(self.term, nan=time_of_today() if self.undated else _BEFORE_ALL_TERMS)

    @cached_property
    def with_degrees(self) -> Floats:
        """For a student's program and status, which a degree settles."""
        return np.where(np.isnan(self.degree), self.said_at, self.degree + DEGREE_OUTRANKS)


def degree_time(text: str) -> float:
    """NaN for a blank, and for a day that is yet to come: an expected graduation is none."""
    if not text:
        return np.nan
    time = term_time(text)
    if time is None:
        year = _YEAR.search(text)
        if year is None:
            raise ValueError("is neither a date nor a term")
        time = float(year[0])
    return time if time <= time_of_day(date.today()) else np.nan
