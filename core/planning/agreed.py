"""A plan as it was agreed, and how the grades since then compare with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal

import numpy as np

from core.arrays import Bools, Ints
from core.planning.pace import student_terms_finished
from core.planning.plan import Plan
from core.planning.schedule import Pacing
from core.planning.sheet import SheetLine
from core.records.ledger import StudentLedger
from core.records.policy import TERM_GPA, Meaning, clean_mark
from core.records.program import Program
from core.records.requirements import by_averages
from core.records.suppose import Supposed, suppose
from core.records.term_numbers import term_numbers
from core.records.units import from_units

MILESTONE_DECIMALS = 6  # More than any registrar prints, so cutting there changes no printed digit.


@dataclass(frozen=True)
class Milestone:
    year: int
    credits: Decimal  # Earned by then.
    gpa: Decimal | None  # Cumulative, cut after MILESTONE_DECIMALS.


@dataclass(frozen=True)
class AgreedPlan:
    target: Decimal
    sheet: tuple[SheetLine, ...]  # Needed retakes included.
    terms_finished: int
    milestones: tuple[Milestone, ...]  # The first is where the student stood when it was agreed.
    attempts_finished: dict[str, int]  # By course, so that later grades can be told from earlier ones.
    pins: tuple[Supposed, ...] = ()
    pacing: Pacing = field(default_factory=Pacing)


@dataclass(frozen=True)
class SavedPlan:
    version: int
    saved_at: datetime
    saved_by: str
    plan: AgreedPlan


@dataclass(frozen=True)
class Comparison:
    line: SheetLine
    actual: str
    met: bool | None  # None where the mark has no points, such as a withdrawal.
    missed_minimum: bool


def milestone(ledger: StudentLedger, year: int) -> Milestone:
    gpa = ledger.gpa()
    if gpa is None:
        return Milestone(year, ledger.earned, gpa=None)
    digits = int(gpa * 10**MILESTONE_DECIMALS)
    return Milestone(year, ledger.earned, gpa=Decimal(digits).scaleb(-MILESTONE_DECIMALS))


def gpa_after(ledger: StudentLedger, lines: Sequence[SheetLine]) -> Decimal | None:
    return milestone(suppose(ledger, [line.supposed for line in lines]), year=0).gpa


def milestones(ledger: StudentLedger, lines: Sequence[SheetLine]) -> tuple[Milestone, ...]:
    """Where these lines put the student at the end of each year."""
    years = sorted({line.year for line in lines}) or [ledger.records.program.years]
    return tuple(
        milestone(suppose(ledger, [line.supposed for line in lines if line.year <= year]), year)
        for year in years
    )


def agree(
    ledger: StudentLedger, plan: Plan, pinned: tuple[SheetLine, ...] = (), pacing: Pacing | None = None
) -> AgreedPlan:
    """`pinned` are the grades that the student chose, around which the plan was made."""
    program = ledger.records.program
    sheet = tuple(sorted((*pinned, *plan.lines), key=lambda line: (line.year, line.number or 0)))
    finished = Counter(program.courses[course].code for course in ledger.course[_finished(ledger)])
    return AgreedPlan(
        target=plan.target,
        sheet=sheet,
        terms_finished=student_terms_finished(ledger),
        milestones=(milestone(ledger, 0), *milestones(ledger, sheet)),
        attempts_finished=dict(finished),
        pins=tuple(line.supposed for line in pinned),
        pacing=pacing or Pacing(),
    )


def compare(ledger: StudentLedger, agreed: AgreedPlan) -> list[Comparison]:
    """Each planned course that has been finished since, with its latest mark. Electives meet their stand-in."""
    program = ledger.records.program
    planned = {_present_code(program, line.course): line for line in agreed.sheet}
    stand_ins = [line for line in agreed.sheet if line.course not in program.course_index]
    numbers = term_numbers(program, program.term_times)[ledger.records.attempts.term]
    comparisons = []
    for row in _finished_since(ledger, agreed):
        course = program.courses[ledger.course[row]]
        if course.code in planned:
            line = planned[course.code]
        elif stand_ins:
            nearest = _nearest(stand_ins, year=int(ledger.course_year[row]), number=numbers[row])
            line = replace(nearest, credits=from_units(ledger.credits[row]))
            if not ledger.records.is_term_result[row]:
                line = replace(line, course=course.code, title=course.title, elective=False)
        else:
            continue
        comparison = Comparison(
            line,
            actual=program.mark_text(ledger.records.attempts.mark[row]),
            met=_met(ledger, row, TERM_GPA + line.grade if line.average else line.grade),
            missed_minimum=line.minimum is not None and _met(ledger, row, line.minimum) is False,
        )
        comparisons.append(comparison)
    return comparisons


def open_pins(ledger: StudentLedger, agreed: AgreedPlan) -> list[Supposed]:
    """The agreed plan's pinned grades that no real grade has overtaken."""
    program = ledger.records.program
    finished = {comparison.line.course for comparison in compare(ledger, agreed)}
    # Any new elective uses up some of a stand-in's credits, so a pin on one holds only until new grades come.
    known = program.course_index if finished else program.open_ended.course_index
    return [
        pin
        for pin in agreed.pins
        if pin.course in known
        and _present_code(program, pin.course) not in finished
        and (clean_mark(pin.grade) in program.open_ended.marks or by_averages(ledger).item())
    ]


def _nearest(stand_ins: list[SheetLine], year: int, number: float) -> SheetLine:
    """That of the same term, or else of the nearest year."""
    return min(stand_ins, key=lambda line: (line.number != number, abs(line.year - year)))


def finished_before(ledger: StudentLedger, agreed: AgreedPlan) -> Bools:
    """The attempts that had their mark when the plan was agreed."""
    program = ledger.records.program
    unmatched = Counter[str]()
    for code, count in agreed.attempts_finished.items():
        unmatched[_present_code(program, code)] += count
    before = np.zeros(len(ledger.records.attempts), dtype=bool)
    for row in _finished(ledger).tolist():
        code = program.courses[ledger.course[row]].code
        before[row] = unmatched[code] > 0
        unmatched[code] -= 1
    return before


def _finished_since(ledger: StudentLedger, agreed: AgreedPlan) -> list[int]:
    """The rows finished after the plan was agreed: each course's latest, and every term result."""
    finished = _finished(ledger)
    latest: dict[str | int, int] = {}
    for row in finished[~finished_before(ledger, agreed)[finished]].tolist():
        code = ledger.records.program.courses[ledger.course[row]].code
        latest[row if ledger.records.is_term_result[row] else code] = row
    return list(latest.values())


def _present_code(program: Program, code: str) -> str:
    if code not in program.course_index:
        return code
    return program.courses[program.course_index[code]].same_as or code


def _finished(ledger: StudentLedger) -> Ints:
    return np.flatnonzero(ledger.meaning != int(Meaning.BLANK))


def _met(ledger: StudentLedger, row: int, planned: str) -> bool | None:
    [(meaning, points)] = ledger.policy.read((clean_mark(planned),))
    if meaning == Meaning.GRADED and ledger.graded[row]:
        return bool(ledger.merit[row] >= ledger.policy.merit(points))
    return True if ledger.passed[row] else None
