"""What taking a passed course again would do, under the program's own repeat rule."""

from bisect import bisect_left
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.arrays import Floats, Ints
from core.records.ledger import Ledger
from core.records.remaining import Remaining
from core.records.suppose import Supposed
from core.records.units import UNIT, from_units


@dataclass(frozen=True)
class Retake:
    course: str
    title: str
    credits: Decimal
    earned: str
    grade: str  # The grade to earn this time.
    gain: float  # In final GPA, toward the better end of the scale.
    needed: bool  # The target is out of reach without it.


def candidates(work: Remaining) -> Ints:
    """One student's attempts that count, could be bettered, and are not due to be retaken anyway."""
    ledger, program = work.ledger, work.program
    improvable = ledger.policy.sign * ledger.points < ledger.policy.sign * program.ladder[-1].units
    free = ~np.isin(ledger.course, work.course) & ~program.course_repeatable[ledger.course]
    return np.flatnonzero(ledger.stands & ledger.counted & (ledger.credits > 0) & improvable & free)


def first_tries(ledger: Ledger) -> dict[str, Supposed]:
    """A retake to try for each passed course, by its name and grade, the weakest first. Each starts a letter up."""
    program, sign, nothing = ledger.records.program, ledger.policy.sign, np.zeros(0, dtype=np.int64)
    rows = candidates(Remaining(ledger, nothing, nothing, nothing))
    points, tries = [sign * grade.units for grade in program.ladder], {}
    for row in sorted(rows[ledger.passed[rows]].tolist(), key=lambda row: sign * ledger.points[row]):
        course, earned = (
            program.courses[ledger.course[row]],
            program.mark_text(ledger.records.attempts.mark[row]),
        )
        rung = bisect_left(
            points, sign * ledger.points[row] + (points[-1] - points[0]) // 4, hi=len(points) - 1
        )
        tries[f"{course.label} ({earned})"] = Supposed(
            course.code, program.ladder[rung].text, from_units(ledger.credits[row])
        )
    return tries


def adding(work: Remaining, rows: Ints) -> Remaining:
    """The work with these attempts to be retaken, after everything else."""
    ledger = work.ledger
    course, credits = (
        np.append(work.course, ledger.course[rows]),
        np.append(work.credits, ledger.credits[rows]),
    )
    return Remaining(ledger, np.zeros(len(course), dtype=np.int64), course, credits)


def gains(work: Remaining, rows: Ints, points: Floats, elsewhere: float) -> Floats:
    """What each retake alone adds to the final GPA, earning its points, with this average on all other work."""
    ledger, copies = work.ledger, np.arange(len(rows))
    # One copy of the student for each retake lets the ledger try them all at once.
    tried = Remaining(
        Ledger(ledger.records.take(np.zeros(len(rows), dtype=np.int64))),
        np.append(np.repeat(copies, len(work.course)), copies),
        np.append(np.tile(work.course, len(rows)), ledger.course[rows]),
        np.append(np.tile(work.credits, len(rows)), ledger.credits[rows]),
    )
    share = tried.per_credit[copies, tried.pool[-len(rows) :]] * ledger.credits[rows]
    settled, open_share = tried.shares
    before = work.shares[0] + work.shares[1] * elsewhere
    after = settled + open_share * elsewhere + share * (points - elsewhere)
    gained: Floats = ledger.policy.sign * (after - before)
    return gained


def ranked(work: Remaining, rows: Ints, gained: Floats) -> Ints:
    """Positions in `rows` of the retakes that gain anything, the most per credit first."""
    per_credit = (gained / work.ledger.credits[rows] * UNIT).round(12)
    order = np.lexsort((-work.ledger.credits[rows], -per_credit))
    return order[per_credit[order] > 0]
