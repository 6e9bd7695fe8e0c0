"""A file's cells as text. A column keeps each distinct value once, so each is cleaned and checked once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np

from core.arrays import Bools, Ints
from core.errors import GradepathError

T = TypeVar("T")

_LARGEST_KEY = 2**62  # So that it fits in 64 bits.
_INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), 0x7F, 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
# What spreadsheets, and our own exports, put around a cell to keep it text: '007, '=A1 and ="007".
_KEPT_AS_TEXT = re.compile(r"""'('*\s*[-=+@0-9].*)|="([^"]*)\"""")


def clean_cell(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text  # As most IDs are, and they are most of the distinct cells.
    text = unicodedata.normalize("NFC", text)  # A Mac may write é as two characters.
    text = text.strip() if text.isprintable() else " ".join(text.translate(_INVISIBLE).split())
    if text.startswith(("'", "=")) and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        return (kept[1] or kept[2]).strip()
    return text


@dataclass(frozen=True)
class Skipped:
    """The reason never quotes a cell, so the list can be kept after a student is erased."""

    row: int
    reason: str


@dataclass(frozen=True)
class TextColumn:
    header: str
    values: list[str]  # Distinct and sorted. The first is always "".
    codes: Ints  # Per row, a position in `values`.
    rows: Ints  # Per row, its number as a spreadsheet shows it.
    sources: "TextColumn | None" = None  # Per row, its header, where the cells come from many columns.

    @classmethod
    def of(cls, header: str, texts: Sequence[str], codes: Ints, rows: Ints) -> Self:
        """From texts in any order, which may repeat or go unused."""
        used = np.flatnonzero(np.bincount(codes, minlength=len(texts)))
        kept = [texts[index] for index in used.tolist()]
        values = sorted({"", *kept})
        position = {value: index for index, value in enumerate(values)}
        recode = np.zeros(len(texts), dtype=np.min_scalar_type(-len(values)))
        recode[used] = [position[text] for text in kept]
        return cls(header, values, recode.take(codes), rows)

    @classmethod
    def same(cls, text: str, rows: Ints) -> Self:
        """One text in every row."""
        return cls.of("", [text], np.zeros(len(rows), dtype=np.int8), rows)

    @classmethod
    def blank(cls, rows: Ints) -> Self:
        return cls.same("", rows)

    def replaced(self, which: Bools, other: "TextColumn") -> Self:
        """With the other column's cells in these rows."""
        codes = np.where(which, other.codes.astype(np.int32) + len(self.values), self.codes)
        return self.of(self.header, self.values + other.values, codes, self.rows)

    def cleaned(self, clean: Callable[[str], str]) -> Self:
        texts = list(map(clean, self.values))
        return self if texts == self.values else self.of(self.header, texts, self.codes, self.rows)

    def take(self, which: Ints | Bools, rows: Ints | None = None) -> Self:
        """Columns of one table pass `rows`, to share one array of row numbers."""
        return self.of(
            self.header, self.values, self.codes[which], self.rows[which] if rows is None else rows
        )

    @property
    def texts(self) -> list[str]:
        """The distinct values other than the blank."""
        return self.values[1:]

    @cached_property
    def counts(self) -> Ints:
        """Per value, the rows that hold it."""
        return np.bincount(self.codes, minlength=len(self.values))

    @property
    def filled(self) -> Bools:
        return self.codes > 0

    def where(self, test: Callable[[str], object]) -> Bools:
        return np.array([bool(test(value)) for value in self.values]).take(self.codes)

    def share(self, test: Callable[[str], object]) -> float:
        """Of the cells that are not blank."""
        passing = np.array([bool(test(value)) for value in self.values[1:]], dtype=bool)
        return float(self.counts[1:][passing].sum() / max(self.counts[1:].sum(), 1))

    def place(self, value: str) -> str:
        """Where a value first stands."""
        first = np.argmax(self.codes == self.values.index(value))
        header = self.sources.values[self.sources.codes[first]] if self.sources else self.header
        return f"row {self.rows[first]}, column “{header}”"

    def parsed(self, parse: Callable[[str], T]) -> list[T]:
        """One result per distinct value. The parser's ValueError completes the sentence “x” ...."""
        results = []
        for value in self.values:
            try:
                results.append(parse(value))
            except ValueError as problem:
                raise GradepathError(f"In {self.place(value)}, “{value[:60]}” {problem}.") from None
        return results

    def per_row(self, results: Iterable[object], dtype: type[np.integer[Any]]) -> Ints:
        return np.array(list(results), dtype=dtype).take(self.codes)


@dataclass(frozen=True)
class TextTable:
    columns: dict[str, TextColumn]  # By header, with " (2)" after a header that repeats.
    rows: Ints
    skipped: tuple[Skipped, ...] = ()
    code_page: str | None = None  # That the file was read in, if it is not Unicode.

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, which: Ints | Bools) -> Self:
        rows = self.rows[which]
        return replace(self, columns={n: c.take(which, rows) for n, c in self.columns.items()}, rows=rows)

    def groups(self, names: Iterable[str]) -> Ints:
        """Per row, a number from 0 that it shares with the rows that agree in those of these columns that exist."""
        group = np.zeros(len(self), dtype=np.int64)
        for name in names:
            if column := self.columns.get(name):
                if int(group.max(initial=0)) * len(column.values) >= _LARGEST_KEY:
                    group = np.unique(group, return_inverse=True)[1]
                group = group * len(column.values) + column.codes
        return np.unique(group, return_inverse=True)[1]

    def without(self, reasons: dict[str, Bools]) -> Self:
        """Set rows aside, each for the first reason that holds. Rows with the reason "" are not data."""
        gone = np.zeros(len(self), dtype=bool)
        skipped = list(self.skipped)
        for reason, rows in reasons.items():
            if reason:
                skipped += [Skipped(row, reason) for row in self.rows[rows & ~gone].tolist()]
            gone |= rows
        return replace(self.take(~gone), skipped=tuple(skipped)) if gone.any() else self
