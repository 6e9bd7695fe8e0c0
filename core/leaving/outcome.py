"""Who left, for setting a chance against what followed."""

from collections.abc import Sequence

import numpy as np

from core.leaving.attended import Attended
from core.leaving.calendars import calendars
from core.records.ledger import Ledger
from core.records.term_numbers import term_number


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
