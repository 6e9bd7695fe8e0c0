"""Which attempts a student could retake, and the work that results. The repeat rule decides what they replace."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Ints
from core.records.remaining import Remaining, StudentRemaining


def retakable(work: StudentRemaining) -> Ints:
    """The attempts that weigh in the GPA, could be bettered, and are not due to be retaken anyway."""
    ledger = work.ledger
    # Where only passes count, a course can weigh through an earlier pass although its latest grade is a fail.
    in_gpa = np.isin(ledger.course, ledger.course[ledger.counted])
    weighs = ledger.stands & in_gpa & (ledger.credits > 0)
    improvable = ledger.merit < work.program.ladder_merits[-1]
    due_anyway = np.isin(ledger.course, work.course)
    # A repeatable course is a new one each time, so taking it again is no retake.
    repeatable = work.program.course_repeatable[ledger.course]
    return np.flatnonzero(weighs & improvable & ~due_anyway & ~repeatable)


def with_retakes(work: StudentRemaining, rows: Ints) -> StudentRemaining:
    """The work, followed by a retake of each of these attempts, for the credits that it had."""
    ledger = work.ledger
    return StudentRemaining.of(
        ledger,
        course=np.append(work.course, ledger.course[rows]),
        credits=np.append(work.credits, ledger.credits[rows]),
    )


def with_each_choice(work: StudentRemaining, choices: Sequence[Ints]) -> Remaining:
    """`with_retakes` for each choice of attempts, on a copy of the student, so that all are tried at once."""
    each = [with_retakes(work, rows) for rows in choices]
    sizes = [len(longer.course) for longer in each]
    return Remaining(
        work.ledger.copies(len(choices)),
        student=np.repeat(np.arange(len(choices)), sizes),
        course=np.concatenate([longer.course for longer in each]),
        credits=np.concatenate([longer.credits for longer in each]),
    )
