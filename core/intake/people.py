"""What a file says about students, laid over what is stored. A blank cell changes nothing."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts, run_starts
from core.errors import GradepathError
from core.intake import cells
from core.intake.choices import Question, Topic, some
from core.intake.headers import SCORE_PREFIX, header_key
from core.intake.shelf import last_attempts
from core.intake.stays import DEGREE_OUTRANKS, JUST_AFTER
from core.intake.table import TextColumn, TextTable
from core.intake.times import RowTimes, degree_time
from core.records.records import NOT_GIVEN, TEXT_DETAILS, Records, Status, Students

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
    stored: Records, table: TextTable, *, student: Ints, times: RowTimes, words: dict[str, str]
) -> tuple[Students, Bools]:
    """Fills the stored students in. Per row, `student` is a position or -1.

    Where rows or files differ, as with a running GPA, the latest term's value stands. Also gives the students
    of whom the file says something that a later word overrules.
    """
    students = stored.students
    filler = _Filler(stored, student, times)
    scores = dict(students.scores)
    for field, column in table.columns.items():
        if field == "status":
            said = meanings(column, "status", cells.STATUSES, words)
            statuses = [None if status == NOT_GIVEN else status for status in said]
            _check_one_status(
                column, statuses, student=student, when=np.unique(times.said_at, return_inverse=True)[1]
            )
            students.status_given[filler.fill("status", column, statuses)] = True
        elif field == "final_gpa":
            # Zero is what systems print before the first grade.
            filler.fill(
                "recorded_gpa", column, [gpa if gpa > 0 else None for gpa in column.parsed(cells.units)]
            )
        elif field == "moved_after":
            filler.fill_undated(students.moved_after, column)
        elif field.startswith(SCORE_PREFIX):
            name = field.removeprefix(SCORE_PREFIX)
            filler.fill_undated(scores.setdefault(name, np.full(len(students), np.nan)), column)
        elif field in TEXT_DETAILS and field != "graduated_on":
            filler.fill(field, column, column.values)

    if degrees := table.columns.get("graduated_on"):
        conferred = [not math.isnan(time) for time in degrees.parsed(degree_time)]
        dates = [text if past else None for text, past in zip(degrees.values, conferred, strict=True)]
        filler.fill("graduated_on", degrees, dates, times.with_degrees)
        graduated = [Status.GRADUATED if past else None for past in conferred]
        students.status_given[filler.fill("status", degrees, graduated, times.with_degrees)] = True
    return replace(students, scores=dict(sorted(scores.items()))), filler.overruled


def note_terms(students: Students, student: Ints, times: RowTimes) -> None:
    """For the rows that name this program: since when and until when they put each student in it."""
    np.fmin.at(students.first_term, student, times.term)
    np.fmax.at(students.last_term, student, times.term)
    np.fmax.at(students.said_at_of("program"), student, times.with_degrees)


class _Filler:
    def __init__(self, stored: Records, student: Ints, times: RowTimes) -> None:
        self._stored = stored
        self._student = student
        self._times = times
        self.overruled = np.zeros(len(stored), dtype=bool)

    def fill(self, detail: str, column: TextColumn, values: list[Any], times: Floats | None = None) -> Bools:
        """`values` has one for each distinct text, or None where it says nothing. Gives who got a value."""
        students = self._stored.students
        target = getattr(students, detail)
        said_at = students.said_at_of(detail)
        told, value, time = self._latest(column, values, self._times.said_at if times is None else times)
        is_blank = ~students.states(detail)
        differs = told & (is_blank | (value != target))

        # What was stored with no time holds for the student's latest term.
        stored_at = np.where(np.isnan(said_at) & ~is_blank, last_attempts(self._stored), said_at)
        if self._times.undated:
            # A roster is the newest word, even beside a term that is yet to begin.
            beaten = differs & (stored_at > time) & (stored_at < DEGREE_OUTRANKS)
            time = np.where(beaten, stored_at + JUST_AFTER, time)
        stands: Bools = told & (is_blank | ~(stored_at > time))
        self.overruled |= differs & ~stands
        target[stands] = value[stands]
        said_at[stands] = time[stands]
        return stands

    def fill_undated(self, target: Floats, column: TextColumn) -> None:
        """A number that belongs to no term, where the latest file stands."""
        told, value, _ = self._latest(column, column.parsed(cells.score), self._times.said_at)
        target[told] = value[told]

    def _latest(self, column: TextColumn, values: list[Any], times: Floats) -> tuple[Bools, Texts, Floats]:
        """Per student: whether any of their rows tells, and the value and time of the latest that does."""
        telling = np.array([value is not None for value in values])
        telling[0] = False  # The blank.
        rows = np.flatnonzero(telling[column.codes] & (self._student >= 0))
        student = self._student[rows]
        latest = np.full(len(self._stored), -np.inf)
        np.maximum.at(latest, student, times[rows])
        # Of two values in one term, the last in the alphabet, so that the order of rows cannot matter.
        codes = np.zeros(len(self._stored), dtype=np.int64)
        np.maximum.at(
            codes, student, np.where(times[rows] == latest[student], column.codes[rows], 0).astype(np.int64)
        )
        return codes > 0, np.array(values, dtype=object)[codes], latest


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
            f"If “{column.header}” is about the course and not the student, read it as the course_status.",
        )
