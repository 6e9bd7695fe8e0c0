"""What a file says about students, laid over what is stored. A blank cell changes nothing."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Ints, run_starts
from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import Question, Topic, some
from core.intake.headers import SCORE_PREFIX, header_key
from core.intake.table import TextColumn, TextTable
from core.records.records import NOT_GIVEN, Students

_TEXT_FIELDS = ("name", "email", "advisor", "cohort", "group")
# A few new IDs may match old ones but for their zeros by chance. More than this share is a spreadsheet's doing.
_TWINS_BY_CHANCE = 0.1


def meanings(
    column: TextColumn, topic: Topic, ours: dict[str, int], words: dict[str, str]
) -> list[int | None]:
    """What each distinct status or repeat flag means. None for a blank. `words` are the admin's answers."""
    known = dict(ours)
    for theirs, answer in words.items():
        if header_key(answer) in ours:
            known[header_key(theirs)] = ours[header_key(answer)]
    unknown = [text for text in column.texts if header_key(text) not in known]
    if unknown:
        what = "status" if topic == "status" else "repeat flag"
        raise Question(
            topic, f"The {what} {some(unknown)} is not known; see {column.place(unknown[0])}.", unknown
        )
    return [None, *(known[header_key(text)] for text in column.texts)]


def make_room(stored: Students, ids: list[str]) -> tuple[Students, Ints, Ints]:
    """Everyone in order of ID, where the stored students now stand, and where those of `ids` do."""
    stored_ids = stored.id.tolist()
    _check_zeros(set(stored_ids), set(ids))
    everyone = sorted(dict.fromkeys(stored_ids + ids))
    position = {student: index for index, student in enumerate(everyone)}
    moved = np.array([position[student] for student in stored_ids], dtype=np.int32)
    named = np.array([position[student] for student in ids], dtype=np.int32)
    return overwrite(Students.named(everyone), moved, stored), moved, named


def overwrite(students: Students, positions: Ints, others: Students) -> Students:
    """Fills `students` in, with the others in these positions."""
    blank_scores = {name: np.full(len(students), np.nan) for name in others.scores}
    students = replace(students, scores=blank_scores | students.scores)
    source = _columns(others)
    for name, values in _columns(students).items():
        values[positions] = source.get(name, np.nan)  # Only a score can be absent.
    return students


def _check_zeros(stored: set[str], ids: set[str]) -> None:
    """A spreadsheet that opens a file drops leading zeros, which would enter everybody a second time."""
    absent = {student.lstrip("0"): student for student in stored - ids}
    if not absent:
        return
    new = sorted(ids - stored)
    twins = [student for student in new if student.lstrip("0") in absent]
    if len(twins) > max(1, _TWINS_BY_CHANCE * len(new)):
        raise GradepathError(
            f"{len(twins):,} IDs differ from stored ones only by leading zeros, such as “{twins[0]}” and "
            f"“{absent[twins[0].lstrip('0')]}”. Export the file again with the IDs as text."
        )


def _columns(students: Students) -> dict[str, Any]:
    plain = {f.name: getattr(students, f.name) for f in fields(students) if f.name != "scores"}
    return plain | {SCORE_PREFIX + name: values for name, values in students.scores.items()}


def with_details(
    students: Students, table: TextTable, *, student: Ints, when: Ints, words: dict[str, str]
) -> Students:
    """Fills `students` in. Per row, `student` is a position or -1, and `when` the rank of its term.

    Where a student's rows differ, as a running GPA does, the latest term's value stands.
    """
    scores = dict(students.scores)

    def fill(target: Any, column: TextColumn, values: list[Any]) -> Bools:
        """`values` has one for each distinct text, or None where it says nothing. Gives who got a value."""
        telling = np.array([value is not None for value in values])
        telling[0] = False  # The blank.
        codes = _latest(column, telling, student=student, when=when, student_count=len(students))
        told: Bools = codes > 0
        target[told] = np.array(values, dtype=object)[codes[told]]
        return told

    for field, column in table.columns.items():
        if field == "status":
            said = meanings(column, "status", cells.STATUSES, words)
            statuses = [None if status == NOT_GIVEN else status for status in said]
            _check_one_status(column, statuses, student=student, when=when)
            told = fill(students.status, column, statuses)
            students.status_given[told] = True
        elif field == "final_gpa":
            # Zero is what systems print before the first grade.
            gpas = [gpa if gpa > 0 else None for gpa in column.parsed(cells.units)]
            fill(students.recorded_gpa, column, gpas)
        elif field.startswith(SCORE_PREFIX):
            name = field.removeprefix(SCORE_PREFIX)
            scores.setdefault(name, np.full(len(students), np.nan))
            fill(scores[name], column, column.parsed(cells.score))
        elif field in _TEXT_FIELDS:
            fill(getattr(students, field), column, column.values)
    return replace(students, scores=dict(sorted(scores.items())))


def _check_one_status(column: TextColumn, statuses: list[int | None], *, student: Ints, when: Ints) -> None:
    """Many systems also have a Status of each enrolment, and a dropped course makes no dropout."""
    status = column.per_row((NOT_GIVEN if said is None else said for said in statuses), np.int8)
    stating = np.flatnonzero((status != NOT_GIVEN) & (student >= 0))
    student_and_term = student[stating].astype(np.int64) * (int(when.max()) + 1) + when[stating]
    order = np.argsort(student_and_term, kind="stable")
    stating = stating[order]
    same_term_as_previous = ~run_starts(student_and_term[order])
    other_status_than_previous = run_starts(status[stating])
    clashes = np.flatnonzero(same_term_as_previous & other_status_than_previous)
    if len(clashes):
        first = column.rows[stating[clashes[0] - 1]]
        second = column.rows[stating[clashes[0]]]
        raise Question(
            "columns",
            f"Rows {first} and {second} give one student two statuses at once. "
            f"If “{column.header}” is about the course and not the student, ignore that column.",
        )


def _latest(column: TextColumn, telling: Bools, *, student: Ints, when: Ints, student_count: int) -> Ints:
    """Per student, the code of the telling value of their latest term, or 0 where they have none."""
    # Term and code as one number, whose greatest has the latest term. The code is then its remainder.
    width = len(column.values)
    ranked = when.astype(np.int64) * width + column.codes
    ranked[~telling.take(column.codes)] = 0
    greatest = np.zeros(student_count + 1, dtype=np.int64)  # Rows with no student land on the last.
    np.maximum.at(greatest, student, ranked)
    return greatest[:-1] % width
