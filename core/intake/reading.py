"""From a file's bytes to a table: find the separator and the header, and set aside what is not data."""

import csv
import io
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from core.arrays import Ints
from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question
from core.intake.headers import ALIASES, header_key, is_course_code
from core.intake.table import Column, TextTable, clean_cell
from core.intake.workbooks import is_workbook, sheet_rows

_TOP_ROWS = 60  # The header is looked for among these.
_TOP_BYTES = 120_000

# One column before it is cleaned: its texts, and each row's position among them.
Raw = tuple[list[str], Ints]


def read_table(data: bytes, sheet: str | None = None, code_page: str = "cp1252") -> TextTable:
    """The code page is for text that is not Unicode. It is named, since detectors misread João and José."""
    limits.within(len(data), limits.MOST_BYTES, "bytes")
    if is_workbook(data):
        columns = _encode(sheet_rows(data, sheet))
        return _table(columns, np.arange(1, len(columns[0][1]) + 1, dtype=np.int32))
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", code_page], threshold=100, preemptive_behaviour=False
    )
    # Bytes that are valid UTF-8 are UTF-8, however unusual their letters look to a detector.
    text = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    recoded = text is not None and "utf_8" not in text.could_be_from_charset
    data = str(text).encode() if recoded else data
    if data.count(b"\0", 0, _TOP_BYTES) > 1 + min(len(data), _TOP_BYTES) / 500:
        raise GradepathError("The file is neither text nor a workbook. Save it as CSV, XLSX, XLS or ODS.")
    if text is None:
        raise Question("code-page", f"The file is not text in Unicode or in code page {code_page}.")
    return replace(_table(*_parse(data)), code_page=code_page if recoded and not text.bom else None)


def _header(rows: Sequence[Sequence[str]]) -> tuple[int, int, int]:
    """How well the likeliest header is recognised, how many cells it fills, and its position."""
    filled = [[cell for cell in map(clean_cell, row) if cell] for row in rows]
    usual = statistics.median([len(cells) for cells in filled if cells] or [0])
    best = (0, 0, 0)
    for index, cells in enumerate(filled):
        known = len({ALIASES[key][0] for key in map(header_key, cells) if key in ALIASES})
        codes = sum(is_course_code(cell) and not cell[0].isdigit() for cell in cells)
        known += codes if codes >= max(3, len(cells) / 2) else 0
        if len(cells) >= max(2, 0.7 * usual) and (known > best[0] or not best[1]):
            best = known, len(cells), index
    return best


def _parse(data: bytes) -> tuple[list[Raw], Ints]:
    top = data[:_TOP_BYTES].decode(errors="ignore")
    samples = {
        mark: list(islice(csv.reader(io.StringIO(top, newline=""), delimiter=mark), _TOP_ROWS))
        for mark in ",;\t|"
    }
    separator = max(samples, key=lambda mark: _header(samples[mark])[:2])
    sample = samples[separator][_header(samples[separator])[2] :]
    widths = [len(row) for row in sample if row] or [1]
    width = statistics.mode(widths[1:] or widths)
    lines = max(data.count(b"\n"), data.count(b"\r"))
    _check_size(lines - 1, max(map(len, sample), default=0))
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    try:
        parsed = arrow_csv.read_csv(
            pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
            # Only without threads are the numbers of ragged rows known.
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        )
        odd = _encode(_split(text, separator, max(width, widths[0])) for text in ragged.values())
    except (pa.ArrowInvalid, csv.Error):
        raise GradepathError(
            "The file cannot be split into rows: it is empty, a line is far too long, or a quote is never closed."
        ) from None
    # Through DLPack, since to_numpy would spend longer on importing pandas than this does on parsing.
    even: list[Raw] = [
        (c.dictionary.to_pylist(), np.from_dlpack(c.indices).view(np.int32))
        for c in (c.combine_chunks() for c in parsed.columns)
    ]
    columns = _interleave(even, odd, np.array(list(ragged), dtype=np.int64) - 1) if ragged else even
    _check_quotes(columns, separator, width, unpaired=data.count(b'"') % 2 == 1)
    return columns, np.arange(1, parsed.num_rows + len(ragged) + 1, dtype=np.int32)


def _split(line: str, separator: str, width: int) -> list[str]:
    """A row that is too long may have shifted even if its last cell is empty, so that cell is made to show."""
    cells = next(csv.reader([line], delimiter=separator))
    return [*cells[:width], separator] if len(cells) > width and any(cells) else cells


def _check_size(rows: int, columns: int) -> None:
    limits.within(rows, limits.MOST_ROWS, "rows")
    limits.within(columns, limits.MOST_COLUMNS, "columns")
    limits.within(rows * columns, limits.MOST_CELLS, "cells")


def _encode(rows: Iterable[Sequence[str]]) -> list[Raw]:
    """Short rows are filled up with blanks."""
    seen: list[dict[str, int]] = []
    parts: list[list[Ints]] = []
    rows, done = iter(rows), 0
    while batch := list(islice(rows, 2000)):
        width = max(len(seen), *map(len, batch))
        _check_size(done + len(batch), width)
        for _ in range(width - len(seen)):
            seen.append({"": 0})
            parts.append([np.zeros(done, dtype=np.int32)])
        padded = ([*row, *[""] * (width - len(row))] for row in batch)
        for known, part, cells in zip(seen, parts, zip(*padded, strict=True), strict=True):
            part.append(np.array([known.setdefault(cell, len(known)) for cell in cells], dtype=np.int32))
        done += len(batch)
    return [(list(known), np.concatenate(part)) for known, part in zip(seen, parts, strict=True)]


def _interleave(even: list[Raw], odd: list[Raw], odd_rows: Ints) -> list[Raw]:
    """Put ragged rows back in their places."""
    is_odd = np.zeros(len(even[0][1]) + len(odd_rows), dtype=bool)
    is_odd[odd_rows] = True
    _check_size(len(is_odd), len(odd))
    columns: list[Raw] = []
    for index in range(max(len(even), len(odd))):
        (texts, own), (more, other) = (
            side[index] if index < len(side) else ([""], 0) for side in (even, odd)
        )
        codes = np.empty(len(is_odd), dtype=np.int32)
        codes[~is_odd], codes[is_odd] = own, other + len(texts)
        columns.append((texts + more, codes))
    return columns


def _check_quotes(columns: list[Raw], separator: str, width: int, unpaired: bool) -> None:
    """A quote that is never closed swallows the rows after it, which must not vanish unnoticed."""
    for number, (texts, codes) in enumerate(columns, 1):
        for index in (i for i, text in enumerate(texts) if "\n" in text or "\r" in text):
            swallowed = sum(line.count(separator) == width - 1 for line in texts[index].splitlines()[1:])
            if swallowed >= (1 if unpaired else 2):
                row = np.argmax(codes == index) + 1
                raise GradepathError(f"In row {row}, column {number}, a quote is opened and never closed.")


def _table(raw: list[Raw], rows: Ints) -> TextTable:
    top = list(zip(*([texts[code] for code in codes[:_TOP_ROWS]] for texts, codes in raw), strict=True))
    _, filled, at = _header(top)
    if not filled:
        raise GradepathError(
            "The file has no header row with two or more columns, such as student_id, course, grade."
        )
    headers, rows = [clean_cell(cell) for cell in top[at]], rows[at + 1 :]
    last = max(index for index, header in enumerate(headers) if header)
    every = [
        Column.of(header, list(map(clean_cell, texts)), codes[at + 1 :], rows)
        for header, (texts, codes) in zip(headers, raw, strict=True)
    ]
    blank, beyond = np.ones(len(rows), dtype=bool), np.zeros(len(rows), dtype=bool)
    echoes = np.zeros(len(rows), dtype=np.int16)
    columns: dict[str, Column] = {}
    for index, column in enumerate(every):
        blank &= ~column.filled
        own = column.header.casefold()
        if own and (same := [i for i, value in enumerate(column.values) if value.casefold() == own]):
            echoes += np.isin(column.codes, same)
        if index > last:
            beyond |= column.filled
        elif column.header or len(column.values) > 1:
            name = column.header or f"Column {index + 1}"
            columns[_unused_name(name, columns)] = Column(name, column.values, column.codes, rows)
    reasons = {
        "": blank,
        "Repeats the header": echoes > max(1, filled / 2),
        "Has more cells than the header; a cell that holds the separator needs quotes around it": beyond,
    }
    table = TextTable(columns, rows).without(reasons)
    if not len(table):
        first = f" Row {table.skipped[0].row}: {table.skipped[0].reason}." if table.skipped else ""
        raise GradepathError(f"The file has no rows of data below its header in row {at + 1}.{first}")
    return table


def _unused_name(name: str, taken: dict[str, Column]) -> str:
    return next(
        n for n in (name if k == 1 else f"{name} ({k})" for k in range(1, len(taken) + 2)) if n not in taken
    )
