"""A plan as it was agreed, and how the grades since then compare with it."""

from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from core.arrays import Ints
from core.planning.pace import student_terms_finished
from core.planning.plan import Plan, SheetLine
from core.records.ledger import StudentLedger
from core.records.policy import Meaning, clean_mark
from core.records.program import Program
from core.records.suppose import Supposed, suppose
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


def milestones(ledger: StudentLedger, plan: Plan) -> tuple[Milestone, ...]:
    """Where the sheet puts the student at the end of each year."""
    years = sorted({line.year for line in plan.sheet})
    if not years and plan.sheet_gpa:
        # Nothing is left but retakes, if that.
        years = [ledger.records.program.years]
    return tuple(milestone(suppose(ledger, plan.grades(year)), year) for year in years)


def agree(ledger: StudentLedger, plan: Plan, pinned: tuple[SheetLine, ...] = ()) -> AgreedPlan:
    """`pinned` are the grades that the student chose, around which the plan was made."""
    program = ledger.records.program
    sheet = tuple(sorted((*pinned, *plan.sheet), key=lambda line: line.year))
    last_year = max((line.year for line in sheet), default=program.years)
    finished = Counter(program.courses[course].code for course in ledger.course[_finished(ledger)])
    return AgreedPlan(
        target=plan.target,
        sheet=(*sheet, *plan.retake_lines(last_year)),
        terms_finished=student_terms_finished(ledger),
        milestones=(milestone(ledger, 0), *milestones(ledger, replace(plan, sheet=sheet))),
        attempts_finished=dict(finished),
        pins=tuple(Supposed(line.course, line.grade, line.credits) for line in pinned),
    )


def compare(ledger: StudentLedger, agreed: AgreedPlan) -> list[Comparison]:
    """Each planned course that has been finished since, with its latest mark. Electives meet their stand-in."""
    program = ledger.records.program
    planned = {_present_code(program, line.course): line for line in agreed.sheet}
    stand_ins = [line for line in agreed.sheet if line.course not in program.course_index]
    comparisons = []
    for code, row in _finished_since(ledger, agreed).items():
        course = program.courses[ledger.course[row]]
        if code in planned:
            line = planned[code]
        elif stand_ins and not course.required:
            nearest = min(stand_ins, key=lambda stand_in: abs(stand_in.year - course.year))
            line = replace(nearest, course=code, title=course.title, credits=from_units(ledger.credits[row]))
        else:
            continue
        comparison = Comparison(
            line,
            actual=program.mark_text(ledger.records.attempts.mark[row]),
            met=_met(ledger, row, line.grade),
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
        and clean_mark(pin.grade) in program.open_ended.marks
    ]


def _finished_since(ledger: StudentLedger, agreed: AgreedPlan) -> dict[str, int]:
    """By course: the row of its latest finished attempt, where that came after the plan was agreed."""
    program = ledger.records.program
    before = Counter[str]()
    for code, count in agreed.attempts_finished.items():
        before[_present_code(program, code)] += count
    seen = Counter[str]()
    latest = {}
    for row in _finished(ledger).tolist():
        code = program.courses[ledger.course[row]].code
        seen[code] += 1
        if seen[code] > before[code]:
            latest[code] = row
    return latest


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
