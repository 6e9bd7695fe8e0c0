"""What a sheet shows that its stored values do not: percentages, leading zeros, merges and empty formulas.

Calamine reads values quickly and knows no formats, so those few are looked up beside it.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import IO, NamedTuple
from xml.etree import ElementTree

import xlrd

from core.intake import limits

PERCENT = "%"
NO_VALUE = "="  # A formula that no spreadsheet has worked out.
CHUNK = 2**23

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*]')  # In a number format. 0"%" multiplies nothing.
_ZEROS = re.compile("00+")
_PADDED = re.compile("0[0-9]+")
_XLSX_CELL = re.compile(rb"<(?:\w+:)?c ([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>", re.DOTALL)
_REFERENCE = re.compile(rb'\br="([A-Z]+)([0-9]+)"')
_STYLE = re.compile(rb'\bs="([0-9]+)"')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_VALUE = re.compile(rb"<(?:\w+:)?v(?: [^>]*)?>([^<]+)<")
_ODS_SIGNS = re.compile(rb'rows-spanned|"percentage"|table:formula|<text:p>0[0-9]')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


class Merge(NamedTuple):
    top: int
    column: int
    bottom: int


@dataclass
class Looks:
    """Rows and columns count from 0."""

    # By row and then column: PERCENT, NO_VALUE, or as many zeros as the cell shows digits.
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    merges: list[Merge] = field(default_factory=list)  # Only of ODS. Calamine has the others.

    def note(self, row: int, column: int, look: str | None) -> None:
        if look:
            self.cells.setdefault(row, {})[column] = look


def looks_of(data: bytes, sheet: str) -> Looks:
    if not data.startswith(b"PK"):
        return _xls(data, sheet)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return _ods(archive.read("content.xml"), sheet)
        return _xlsx(archive, sheet) if "xl/workbook.xml" in archive.namelist() else Looks()


def column_number(letters: bytes) -> int:
    """From 1."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _look(number_format: str) -> str | None:
    plain = _LITERAL.sub("", number_format).partition(";")[0].strip()
    if PERCENT in plain:
        return PERCENT
    return plain if _ZEROS.fullmatch(plain) else None


def _xls(data: bytes, name: str) -> Looks:
    looks = Looks()
    with xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as book:
        styles = [_look(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
        if any(styles):
            sheet = book.sheet_by_name(name)
            for row in range(sheet.nrows):
                for column, cell in enumerate(sheet.row(row)):
                    looks.note(row, column, styles[cell.xf_index])
    return looks


def _xlsx(archive: zipfile.ZipFile, name: str) -> Looks:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    # Programs that cannot calculate store 0 for every formula, and ask the spreadsheet to do it on opening.
    zero_stands_in = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
    styles = _xlsx_styles(archive)
    looks = Looks()
    with archive.open(_sheet_part(archive, book, name)) as xml:
        for rows in _whole_rows(xml):
            styled = any(b's="%s"' % style in rows for style in styles)
            if not styled and b"<f" not in rows and b":f" not in rows:
                continue
            for attributes, content in _XLSX_CELL.findall(rows):
                style = _STYLE.search(attributes)
                look = styles.get(style[1]) if style else None
                if _FORMULA.search(content) and _lacks_its_value(attributes, content, zero_stands_in):
                    look = NO_VALUE
                if look and (place := _REFERENCE.search(attributes)):
                    looks.note(int(place[2]) - 1, column_number(place[1]) - 1, look)
    return looks


def _lacks_its_value(attributes: bytes, content: bytes, zero_stands_in: bool) -> bool:
    if value := _VALUE.search(content):
        return zero_stands_in and value[1] == b"0"
    return b't="str"' not in attributes  # A formula may well come to an empty text.


def _xlsx_styles(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By number, the styles that change what a value reads as."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = dict(_BUILT_IN)
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        formats[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    used = (formats.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: look for number, look in enumerate(map(_look, used)) if look}


def _sheet_part(archive: zipfile.ZipFile, book: ElementTree.Element, name: str) -> str:
    sheets = {sheet.get("name"): sheet for sheet in book.iterfind("{*}sheets/{*}sheet")}
    links = {key.rpartition("}")[2]: value for key, value in sheets[name].attrib.items()}
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    return posixpath.normpath(posixpath.join("/xl", targets[links["id"]])).lstrip("/")


def _whole_rows(xml: IO[bytes]) -> Iterator[bytes]:
    """In pieces that cut no cell in two."""
    rest = b""
    while chunk := xml.read(CHUNK):
        rows, end, rest = (rest + chunk).rpartition(b"row>")
        yield rows + end


def _ods(content: bytes, name: str) -> Looks:
    looks = Looks()
    if not _ODS_SIGNS.search(content):
        return looks
    row = 0
    chosen = False
    for event, element in ElementTree.iterparse(io.BytesIO(content), events=("start", "end")):
        if event == "start" and element.tag == f"{_TABLE}table":
            chosen = element.get(f"{_TABLE}name") == name
        elif event == "end" and element.tag == f"{_TABLE}table-row":
            if chosen:
                rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
                _note_ods_row(looks, element, rows)
                row = rows.stop
            element.clear()
    return looks


def _note_ods_row(looks: Looks, cells: ElementTree.Element, rows: range) -> None:
    first = 0
    for cell in cells:
        columns = range(first, first + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
        first = columns.stop
        height = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
        if height > 1:
            looks.merges.append(Merge(top=rows.start, column=columns.start, bottom=rows.start + height - 1))
        if look := _ods_look(cell):
            limits.within(rows.stop * columns.stop, limits.MOST_WORKBOOK_CELLS, "cells in a sheet")
            for row, column in product(rows, columns):
                looks.note(row, column, look)


def _ods_look(cell: ElementTree.Element) -> str | None:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "percentage":
        return PERCENT
    if kind is None and cell.get(f"{_TABLE}formula") and not len(cell):
        return NO_VALUE
    shown = "".join(cell.itertext())
    return "0" * len(shown) if kind == "float" and _PADDED.fullmatch(shown) else None
