"""A plan as it was agreed, and how the grades since then compare with it."""

from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from core.arrays import Ints
from core.planning.pace import terms_finished, terms_since_entry
from core.planning.plan import Plan, SheetLine
from core.records.ledger import Ledger
from core.records.policy import Meaning, clean_mark
from core.records.program import Program
from core.records.suppose import Supposed, suppose
from core.records.units import from_units


@dataclass(frozen=True)
class Milestone:
    year: int
    credits: Decimal  # Earned by then.
    gpa: Decimal | None  # Cumulative, cut after six decimals, which changes no printed digit.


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


def milestone(ledger: Ledger, year: int) -> Milestone:
    gpa = ledger.gpa()
    cut = None if gpa is None else Decimal(int(gpa * 10**6)).scaleb(-6)
    return Milestone(year, from_units(ledger.earned_credits[0]), cut)


def milestones(ledger: Ledger, plan: Plan) -> tuple[Milestone, ...]:
    """Where the sheet puts the student at the end of each year."""
    years = sorted({line.year for line in plan.sheet}) or [ledger.records.program.years] * bool(
        plan.sheet_gpa
    )
    return tuple(milestone(suppose(ledger, plan.grades(year)), year) for year in years)


def agree(ledger: Ledger, plan: Plan, pinned: tuple[SheetLine, ...] = ()) -> AgreedPlan:
    """`pinned` are the grades that the student chose, around which the plan was made."""
    whole = replace(plan, sheet=tuple(sorted((*pinned, *plan.sheet), key=lambda line: line.year)))
    last = max((line.year for line in whole.sheet), default=ledger.records.program.years)
    courses = ledger.records.program.courses
    return AgreedPlan(
        plan.target,
        (*whole.sheet, *plan.retake_lines(last)),
        int(terms_finished(ledger, terms_since_entry(ledger))[0]),
        (milestone(ledger, 0), *milestones(ledger, whole)),
        dict(Counter(courses[course].code for course in ledger.course[_finished(ledger)])),
        tuple(Supposed(line.course, line.grade, line.credits) for line in pinned),
    )


def compare(ledger: Ledger, agreed: AgreedPlan) -> list[Comparison]:
    """Each planned course that has been finished since, with its latest mark. Electives meet their stand-in."""
    program, seen, latest = ledger.records.program, Counter[str](), dict[str, int]()
    before = Counter[str]()
    for code, count in agreed.attempts_finished.items():
        before[_present_code(program, code)] += count
    for row in _finished(ledger).tolist():
        code = program.courses[ledger.course[row]].code
        seen[code] += 1
        if seen[code] > before[code]:
            latest[code] = row
    planned = {_present_code(program, line.course): line for line in agreed.sheet}
    stand_ins = [line for line in agreed.sheet if line.course not in program.course_index]
    found = []
    for code, row in latest.items():
        course = program.courses[ledger.course[row]]
        line = planned.get(code)
        if line is None and stand_ins and not course.required:
            nearest = min(stand_ins, key=lambda stand_in: abs(stand_in.year - course.year))
            line = replace(nearest, course=code, title=course.title, credits=from_units(ledger.credits[row]))
        if line is not None:
            actual = program.mark_text(ledger.records.attempts.mark[row])
            missed = line.minimum is not None and _met(ledger, row, line.minimum) is False
            found.append(Comparison(line, actual, _met(ledger, row, line.grade), missed))
    return found


def open_pins(ledger: Ledger, agreed: AgreedPlan) -> list[Supposed]:
    """The agreed plan's pinned grades that no real grade has overtaken."""
    program, finished = ledger.records.program, {result.line.course for result in compare(ledger, agreed)}
    # Any new elective uses up some of a stand-in's credits, so a pin on one holds only until new grades come.
    known = program.course_index if finished else program.open_ended.course_index
    marks = program.open_ended.marks
    return [
        pin
        for pin in agreed.pins
        if pin.course in known
        and _present_code(program, pin.course) not in finished
        and clean_mark(pin.grade) in marks
    ]


def _present_code(program: Program, code: str) -> str:
    return (
        program.courses[program.course_index[code]].same_as if code in program.course_index else None
    ) or code


def _finished(ledger: Ledger) -> Ints:
    return np.flatnonzero(ledger.meaning != int(Meaning.BLANK))


def _met(ledger: Ledger, row: int, planned: str) -> bool | None:
    [(meaning, points)] = ledger.policy.read((clean_mark(planned),))
    if meaning == Meaning.GRADED and ledger.graded[row]:
        return ledger.policy.meets(Fraction(int(ledger.points[row])), Fraction(points))
    return True if ledger.passed[row] else None
