"""What each retake would add to a final GPA, and which to try first."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.arrays import Floats, Ints, run_ends
from core.records.ledger import StudentLedger
from core.records.remaining import StudentRemaining
from core.records.retakes import retakable, with_each_choice
from core.records.suppose import Supposed
from core.records.units import UNIT, from_units, to_units

LETTERS = 4  # The steps from F to A. On any scale, a letter up is that part of the whole.


@dataclass(frozen=True)
class Retake:
    course: str
    title: str
    credits: Decimal
    earned: str
    grade: str  # The grade to earn this time.
    gain: float  # In the merit of the final GPA.
    needed: bool  # The target is out of reach without it.


def first_tries(ledger: StudentLedger) -> dict[str, Supposed]:
    """A retake to try for each course, by its name and grade, the weakest first. Each is a letter up, and a pass."""
    program = ledger.records.program
    rungs = program.ladder_merits
    letter = (rungs[-1] - rungs[0]) // LETTERS
    rows = retakable(StudentRemaining.nothing(ledger))
    tries = {}
    for row in rows[np.argsort(ledger.merit[rows], kind="stable")].tolist():
        course = program.courses[ledger.course[row]]
        earned = program.mark_text(ledger.records.attempts.mark[row])
        merit = np.maximum(ledger.merit[[row]] + letter, program.floor_merits[ledger.course[row]])
        grade = program.ladder[program.rungs_for(merit).item()]
        tries[f"{course.label} ({earned})"] = Supposed(
            course.code, grade.text, from_units(ledger.credits[row])
        )
    return tries


def gains(work: StudentRemaining, rows: Ints, rungs: Ints, elsewhere: float) -> Floats:
    """The merit that each retake alone adds to the final GPA, at its rung, with this average on all other work."""
    ledger = work.ledger
    policy = ledger.policy
    tried = with_each_choice(work, [np.array([row]) for row in rows])
    # First as if the retake also earned the average, then what its own grade adds to that.
    at_average = policy.merit(tried.uncapped_gpas_at(elsewhere) - work.uncapped_gpas_at(elsewhere))
    retake = run_ends(tried.student)
    share = tried.per_credit[tried.student[retake], tried.pool[retake]] * ledger.credits[rows]
    above_average = work.program.ladder_merits[rungs] / UNIT - policy.merit(elsewhere)
    gained: Floats = at_average + share * above_average
    return gained


def ranked(work: StudentRemaining, rows: Ints, gained: Floats) -> Ints:
    """Positions in `rows` of the retakes that gain anything, the most per credit first."""
    per_credit = (gained / work.ledger.credits[rows] * UNIT).round(12)
    order = np.lexsort((-work.ledger.credits[rows], -per_credit))
    return order[per_credit[order] > 0]


def orders_under_a_cap(ledger: StudentLedger, rows: Ints, gained: Floats) -> list[Ints]:
    """Orders in which to retake these attempts: as given, and others where only so many credits can be replaced.

    The first retakes use up the cap, so a small one can shut out a large one. For each total of credits within
    the cap, one order begins with the retakes of that total that gain most. `gained` is each one's own gain.
    """
    if ledger.policy.replacement_cap is None:
        return [rows]
    cap = to_units(ledger.policy.replacement_cap)
    credits = ledger.credits.tolist()
    gain_of = dict(zip(rows.tolist(), gained.tolist(), strict=True))

    def gain(chosen: list[int]) -> float:
        return float(sum(gain_of[row] for row in chosen))

    best_by_total: dict[int, list[int]] = {0: []}
    for row in rows.tolist():
        for total, chosen in list(best_by_total.items()):
            larger = total + credits[row]
            if larger <= cap:
                best_by_total[larger] = max(best_by_total.get(larger, []), [*chosen, row], key=gain)
    return [
        np.append(first, rows[~np.isin(rows, first)]).astype(np.int64) for first in best_by_total.values()
    ]
