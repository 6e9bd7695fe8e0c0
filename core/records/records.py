"""A program's students and their attempts, held as columns. One student or 100,000 take the same code."""

from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from core.arrays import Bools, Floats, Ints, Texts
from core.records.program import Program

NOT_GIVEN = -1
_NO_TEXT = np.array("", dtype=object)  # Spread over a column, it takes no memory.

TEXT_DETAILS = ("name", "email", "advisor", "cohort", "group", "track", "graduated_on")
# What files say of a student, where the word of the latest term stands. The columns of `Students.said_at`.
DATED_DETAILS = (*TEXT_DETAILS, "status", "recorded_gpa", "program")


class Status(IntEnum):
    ENROLLED = 0
    GRADUATED = 1
    LEFT = 2
    MOVED = 3  # To another program. Their grades went with them, unless its scale is another.

    @property
    def word(self) -> str:
        return self.name.lower()


class RepeatFlag(IntEnum):
    """The registrar's own word on whether an attempt counts. It outranks the policy's repeat rule."""

    NONE = 0
    COUNTS = 1
    EXCLUDED = 2
    GPA_ONLY = 3
    IN_GPA = 4  # Counts in the GPA; whether it earns credit is left to the policy.
    CREDIT_ONLY = 5  # Earns credit, outside the GPA.
    NO_CREDIT = 6  # Earns nothing; whether it is in the GPA is left to the policy.


@dataclass(frozen=True)
class Students:
    """One position per student. Missing text is "", and a missing time or score NaN."""

    id: Texts
    name: Texts
    email: Texts
    advisor: Texts
    cohort: Texts
    group: Texts  # For auditing a forecast's error. Never a predictor.
    track: Texts  # A variant of the program, with courses of its own.
    graduated_on: Texts  # The date or the term of their degree.
    status: Ints
    status_given: Bools
    recorded_gpa: Ints  # In units, or NOT_GIVEN. A final GPA only where the student has graduated.
    first_term: Floats  # The times of the first and the last term for which a file put them in this program.
    last_term: Floats
    moved_after: Floats  # The time of their last term in an earlier program, whose grades came with them.
    said_at: Floats  # Students by DATED_DETAILS: the time that each was stated for.
    scores: dict[str, Floats] = field(default_factory=dict)

    @classmethod
    def named(cls, ids: Any, **columns: Any) -> Self:
        """Students of whom nothing is known but their IDs and the columns given."""
        count = len(ids)
        blank: dict[str, Any] = {name: np.full(count, "", dtype=object) for name in TEXT_DETAILS}
        blank |= {name: np.full(count, np.nan) for name in ("first_term", "last_term", "moved_after")}
        blank["said_at"] = np.full((count, len(DATED_DETAILS)), np.nan)
        blank["status"] = np.full(count, Status.ENROLLED, dtype=np.int8)
        blank["status_given"] = np.zeros(count, dtype=bool)
        blank["recorded_gpa"] = np.full(count, NOT_GIVEN, dtype=np.int64)
        return cls(id=np.array(ids, dtype=object), **(blank | columns))

    def __len__(self) -> int:
        return len(self.id)

    def states(self, detail: str) -> Bools:
        """Per student: whether a file or an admin has given this detail."""
        if detail == "status":
            return self.status_given & np.not_equal(self.status, Status.MOVED)
        values = getattr(self, detail)
        given: Bools = values != ("" if detail in TEXT_DETAILS else NOT_GIVEN)
        return given

    def said_at_of(self, detail: str) -> Floats:
        """One column of `said_at`, as a view that can be written to."""
        return self.said_at[:, DATED_DETAILS.index(detail)]

    def take(self, which: Ints | Bools) -> Self:
        columns = {f.name: getattr(self, f.name)[which] for f in fields(self) if f.name != "scores"}
        return replace(self, **columns, scores={name: values[which] for name, values in self.scores.items()})


@dataclass(frozen=True)
class Attempts:
    """One position per attempt, sorted by student, then by time (by file order where there are no terms).

    A term result, which is a term's GPA and credits with no courses, is an attempt at `TERM_RESULT`.
    """

    student: Ints
    course: Ints
    term: Ints  # Or NOT_GIVEN.
    mark: Ints
    credits: Ints  # In units, or NOT_GIVEN for the course's own.
    flag: Ints
    earned: Ints  # In units: what a term result earned of its credits. Otherwise NOT_GIVEN.
    section: Texts  # With its component, as in “LAB 2”, or "".
    title: Texts  # Its own, or "" for the course's.
    part: Ints  # Of the course, such as its lab or a topic. 0 is the main one. A retake has the same part.

    @classmethod
    def of(cls, student: Ints, course: Ints, mark: Ints, **columns: Any) -> Self:
        """Attempts of which nothing is known but the columns given."""
        blank: dict[str, Any] = {
            name: np.full(len(student), NOT_GIVEN, dtype=np.int32) for name in ("term", "credits", "earned")
        }
        blank["flag"] = np.full(len(student), RepeatFlag.NONE, dtype=np.int8)
        blank["part"] = np.zeros(len(student), dtype=np.int16)
        blank["section"] = blank["title"] = np.broadcast_to(_NO_TEXT, len(student))
        return cls(student=student, course=course, mark=mark, **(blank | columns))

    @classmethod
    def none(cls) -> Self:
        nothing = np.zeros(0, dtype=np.int32)
        return cls.of(student=nothing, course=nothing, mark=nothing)

    def __len__(self) -> int:
        return len(self.student)

    def take(self, which: Ints | Bools) -> Self:
        columns = {f.name: getattr(self, f.name) for f in fields(self)}
        # A column that is one value spread out stays so. Most files have no sections, and no titles of their own.
        spread = {name for name in ("section", "title") if len(self) and columns[name].strides == (0,)}
        taken = {name: column[which] for name, column in columns.items() if name not in spread}
        count = len(taken["student"])
        return replace(self, **taken, **{name: np.broadcast_to(columns[name][:1], count) for name in spread})

    def followed_by(self, *others: "Attempts") -> Self:
        """End to end, and so no longer sorted."""
        parts = (self, *others)
        return replace(
            self, **{f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(self)}
        )


@dataclass(frozen=True)
class Records:
    program: Program
    students: Students
    attempts: Attempts

    def __len__(self) -> int:
        return len(self.students)

    @cached_property
    def offsets(self) -> Ints:
        """Student i's attempts lie at offsets[i]:offsets[i + 1]."""
        return np.searchsorted(self.attempts.student, np.arange(len(self) + 1, dtype=np.int32))

    @cached_property
    def is_term_result(self) -> Bools:
        """Per attempt."""
        return np.equal(self.attempts.course, self.program.term_result_course)

    @cached_property
    def carried(self) -> Bools:
        """Per attempt: it was made in an earlier program, and came along with a change of major."""
        if np.isnan(self.students.moved_after).all():
            return np.zeros(len(self.attempts), dtype=bool)
        taken = self.program.term_times[self.attempts.term]
        return taken <= self.students.moved_after[self.attempts.student]

    def title_of(self, row: int) -> str:
        """An attempt's own title, or else its course's."""
        return str(self.attempts.title[row] or self.program.courses[self.attempts.course[row]].title)

    def take(self, which: Ints | Bools | list[int]) -> Self:
        """These students, in this order, with all their attempts."""
        chosen = (
            np.flatnonzero(which) if np.asarray(which).dtype == bool else np.asarray(which, dtype=np.int64)
        )
        starts, counts = self.offsets[chosen], self.offsets[chosen + 1] - self.offsets[chosen]
        rows = np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
        student = np.repeat(np.arange(len(chosen), dtype=np.int32), counts)
        attempts = replace(self.attempts.take(rows), student=student)
        return replace(self, students=self.students.take(chosen), attempts=attempts)

    def per_student(self, values: Ints | Bools) -> Ints:
        """Sum a value over each student's attempts, in exact integers."""
        return np.diff(np.concatenate(([0], np.cumsum(values, dtype=np.int64)))[self.offsets])
