"""The fewest retakes that lift a student's prior GPA over a fork."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.records.ledger import Ledger
from core.records.program import Grade
from core.records.suppose import with_attempts
from core.records.units import to_units
from core.roadmap.position import earlier_years


@dataclass(frozen=True)
class Lift:
    courses: tuple[str, ...]
    grade: Grade  # The weakest that is enough when earned in all of them.


def lift_prior(ledger: Ledger, year: int, needed: Grade) -> Lift | None:
    """For a ledger of one student. None where no retakes can do it under the program's repeat rule."""
    ledger, program, sign = earlier_years(ledger, year), ledger.records.program, ledger.policy.sign
    top = len(program.ladder) - 1
    improvable = sign * ledger.points < sign * program.ladder[top].units
    rows = np.flatnonzero(
        ledger.stands & ledger.counted & improvable & ~program.course_repeatable[ledger.course]
    )
    if not len(rows):
        return None

    def tried(choices: list[Ints], rungs: list[int]) -> Floats:
        """How far past the fork each choice of retakes ends. The ledger tries all at once, on copies."""
        copies = Ledger(ledger.records.take(np.zeros(len(choices), dtype=int)))
        sizes, again = list(map(len, choices)), np.concatenate(choices)
        student = np.repeat(np.arange(len(choices), dtype=np.int32), sizes)
        marks = np.repeat(rungs, sizes) + len(program.open_ended.marks) - len(program.ladder)
        after, _ = with_attempts(copies, student, ledger.course[again], marks, ledger.credits[again])
        return sign * (after.gpas - needed.points)

    # The greatest gain first; where gains tie, as when all attempts count, the weakest grade.
    alone = tried(list(rows[:, None]), [top] * len(rows))
    rows = rows[np.lexsort((sign * ledger.points[rows], -alone))]
    enough = tried([rows[: last + 1] for last in range(len(rows))], [top] * len(rows)) >= 0
    if not enough.any():
        return None
    rows = rows[: enough.argmax() + 1]
    # Where only passed courses count, a fail would lift the GPA too.
    pass_mark = sign * to_units(ledger.policy.passing)
    rungs = [rung for rung, grade in enumerate(program.ladder) if sign * grade.units >= pass_mark]
    rung = rungs[np.argmax(tried([rows] * len(rungs), rungs) >= 0)]
    return Lift(tuple(program.courses[course].code for course in ledger.course[rows]), program.ladder[rung])
