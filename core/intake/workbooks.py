"""The cells of an XLSX, XLS or ODS sheet, as the text that a CSV of it would hold."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from typing import IO
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from core.errors import GradepathError
from core.intake import limits
from core.intake.cells import UNCALCULATED
from core.intake.choices import Question
from core.intake.looks import CHUNK, NO_VALUE, PERCENT, Looks, Merge, column_number, looks_of

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([ />][^<>]*)")
_REPEATED = re.compile(rb'-repeated="([0-9]{1,18})"')


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_rows(data: bytes, sheet: str | None) -> Iterator[list[str]]:
    """From the sheet's first row on. With no sheet named, the only one that is not empty."""
    try:
        ods = data.startswith(b"PK") and "content.xml" in _checked_parts(data)
        chosen = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), sheet, merges=not ods)
        limits.within(chosen.height * chosen.width, limits.MOST_WORKBOOK_CELLS, "cells in a sheet")
        looks = looks_of(data, chosen.name)
    except PasswordError:
        raise GradepathError("The workbook has a password. Save a copy without one.") from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        NotImplementedError,
        RuntimeError,
        ParseError,
        LookupError,
        XLRDError,
        CompDocError,
    ) as error:
        raise GradepathError(f"The workbook cannot be read ({error}). Save it again, or as CSV.") from None
    if not ods:
        looks.merges += [Merge(top, left, bottom) for (top, left), (bottom, _) in chosen.merged_cell_ranges]
    return _shown_rows(chosen, looks)


def _shown_rows(sheet: CalamineSheet, looks: Looks) -> Iterator[list[str]]:
    """A cell that is merged down over several rows, as a term or an ID often is, stands in each of them."""
    _, first_column = sheet.start or (0, 0)  # Calamine leaves out the empty columns on the left.
    columns = range(first_column, first_column + sheet.width)
    merges_from: dict[int, list[Merge]] = {}
    for merge in looks.merges:
        if merge.column in columns:
            merges_from.setdefault(merge.top, []).append(merge)
    running: dict[int, tuple[str, int]] = {}  # By position in a row: the text, and its last row.
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, row in enumerate(rows):
        texts = [cell if type(cell) is str else _text(cell) for cell in row]
        for column, look in looks.cells.get(number, {}).items():
            if column in columns:
                texts[column - first_column] = _as_shown(row[column - first_column], look)
        for merge in merges_from.get(number, ()):
            position = merge.column - first_column
            running[position] = (texts[position], merge.bottom)
        for position, (text, bottom) in running.items():
            if number <= bottom:
                texts[position] = text
        yield texts


def _as_shown(cell: object, look: str) -> str:
    """With all its digits, however few the sheet shows."""
    if look == NO_VALUE:
        return UNCALCULATED
    if isinstance(cell, bool) or not isinstance(cell, int | float):
        return _text(cell)
    if look == PERCENT:
        return _text(cell * 100.0) + PERCENT
    return _text(cell).zfill(len(look))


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
    while (chunk := xml.read(CHUNK)) and height * width <= limits.MOST_WORKBOOK_CELLS:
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
    chunk = xml.read(CHUNK)
    height = 0
    width = 0
    stated = _DIMENSION.search(chunk) if len(chunk) == CHUNK else None
    if stated and (cells := column_number(stated[1]) * int(stated[2])) <= limits.MOST_WORKBOOK_CELLS:
        return cells
    while chunk and height * width <= limits.MOST_WORKBOOK_CELLS:
        if found := _FILLED_CELL.findall(chunk):
            letters, numbers = zip(*found, strict=True)
            height = max(height, *map(int, set(numbers)))
            width = max(width, *map(column_number, set(letters)))
        chunk = xml.read(CHUNK)
    return height * width
