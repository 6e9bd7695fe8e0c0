"""A file's cells as they were saved, before it is known which row is the header."""

import statistics
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from core.arrays import Ints
from core.intake import limits
from core.intake.headers import ALIASES, header_key, is_course_code
from core.intake.table import clean_cell

TOP_ROWS = 60  # The header is looked for among these.
_FEWEST_HEADERS = 2
_HEADER_WIDTH = 0.7  # Of a usual row's filled cells. A title above the table has fewer.
_FEWEST_CODES = 3  # Fewer course codes than this in a row may be data, as a course and its prerequisite are.
_BATCH_ROWS = 2000  # So that a workbook that is too large is refused before it fills the memory.


class RawColumn(NamedTuple):
    texts: list[str]
    codes: Ints  # Per row, a position in `texts`.


class HeaderRow(NamedTuple):
    recognised: int  # Fields and course codes among its cells.
    filled: int  # 0 where no row could be a header.
    position: int


def find_header(rows: Sequence[Sequence[str]]) -> HeaderRow:
    """Of the rows that are wide enough, the first in which most is recognised."""
    filled_rows = [[cell for cell in map(clean_cell, row) if cell] for row in rows]
    usual_width = statistics.median([len(cells) for cells in filled_rows if cells] or [0])
    least_width = max(_FEWEST_HEADERS, _HEADER_WIDTH * usual_width)
    candidates = [
        HeaderRow(recognised=_recognised(cells), filled=len(cells), position=position)
        for position, cells in enumerate(filled_rows)
        if len(cells) >= least_width
    ]
    none = HeaderRow(recognised=0, filled=0, position=0)
    return max(candidates, key=lambda candidate: candidate.recognised, default=none)


def _recognised(cells: list[str]) -> int:
    fields = {ALIASES[key][0] for key in map(header_key, cells) if key in ALIASES}
    codes = [cell for cell in cells if is_course_code(cell) and not cell[0].isdigit()]
    if len(codes) >= max(_FEWEST_CODES, len(cells) / 2):
        return len(fields) + len(codes)
    return len(fields)


def check_size(*, rows: int, columns: int) -> None:
    limits.within(rows, limits.MOST_ROWS, "rows")
    limits.within(columns, limits.MOST_COLUMNS, "columns")
    limits.within(rows * columns, limits.MOST_CELLS, "cells")


def from_rows(rows: Iterable[Sequence[str]]) -> list[RawColumn]:
    """Short rows are filled up with blanks."""
    code_of: list[dict[str, int]] = []  # Per column, each text's code.
    batches: list[list[Ints]] = []  # Per column, its codes so far.
    done = 0
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        width = max(len(code_of), *map(len, batch))
        check_size(rows=done + len(batch), columns=width)
        while len(code_of) < width:
            # A column that starts only now was blank in the rows above.
            code_of.append({"": 0})
            batches.append([np.zeros(done, dtype=np.int32)])
        padded = [list(row) + [""] * (width - len(row)) for row in batch]
        for index, cells in enumerate(zip(*padded, strict=True)):
            known = code_of[index]
            codes = [known.setdefault(cell, len(known)) for cell in cells]
            batches[index].append(np.array(codes, dtype=np.int32))
        done += len(batch)
    return [
        RawColumn(texts=list(known), codes=np.concatenate(parts))
        for known, parts in zip(code_of, batches, strict=True)
    ]
