"""The fewest retakes that lift a student's prior GPA over a fork."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.records.ledger import StudentLedger
from core.records.program import Grade
from core.records.remaining import StudentRemaining
from core.records.retakes import retakable, with_each_choice
from core.records.units import to_units
from core.roadmap.position import earlier_years


@dataclass(frozen=True)
class Lift:
    courses: tuple[str, ...]
    grade: Grade  # The weakest that is enough when earned in all of them.


def lift_prior(ledger: StudentLedger, year: int, needed: Grade) -> Lift | None:
    """None where no retakes can do it under the program's repeat rule."""
    program = ledger.records.program
    policy = program.policy
    prior = earlier_years(ledger, year)
    work = StudentRemaining.nothing(prior)
    rows = retakable(work)
    if not len(rows):
        return None
    needed_merit = policy.merit(needed.points)
    top_rungs = np.full(len(rows), len(program.ladder) - 1)

    # The greatest gain first; where gains tie, as when all attempts count, the weakest grade.
    alone = _merits_after(work, [np.array([row]) for row in rows], top_rungs)
    rows = rows[np.lexsort((prior.merit[rows], -alone))]

    ever_more = [rows[:count] for count in range(1, len(rows) + 1)]
    enough = _merits_after(work, ever_more, top_rungs) >= needed_merit
    if not enough.any():
        return None
    fewest = ever_more[enough.argmax()]

    # Where only passed courses count, a fail would lift the GPA too.
    passes = np.flatnonzero(program.ladder_merits >= policy.merit(to_units(policy.passing)))
    enough = _merits_after(work, [fewest] * len(passes), passes) >= needed_merit
    weakest = program.ladder[passes[enough.argmax()]]
    return Lift(tuple(program.courses[course].code for course in prior.course[fewest]), weakest)


def _merits_after(work: StudentRemaining, choices: list[Ints], rungs: Ints) -> Floats:
    """Per choice of retakes: the merit of the GPA once all of them have earned that choice's rung."""
    tried = with_each_choice(work, choices)
    after, _ = tried.earning(rungs[tried.student])
    return after.gpa_merits
