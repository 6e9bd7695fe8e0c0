"""Which courses each student must complete, by what the curriculum states."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.records.ledger import Ledger


@dataclass(frozen=True)
class Required:
    courses: Ints
    holds: Bools  # Students by `courses`: whether that student must complete it.


def stated_requirements(ledger: Ledger) -> Required:
    courses = ledger.records.program.required_courses
    return Required(courses, holds=np.ones((len(ledger.records), len(courses)), dtype=bool))


def by_averages(ledger: Ledger) -> Bools:
    """Per student: their record holds term results, so nobody can say which courses they have passed."""
    records = ledger.records
    program = records.program
    if program.term_result_course == 0 and program.first_stand_in == 1:
        return np.ones(len(records), dtype=bool)
    return records.per_student(records.is_term_result & (ledger.graded | ledger.passed)) > 0


def completes(ledger: Ledger) -> Bools:
    """Per attempt: a pass that stands, at the course's `min_grade` or better."""
    good_enough = ~ledger.graded | (ledger.merit >= ledger.records.program.floor_merits[ledger.course])
    return ledger.passed & ~ledger.replaced & good_enough


def has_attempt(ledger: Ledger, courses: Ints, among: Bools) -> Bools:
    """Students by these courses: whether the student has one of these attempts there."""
    # Attempts at any other course land in a spare last column.
    spare = len(courses)
    column = np.full(len(ledger.records.program.courses), spare)
    column[courses] = np.arange(len(courses))
    table = np.zeros((len(ledger.records), spare + 1), dtype=bool)
    table[ledger.records.attempts.student[among], column[ledger.course[among]]] = True
    return table[:, :spare]
