"""From a file's bytes to a table: decode it, find the header, and set aside what is not data."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from charset_normalizer import from_bytes

from core.arrays import Bools, Ints
from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question
from core.intake.delimited import TOP_BYTES, split_text
from core.intake.grid import TOP_ROWS, RawColumn, find_header, from_rows
from core.intake.table import TextColumn, TextTable, clean_cell
from core.intake.workbooks import is_workbook, sheet_rows

_BYTES_PER_STRAY_ZERO = 500  # Text may hold a zero byte here and there. Pictures and archives hold many.
_TOO_LONG = "Has more cells than the header; a cell that holds the separator needs quotes around it"


def read_table(data: bytes, sheet: str | None = None, code_page: str = "cp1252") -> TextTable:
    """The code page is for text that is not Unicode. It is named, since detectors misread João and José."""
    limits.within(len(data), limits.MOST_BYTES, "bytes")
    if is_workbook(data):
        return _table(from_rows(sheet_rows(data, sheet)))
    data, used_code_page = _as_utf8(data, code_page)
    return replace(_table(split_text(data)), code_page=used_code_page)


def table_of_rows(rows: Iterable[Sequence[str]]) -> TextTable:
    """For rows that come from no file. The first holds the headers."""
    return _table(from_rows(rows))


def _as_utf8(data: bytes, code_page: str) -> tuple[bytes, str | None]:
    """Also gives the code page, if it was needed."""
    readings = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", code_page], threshold=100, preemptive_behaviour=False
    )
    # Bytes that are valid UTF-8 are UTF-8, however unusual their letters look to a detector.
    text = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    used_code_page = None
    if text is not None and "utf_8" not in text.could_be_from_charset:
        data = str(text).encode()
        used_code_page = None if text.bom else code_page
    top = data[:TOP_BYTES]
    if top.count(b"\0") > 1 + len(top) / _BYTES_PER_STRAY_ZERO:
        raise GradepathError("The file is neither text nor a workbook. Save it as CSV, XLSX, XLS or ODS.")
    if text is None:
        raise Question("code-page", f"The file is not text in Unicode or in code page {code_page}.")
    return data, used_code_page


def _table(grid: list[RawColumn]) -> TextTable:
    tops = ([column.texts[code] for code in column.codes[:TOP_ROWS]] for column in grid)
    top_rows = list(zip(*tops, strict=True))
    found = find_header(top_rows)
    if not found.filled:
        raise GradepathError(
            "The file has no header row with two or more columns, such as student_id, course, grade."
        )
    headers = [clean_cell(cell) for cell in top_rows[found.position]]
    header_row = found.position + 1  # As a spreadsheet counts.
    rows = np.arange(header_row + 1, len(grid[0].codes) + 1, dtype=np.int32)
    columns = [
        TextColumn.of(header, list(map(clean_cell, raw.texts)), raw.codes[header_row:], rows)
        for header, raw in zip(headers, grid, strict=True)
    ]

    width = 1 + max(index for index, header in enumerate(headers) if header)
    reasons = {
        "": ~_any_filled(columns, len(rows)),
        "Repeats the header": _echoes(columns, len(rows)) > max(1, found.filled / 2),
        _TOO_LONG: _any_filled(columns[width:], len(rows)),
    }
    table = TextTable(_by_name(columns[:width]), rows).without(reasons)
    if not len(table):
        message = f"The file has no rows of data below its header in row {header_row}."
        if table.skipped:
            message += f" Row {table.skipped[0].row}: {table.skipped[0].reason}."
        raise GradepathError(message)
    return table


def _any_filled(columns: list[TextColumn], row_count: int) -> Bools:
    filled = np.zeros(row_count, dtype=bool)
    for column in columns:
        filled |= column.filled
    return filled


def _echoes(columns: list[TextColumn], row_count: int) -> Ints:
    """Per row, how many of its cells repeat their column's header."""
    echoes = np.zeros(row_count, dtype=np.int16)
    for column in columns:
        header = column.header.casefold()
        same = [code for code, value in enumerate(column.values) if value.casefold() == header]
        if header and same:
            echoes += np.isin(column.codes, same)
    return echoes


def _by_name(columns: list[TextColumn]) -> dict[str, TextColumn]:
    """A column with no header is named by its number, or dropped if it is empty."""
    named: dict[str, TextColumn] = {}
    for number, column in enumerate(columns, 1):
        if not column.header and not column.texts:
            continue
        header = column.header or f"Column {number}"
        name = header
        copy = 1
        while name in named:
            copy += 1
            name = f"{header} ({copy})"
        named[name] = replace(column, header=header)
    return named
