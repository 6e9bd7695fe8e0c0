"""What a file says about students, laid over what is stored. A blank cell changes nothing."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Ints, run_starts
from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import Question, Topic, some
from core.intake.headers import SCORE_PREFIX, header_key
from core.intake.table import Column, TextTable
from core.records.records import NOT_GIVEN, Students


def meanings(column: Column, topic: Topic, ours: dict[str, int], words: dict[str, str]) -> list[int | None]:
    """What each distinct status or repeat flag means. None for a blank."""
    table = ours | {
        header_key(w): ours[header_key(said)] for w, said in words.items() if header_key(said) in ours
    }
    if unknown := [text for text in column.values[1:] if header_key(text) not in table]:
        what = "status" if topic == "status" else "repeat flag"
        raise Question(
            topic, f"The {what} {some(unknown)} is not known; see {column.place(unknown[0])}.", unknown
        )
    return [None, *(table[header_key(text)] for text in column.values[1:])]


def make_room(stored: Students, ids: list[str]) -> tuple[Students, Ints, Ints]:
    """Everyone in order of ID, where the stored students now stand, and where those of `ids` do."""
    old = stored.id.tolist()
    _check_zeros(set(old), set(ids))
    everyone = sorted(dict.fromkeys(old + ids))
    position = {student: index for index, student in enumerate(everyone)}
    moved, named = (np.array([position[student] for student in some], dtype=np.int32) for some in (old, ids))
    return overwrite(Students.named(everyone), moved, stored), moved, named


def overwrite(students: Students, positions: Ints, others: Students) -> Students:
    """Fills `students` in, with the others in these positions."""
    scores = {name: np.full(len(students), np.nan) for name in others.scores} | students.scores
    students, source = replace(students, scores=scores), _columns(others)
    for name, values in _columns(students).items():
        values[positions] = source.get(name, np.nan)
    return students


def _check_zeros(stored: set[str], ids: set[str]) -> None:
    """A spreadsheet that opens a file drops leading zeros, which would enter everybody a second time."""
    absent = {student.lstrip("0"): student for student in stored - ids}
    new = sorted(ids - stored) if absent else []
    twins = [student for student in new if student.lstrip("0") in absent]
    if len(twins) > max(1, len(new) / 10):
        raise GradepathError(
            f"{len(twins):,} IDs differ from stored ones only by leading zeros, such as “{twins[0]}” and "
            f"“{absent[twins[0].lstrip('0')]}”. Export the file again with the IDs as text."
        )


def _columns(students: Students) -> dict[str, Any]:
    plain = {f.name: getattr(students, f.name) for f in fields(students) if f.name != "scores"}
    return plain | {SCORE_PREFIX + name: values for name, values in students.scores.items()}


def with_details(
    students: Students, table: TextTable, student: Ints, when: Ints, words: dict[str, str]
) -> Students:
    """Fills `students` in. Per row, `student` is a position or -1, and `when` the rank of its term.

    Where a student's rows differ, as a running GPA does, the latest term's value stands.
    """
    scores = dict(students.scores)
    for field, column in table.columns.items():
        values: list[Any] = column.values
        target: Any
        if field == "status":
            values, target = meanings(column, "status", cells.STATUSES, words), students.status
            values = [NOT_GIVEN if value is None else value for value in values]
        elif field == "final_gpa":
            values, target = column.parsed(cells.units), students.recorded_gpa
            values = [value or NOT_GIVEN for value in values]
        elif field.startswith(SCORE_PREFIX):
            values = column.parsed(cells.score)
            target = scores.setdefault(field.removeprefix(SCORE_PREFIX), np.full(len(students), np.nan))
        elif field in ("name", "email", "advisor", "cohort", "group"):
            target = getattr(students, field)
        else:
            continue
        said = np.array(values, dtype=target.dtype)
        useful = np.arange(len(values)) > 0
        if field in ("status", "final_gpa"):
            useful &= said != NOT_GIVEN
        code = _latest(column, student, when, len(students), useful)
        target[code > 0] = said[code[code > 0]]
        if field == "status":
            students.status_given[code > 0] = True
            _check_one_status(column, said, student, when)
    return replace(students, scores=dict(sorted(scores.items())))


def _check_one_status(column: Column, said: Ints, student: Ints, when: Ints) -> None:
    """Many systems also have a Status of each enrolment, and a dropped course makes no dropout."""
    status = said.take(column.codes)
    rows = np.flatnonzero((status != NOT_GIVEN) & (student >= 0))
    key = student[rows].astype(np.int64) * (int(when.max()) + 1) + when[rows]
    order = np.argsort(key, kind="stable")
    clash = ~run_starts(key[order]) & run_starts(status[rows[order]])
    if clash.any():
        first, second = column.rows[rows[order[np.argmax(clash) - 1 :][:2]]]
        raise Question(
            "columns",
            f"Rows {first} and {second} give one student two statuses at once. "
            f"If “{column.header}” is about the course and not the student, ignore that column.",
        )


def _latest(column: Column, student: Ints, when: Ints, count: int, useful: Bools) -> Ints:
    width = len(column.values)
    latest = np.zeros(count + 1, dtype=np.int64)  # Rows with no student land on the last.
    np.maximum.at(latest, student, (when.astype(np.int64) * width + column.codes) * useful.take(column.codes))
    return latest[:-1] % width


def differing(before: Students, after: Students) -> Bools:
    """For the same students in the same order."""
    old, differs = _columns(before), np.zeros(len(after), dtype=bool)
    for name, values in _columns(after).items():
        was = old.get(name, np.nan)
        differs |= (values != was) & ~(
            np.isnan(values) & np.isnan(was) if name.startswith(SCORE_PREFIX) else np.False_
        )
    return differs
