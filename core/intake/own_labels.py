"""The section and the title that each attempt of a file keeps."""

import numpy as np

from core.arrays import Ints, Texts
from core.intake import cells
from core.intake.labels import Likeness, likeness, names_a_topic
from core.intake.table import TextColumn, TextTable
from core.records.program import Program


def own_labels(program: Program, table: TextTable, course: Ints) -> dict[str, Texts]:
    """Columns of `Attempts`, for those that the file has. `course` is each row's."""
    labels = {}
    sections = [table.columns[name] for name in ("component", "section") if name in table.columns]
    if sections:
        labels["section"] = _texts(sections[0].cleaned(_section))
    if len(sections) > 1:
        both = labels["section"] + " " + _texts(sections[1].cleaned(_section))
        labels["section"] = np.array([text.strip() for text in both.tolist()], dtype=object)

    if "attempt_title" in table.columns:
        labels["title"] = _texts(table.columns["attempt_title"])
        return labels
    titles = table.columns.get("title") or table.columns["course"].cleaned(_title_after_code)
    if titles.texts:
        labels["title"] = _telling_titles(program, titles, course)
    return labels


def _section(text: str) -> str:
    """A spreadsheet turns 001 into 1, or 1.0."""
    number = text.removesuffix(".0")
    return number.lstrip("0") or "0" if number.isdigit() else text.upper()


def _title_after_code(text: str) -> str:
    return cells.course_and_title(text)[1]


def _texts(column: TextColumn) -> Texts:
    texts: Texts = np.array(column.values, dtype=object)[column.codes]
    return texts


def _telling_titles(program: Program, titles: TextColumn, course: Ints) -> Texts:
    """Blank where the course's own title says the same, so that an admin's rewording of it shows everywhere."""
    width = len(titles.values)
    pairs, pair_of_row = np.unique(course.astype(np.int64) * width + titles.codes, return_inverse=True)
    named = [divmod(pair, width) for pair in pairs.tolist()]
    varied = {
        position
        for position, code in named
        if likeness(titles.values[code], program.courses[position].title) != Likeness.SAME
    }
    kept = [
        titles.values[code] if position in varied or names_a_topic(titles.values[code]) else ""
        for position, code in named
    ]
    texts: Texts = np.array(kept, dtype=object)[pair_of_row]
    return texts
