"""Who left, for setting a chance against what followed."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Ints
from core.leaving.attended import Attended
from core.leaving.calendars import calendars
from core.records.ledger import Ledger
from core.records.term_numbers import term_number, term_numbers, terms_a_year
from core.records.timeline import entry_times


def who_left(ledgers: Sequence[Ledger], time: float) -> dict[str, bool]:
    """By ID, for those who had begun by the term at `time`: no course in the next two regular terms, no degree.

    A student is missing where their program's records cannot tell yet.
    """
    by_program = calendars(ledgers)
    left: dict[str, bool] = {}
    for ledger in ledgers:
        program = ledger.records.program
        if program.name not in by_program:
            continue
        calendar = by_program[program.name]
        attended = Attended.of(ledger, calendar)
        term = term_number(calendar.applied_to(program), time)
        after = np.full(len(attended), term)
        is_latest = (attended.number <= term) & (attended.next_number > term)
        rows = np.flatnonzero(is_latest & attended.can_tell(after))
        ids = ledger.records.students.id[attended.student[rows]]
        for student_id, has_left in zip(ids, attended.left(rows, after[rows]).tolist(), strict=True):
            # Whoever studies on in any program is still here.
            left[student_id] = has_left and left.get(student_id, True)
    return left


def left_after_year(ledger: Ledger, year: int) -> tuple[Ints, Bools]:
    """The positions of those who took the last term of this year of study, and whether each then left."""
    calendar = calendars([ledger]).get(ledger.records.program.name)
    if calendar is None:
        return np.zeros(0, dtype=np.int64), np.zeros(0, dtype=bool)
    attended = Attended.of(ledger, calendar)
    program = calendar.applied_to(ledger.records.program)
    last_term = term_numbers(program, entry_times(ledger.records)) + year * terms_a_year(program) - 1
    rows = np.flatnonzero(
        (attended.number == last_term[attended.student]) & attended.can_tell(attended.number)
    )
    return attended.student[rows], attended.left(rows, attended.number[rows])
