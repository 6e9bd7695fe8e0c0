"""A file's attempts on their way in, and the key by which they are sorted and compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Bools, Ints, run_starts
from core.records.program import Program
from core.records.records import NOT_GIVEN, Attempts


@dataclass(frozen=True)
class Incoming:
    """Attempts, with what the file says about each that is not stored."""

    attempts: Attempts
    rows: Ints  # As a spreadsheet numbers them.
    number: Ints  # Of the attempt, or 0.
    sequence: Ints  # Of a grade change, or 0.

    def take(self, which: Ints | Bools) -> Self:
        return type(self)(
            attempts=self.attempts.take(which),
            rows=self.rows[which],
            number=self.number[which],
            sequence=self.sequence[which],
        )


@dataclass(frozen=True)
class Correction:
    """Stored attempts that a file changes, each in the same position before and after."""

    was: Attempts
    now: Attempts


def meanings_of(program: Program, marks: Ints) -> Ints:
    """The `Meaning` of each of these marks."""
    meanings, _points = program.mark_table
    chosen: Ints = meanings[marks]
    return chosen


def term_ranks(program: Program, terms: Ints) -> Ints:
    """Each of these terms' place in time, from 1. No term at all ranks 0."""
    ranks = np.argsort(np.argsort(program.term_times[:-1])) + 1
    # NOT_GIVEN is -1, so it picks the 0 at the end.
    return np.append(ranks, 0).astype(np.int32).take(terms)


def sitting(program: Program, attempts: Attempts, *, by_term: bool = True) -> Ints:
    """One number for each student, term and course. It sorts attempts as records keep them."""
    key = attempts.student.astype(np.int64)
    if by_term:
        key = key * (len(program.terms) + 1) + term_ranks(program, attempts.term)
    course = attempts.course
    if any(listed.same_as for listed in program.courses):
        # Within one term, a course's old and new codes are one course.
        course = np.where(attempts.term == NOT_GIVEN, course, program.present_course[course])
    return key * len(program.courses) + course


def occurrences(key: Ints) -> tuple[Ints, Ints]:
    """For sorted keys: each one's place among its equals, from 0, and how many those are."""
    starts = np.flatnonzero(run_starts(key))
    sizes = np.diff(starts, append=len(key))
    places = np.arange(len(key)) - np.repeat(starts, sizes)
    return places, np.repeat(sizes, sizes)
