"""The cells of an XLSX, XLS or ODS sheet, as the text that a CSV of it would hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([ />][^<>]*)")
_REPEATED = re.compile(rb'-repeated="([0-9]{1,18})"')
_CHUNK = 2**23


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_rows(data: bytes, sheet: str | None) -> Iterator[list[str]]:
    """From the sheet's first row on. With no sheet named, the only one that is not empty."""
    try:
        ods = data.startswith(b"PK") and "content.xml" in _checked_parts(data)
        chosen = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), sheet, merges=not ods)
    except PasswordError:
        raise GradepathError("The workbook has a password. Save a copy without one.") from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise GradepathError(f"The workbook cannot be read ({error}). Save it again, or as CSV.") from None
    limits.within(chosen.height * chosen.width, limits.MOST_WORKBOOK_CELLS, "cells in a sheet")
    # A cell that is merged down over several rows, as a term or an ID often is, stands in each of them.
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in [] if ods else chosen.merged_cell_ranges:
        if 0 <= (column := left - (chosen.start or (0, 0))[1]) < chosen.width:
            merged.setdefault(top, []).append((column, bottom))
    running: dict[int, tuple[str, int]] = {}
    rows: Iterator[Sequence[object]] = chosen.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        texts = [cell if type(cell) is str else _text(cell) for cell in row]
        for column, bottom in merged.get(number, ()):
            running[column] = texts[column], bottom
        for column, (text, bottom) in running.items():
            if number <= bottom:
                texts[column] = text
        yield texts


def _choose(book: CalamineWorkbook, name: str | None, merges: bool) -> CalamineSheet:
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if name is not None and name not in names:
        raise GradepathError(f"The workbook has no sheet named “{name}”. It has: {', '.join(names)}.")
    sheets = (book.get_sheet_by_name(n, load_merged_cells=merges) for n in names if name in (None, n))
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise GradepathError("The workbook is empty." if name is None else f"The sheet “{name}” is empty.")
    if len(filled) > 1:
        names = [sheet.name for sheet in filled]
        raise Question("sheet", f"The workbook has several sheets: {', '.join(names)}. Which one?", names)
    return filled[0]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet holds 15 digits. Beyond them it shows 1.23E+16, and so do we.
        return f"{cell:.15G}"
    if isinstance(cell, date):
        return cell.isoformat()[:10]
    return str(getattr(cell, "value", cell))


def _checked_parts(data: bytes) -> list[str]:
    """Before anything is unpacked into memory, where a sheet takes room for its whole rectangle."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        limits.within(
            sum(part.file_size for part in parts), limits.MOST_UNPACKED_BYTES, "bytes when unpacked"
        )
        for part in parts:
            if "worksheets/" in part.filename or part.filename == "content.xml":
                with archive.open(part) as xml:
                    cells = _ods_rectangle(xml) if part.filename == "content.xml" else _xlsx_rectangle(xml)
                limits.within(cells, limits.MOST_WORKBOOK_CELLS, "cells in a sheet")
        return archive.namelist()


def _ods_rectangle(xml: IO[bytes]) -> int:
    """ODS writes a run of like rows or cells once, with a count. All its sheets are loaded together."""
    row = column = height = width = 0
    while (chunk := xml.read(_CHUNK)) and height * width <= limits.MOST_WORKBOOK_CELLS:
        for kind, attributes in _ODS_TAG.findall(chunk):
            repeated = _REPEATED.search(attributes)
            count = int(repeated[1]) if repeated else 1
            if kind == b"-row":
                row = row + count
                column = 0
            elif kind == b"-cell":
                column += count
                if b"value" in attributes:
                    height = row
                    width = max(width, column)
            else:
                row = height
    return height * width


def _xlsx_rectangle(xml: IO[bytes]) -> int:
    """A large sheet is taken at its word, unless empty, formatted cells have stretched that past the limit."""
    chunk = xml.read(_CHUNK)
    height = 0
    width = 0
    stated = _DIMENSION.search(chunk) if len(chunk) == _CHUNK else None
    if stated and (cells := _column_number(stated[1]) * int(stated[2])) <= limits.MOST_WORKBOOK_CELLS:
        return cells
    while chunk and height * width <= limits.MOST_WORKBOOK_CELLS:
        if found := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*found, strict=True)
            height = max(height, *map(int, set(numbers)))
            width = max(width, *map(_column_number, set(letters)))
        chunk = xml.read(_CHUNK)
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
