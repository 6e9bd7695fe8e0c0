"""Splitting text into cells, whichever separator it has and however uneven its rows are."""

import csv
import io
import statistics
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from core.errors import GradepathError
from core.intake.grid import TOP_ROWS, RawColumn, check_size, find_header, from_rows

TOP_BYTES = 120_000  # What kind of text a file holds is judged by these.
_SEPARATORS = ",;\t|"
_BLOCK_BYTES = 8 * 1024 * 1024  # Arrow parses so much at a time, and no row can be longer.


def split_text(data: bytes) -> list[RawColumn]:
    """`data` is UTF-8. Arrow parses the rows of the usual width, and the csv module the few ragged ones."""
    separator, sample = _separator_and_sample(data)
    widths = [len(row) for row in sample if row] or [1]
    header_width = widths[0]
    usual_width = statistics.mode(widths[1:] or widths)
    lines = max(data.count(b"\n"), data.count(b"\r"))
    check_size(rows=lines - 1, columns=max(widths))

    widest_allowed = max(usual_width, header_width)
    try:
        columns, ragged = _parse_even_rows(data, separator, usual_width)
        ragged_columns = from_rows(_split_line(line, separator, widest_allowed) for line in ragged.values())
    except (pa.ArrowInvalid, csv.Error):
        raise GradepathError(
            "The file cannot be split into rows: it is empty, a line is far too long, or a quote is never closed."
        ) from None
    if ragged:
        columns = _interleave(columns, ragged_columns, ragged_positions=list(ragged))
    _check_quotes(columns, separator, usual_width, unpaired=data.count(b'"') % 2 == 1)
    return columns


def _separator_and_sample(data: bytes) -> tuple[str, list[list[str]]]:
    """The separator that gives the likeliest header, and the first rows from that header on."""
    top = data[:TOP_BYTES].decode(errors="ignore")
    samples = {}
    headers = {}
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(top, newline=""), delimiter=separator)
        samples[separator] = list(islice(reader, TOP_ROWS))
        headers[separator] = find_header(samples[separator])
    best = max(headers, key=lambda separator: (headers[separator].recognised, headers[separator].filled))
    return best, samples[best][headers[best].position :]


def _parse_even_rows(data: bytes, separator: str, width: int) -> tuple[list[RawColumn], dict[int, str]]:
    """The rows of this width as columns, and the other rows' text by their position in the file."""
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    if not data.endswith((b"\n", b"\r")):
        data += b"\n"
    names = [str(index) for index in range(width)]
    coded_text = pa.dictionary(pa.int32(), pa.string())
    parsed = arrow_csv.read_csv(
        pa.BufferReader(data),
        # Only without threads are the numbers of ragged rows known.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, coded_text)),
    )
    columns = []
    for chunks in parsed.columns:
        column = chunks.combine_chunks()
        columns.append(RawColumn(texts=column.dictionary.to_pylist(), codes=column.indices.to_numpy()))
    return columns, ragged


def _split_line(line: str, separator: str, width: int) -> list[str]:
    """A row that is too long may have shifted even if its last cell is empty, so that cell is made to show."""
    cells = next(csv.reader([line], delimiter=separator))
    if len(cells) > width and any(cells):
        return [*cells[:width], separator]
    return cells


def _interleave(
    even: list[RawColumn], ragged: list[RawColumn], ragged_positions: list[int]
) -> list[RawColumn]:
    """Put ragged rows back in their places."""
    even_count = len(even[0].codes)
    is_ragged = np.zeros(even_count + len(ragged_positions), dtype=bool)
    is_ragged[ragged_positions] = True
    check_size(rows=len(is_ragged), columns=len(ragged))
    columns = []
    for index in range(max(len(even), len(ragged))):
        of_even = _column_or_blanks(even, index, rows=even_count)
        of_ragged = _column_or_blanks(ragged, index, rows=len(ragged_positions))
        codes = np.empty(len(is_ragged), dtype=np.int32)
        codes[~is_ragged] = of_even.codes
        codes[is_ragged] = of_ragged.codes + len(of_even.texts)
        columns.append(RawColumn(texts=of_even.texts + of_ragged.texts, codes=codes))
    return columns


def _column_or_blanks(columns: list[RawColumn], index: int, rows: int) -> RawColumn:
    if index < len(columns):
        return columns[index]
    return RawColumn(texts=[""], codes=np.zeros(rows, dtype=np.int32))


def _check_quotes(columns: list[RawColumn], separator: str, width: int, *, unpaired: bool) -> None:
    """A quote that is never closed swallows the rows after it, which must not vanish unnoticed."""
    # Where all quotes pair up, one line of a cell may look like a row by chance.
    suspicious = 1 if unpaired else 2
    for number, column in enumerate(columns, 1):
        for code, text in enumerate(column.texts):
            if "\n" not in text and "\r" not in text:
                continue
            like_rows = [line for line in text.splitlines()[1:] if line.count(separator) == width - 1]
            if len(like_rows) >= suspicious:
                row = np.argmax(column.codes == code) + 1
                raise GradepathError(f"In row {row}, column {number}, a quote is opened and never closed.")
