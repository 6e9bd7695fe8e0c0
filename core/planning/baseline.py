"""What progress is measured against. Terms are the student's own, counted from 1 at entry."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.arrays import Bools
from core.errors import GradepathError
from core.planning.agreed import AgreedPlan, finished_before
from core.planning.calendar import Calendar
from core.planning.pace import Pace, term_load
from core.planning.peers import Peers
from core.planning.sheet import SheetLine
from core.records.ledger import StudentLedger
from core.records.policy import Meaning
from core.records.records import NOT_GIVEN
from core.records.suppose import suppose
from core.records.timeline import rewind
from core.records.units import UNIT


@dataclass(frozen=True)
class Totals:
    credits: float
    gpa: float | None


@dataclass(frozen=True)
class Baseline:
    first: int
    last: int
    load: float  # Credits in a full term.
    final_gpa: float
    known: Bools  # The attempts that it starts from.
    planned: dict[int, Totals]  # By term, from the first up to the present.


def of_sheet(ledger: StudentLedger, agreed: AgreedPlan, now: int) -> Baseline | None:
    """The record as it was when the plan was agreed, with the sheet's own grades added term by term.

    None where the sheet is empty, or names a course or a grade that the program no longer has.
    """
    if not agreed.sheet:
        return None
    known = finished_before(ledger, agreed)
    start = rewind(ledger, known)
    terms = _terms_of(agreed, Calendar.of(ledger))
    awaited = {ledger.records.program.courses[course].code for course in ledger.course[_awaited(ledger)]}
    due = [(term, line) for term, line in zip(terms, agreed.sheet, strict=True) if line.course not in awaited]
    planned = {}
    for term in range(min(terms), now + 1):
        try:
            then = suppose(start, [line.supposed for when, line in due if when <= term])
        except GradepathError:
            return None
        gpa = then.gpa()
        planned[term] = Totals(float(then.earned), None if gpa is None else float(gpa))
    loads = np.bincount(terms, weights=[float(line.credits) for line in agreed.sheet])
    # The heaviest term, since a light last one has room for what is missing.
    load = float(loads.max()) or 1
    final_gpa = float(agreed.milestones[-1].gpa or agreed.target)
    return Baseline(min(terms), max(terms), load, final_gpa, known, planned)


def of_usual_pace(ledger: StudentLedger, gpa: Decimal, peers: Peers, now: int) -> Baseline | None:
    """The credits that the student's track usually has by each term, or else those of the curriculum."""
    program = ledger.records.program
    if now < 1 or not program.known_credits:
        return None
    pace = Pace.of(program)
    awaited = int(ledger.credits[_awaited(ledger)].sum()) / UNIT
    credits = {}
    for term in range(1, now + 1):
        usual = peers.credits_after(ledger.records.students.track[0], term)
        if np.isnan(usual):
            usual = float(pace.credits_after(np.array(term)))
        credits[term] = min(usual, float(program.known_credits))
    credits[now] = max(credits[now] - awaited, 0)
    undated = ledger.records.attempts.term == NOT_GIVEN
    return Baseline(
        first=1,
        last=int(pace.terms[-1]),
        load=float(term_load(program)),
        final_gpa=float(gpa),
        known=undated & (ledger.meaning != int(Meaning.BLANK)),
        planned={term: Totals(own, float(gpa)) for term, own in credits.items()},
    )


def _awaited(ledger: StudentLedger) -> Bools:
    """Their term has closed, and the grade is still to come. Nobody is behind for those."""
    return ledger.in_progress & ~ledger.in_open_term


def _terms_of(agreed: AgreedPlan, calendar: Calendar) -> list[int]:
    """Per line of the sheet."""
    by_year = _spread_over_terms(agreed, calendar.per_year)
    return [
        by_year[line] if line.number is None else max(calendar.nth(line.number), 1) for line in agreed.sheet
    ]


def _spread_over_terms(agreed: AgreedPlan, per_year: int) -> dict[SheetLine, int]:
    """For a sheet that was agreed by year: each year's credits, evenly over its terms that were still to come."""
    terms = {}
    first = agreed.terms_finished + 1
    for year in sorted({line.year for line in agreed.sheet}):
        lines = [line for line in agreed.sheet if line.year == year]
        count = max(year * per_year - first + 1, 1)
        total = sum(line.credits for line in lines) or 1
        before = Decimal(0)
        for line in lines:
            middle = (before + line.credits / 2) / total
            terms[line] = first + min(int(middle * count), count - 1)
            before += line.credits
        first += count
    return terms
