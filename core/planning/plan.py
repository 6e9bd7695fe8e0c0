"""A target's verdict, and the likeliest sheet of real grades that provably reaches it."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import numpy as np

from core.arrays import Ints
from core.planning import retakes
from core.planning.equation import Equation, equation
from core.planning.knapsack import cheapest
from core.planning.prospects import Prospects
from core.planning.retakes import Retake
from core.records.program import Grade
from core.records.remaining import StudentRemaining
from core.records.retakes import retakable, with_retakes
from core.records.suppose import Supposed
from core.records.units import UNIT, from_units

Verdict = Literal["secured", "reachable", "needs_retakes", "out_of_reach"]
MOST_SUGGESTED_RETAKES = 5
CLEAR_STEPS = (
    5  # A retake is worth a term's work only for a clear step: this part of the scale, nearly a letter.
)


@dataclass(frozen=True)
class SheetLine:
    course: str
    title: str
    year: int  # The year of study in which to take it.
    credits: Decimal
    grade: str
    step_up: str | None = None  # The next better grade.
    minimum: str | None = None  # The route's minimum, where this is a key course.
    again: bool = False  # It has been taken before.

    @property
    def label(self) -> str:
        return f"{self.course} {self.title}".strip()


@dataclass(frozen=True)
class Plan:
    target: Decimal  # The one asked for, or the GPA needed to graduate where that is harder.
    verdict: Verdict
    remaining_credits: Decimal  # Those that will count in the GPA.
    required_average: Decimal | None
    best_gpa: Fraction | None  # With the best mark in all that remains, and no further retake.
    sheet_gpa: Fraction | None = None  # With the sheet and the needed retakes.
    sheet: tuple[SheetLine, ...] = ()
    retakes: tuple[Retake, ...] = ()
    best_with_retakes: Fraction | None = None

    def retake_lines(self, year: int) -> list[SheetLine]:
        """The retakes that the target needs, set down for this year."""
        needed = (retake for retake in self.retakes if retake.needed)
        return [SheetLine(r.course, r.title, year, r.credits, r.grade, again=True) for r in needed]

    def grades(self, through_year: int | None = None) -> list[Supposed]:
        """The sheet up to a year, as grades to suppose. Needed retakes come with the whole sheet."""
        lines = [line for line in self.sheet if through_year is None or line.year <= through_year]
        lines += self.retake_lines(0) if len(lines) == len(self.sheet) else []
        return [Supposed(line.course, line.grade, line.credits) for line in lines]


def make_plan(
    work: StudentRemaining,
    target: Decimal,
    prospects: Prospects,
    year: int,
    minimums: Mapping[str, Grade],
) -> Plan:
    """For a student now in this year of study. `minimums` are those of a route that is still open to them."""
    policy = work.program.policy
    merits = work.program.ladder_merits
    policy.check_target(target)
    sums = equation(work)
    if sums is None:
        return Plan(target, "out_of_reach", Decimal(0), None, None)
    best_gpa = _best_gpa(work, sums)
    credits = from_units(work.graded_credits.sum())
    plan = Plan(target, "reachable", credits, sums.required_average(target), best_gpa)
    if policy.meets(sums.gpa(merits[_floors(work, {})].tolist()), target):
        return _with_sheet(replace(plan, verdict="secured"), work, sums, prospects, year, {})
    if not policy.meets(best_gpa, target):
        return _through_retakes(plan, work, prospects, year, minimums)
    plan = _with_sheet(plan, work, sums, prospects, year, minimums)
    return replace(plan, retakes=_helpful_retakes(work, prospects, float(plan.required_average or 0)))


def _best_gpa(work: StudentRemaining, sums: Equation) -> Fraction:
    top = int(work.program.ladder_merits[-1])
    return sums.gpa([top] * len(sums.weights))


def _floors(work: StudentRemaining, minimums: Mapping[str, Grade]) -> Ints:
    """The lowest rung allowed in each course: a pass, its `min_grade` and the route's minimum."""
    program = work.program
    ledger = work.ledger
    floors = program.floor_merits.copy()
    if program.policy.repeats == "best":
        # A grade below the old one would not count, so the old one is the least that a retake can bring.
        old = ledger.stands & ~program.course_repeatable[ledger.course]
        np.maximum.at(floors, ledger.course[old], ledger.merit[old])
    for code, grade in minimums.items():
        if (course := program.course_index.get(code)) is not None:
            floors[course] = max(floors[course], program.policy.merit(grade.units))
    return program.rungs_for(floors[work.course])


def _with_sheet(
    plan: Plan,
    work: StudentRemaining,
    sums: Equation,
    prospects: Prospects,
    year: int,
    minimums: Mapping[str, Grade],
) -> Plan:
    program = work.program
    ladder = program.ladder
    costs = prospects.costs(work.ledger, work.course)
    costs[np.arange(len(ladder)) < _floors(work, minimums)[:, None]] = np.inf
    need = math.ceil(sums.shortfall(plan.target))
    rungs = cheapest(costs, sums.weights, program.ladder_merits.tolist(), need)
    assert rungs is not None, "the verdict has shown that the best grades are enough"
    taken = set(work.ledger.course[work.ledger.graded].tolist())
    sheet = []
    for position, credits, rung in zip(work.course.tolist(), work.credits.tolist(), rungs, strict=True):
        course = program.courses[position]
        line = SheetLine(
            course.code,
            course.title,
            max(course.year, year),
            from_units(credits),
            ladder[rung].text,
            ladder[rung + 1].text if rung + 1 < len(ladder) else None,
            minimums[course.code].text if course.code in minimums else None,
            position in taken and not course.repeatable,
        )
        if course.pass_fail and program.policy.credit_only:
            line = replace(line, grade=program.policy.credit_only[0], step_up=None)
        sheet.append(line)
    return replace(plan, sheet=tuple(sheet), sheet_gpa=sums.gpa(program.ladder_merits[rungs].tolist()))


def _through_retakes(
    plan: Plan, work: StudentRemaining, prospects: Prospects, year: int, minimums: Mapping[str, Grade]
) -> Plan:
    """Add retakes, the most gain per credit first, until the target is in reach; then drop any not needed."""
    policy = work.program.policy
    ladder = work.program.ladder
    best = ladder[-1]
    rows = retakable(work)
    if len(rows):
        at_best = retakes.gains(work, rows, np.full(len(rows), len(ladder) - 1), best.points)
        rows = rows[retakes.ranked(work, rows, at_best)]

    def best_with(chosen: Ints) -> Fraction:
        sums = equation(with_retakes(work, chosen))
        assert sums is not None
        return _best_gpa(work, sums)

    if not policy.meets(utmost := best_with(rows), plan.target):
        return replace(plan, verdict="out_of_reach", best_with_retakes=utmost)
    enough = bisect_left(
        range(len(rows)), True, key=lambda count: policy.meets(best_with(rows[:count]), plan.target)
    )
    rows = rows[:enough]
    # A large last retake can make a small earlier one needless.
    for row in rows[work.ledger.credits[rows] < work.ledger.credits[rows[-1]]][::-1]:
        if policy.meets(best_with(rows[rows != row]), plan.target):
            rows = rows[rows != row]
    longer = with_retakes(work, rows)
    sums = equation(longer)
    assert sums is not None
    plan = _with_sheet(replace(plan, verdict="needs_retakes"), longer, sums, prospects, year, minimums)
    rung_of = {grade.text: rung for rung, grade in enumerate(ladder)}
    rungs = [rung_of[line.grade] for line in plan.sheet[len(work.course) :]]
    grades = [ladder[rung] for rung in rungs]
    gained = retakes.gains(work, rows, np.array(rungs), best.points)
    needed = tuple(_retake(work, *each, needed=True) for each in zip(rows, grades, gained, strict=True))
    return replace(plan, sheet=plan.sheet[: len(work.course)], retakes=needed, best_with_retakes=utmost)


def _helpful_retakes(work: StudentRemaining, prospects: Prospects, required: float) -> tuple[Retake, ...]:
    """Where the target asks more than this student usually earns: the retakes that their usual grade would pay."""
    ledger = work.ledger
    program = work.program
    rows = retakable(work)
    expected, _ = prospects.expected(ledger, np.append(work.course, ledger.course[rows]))
    ahead, again = np.split(expected, [len(work.course)])
    if program.policy.merit(required) <= np.average(ahead, weights=work.graded_credits):
        return ()
    merits = program.ladder_merits
    usual = np.abs(merits / UNIT - again[:, None]).argmin(axis=1)
    clear_step = merits[usual] - ledger.merit[rows] >= (merits[-1] - merits[0]) / CLEAR_STEPS
    completes = merits[usual] >= program.floor_merits[ledger.course[rows]]
    rows = rows[clear_step & completes]
    usual = usual[clear_step & completes]
    if not len(rows):
        return ()
    gained = retakes.gains(work, rows, usual, required)
    best = retakes.ranked(work, rows, gained)[:MOST_SUGGESTED_RETAKES]
    return tuple(_retake(work, rows[i], program.ladder[usual[i]], gained[i], needed=False) for i in best)


def _retake(work: StudentRemaining, row: int, grade: Grade, gain: float, *, needed: bool) -> Retake:
    ledger = work.ledger
    course = work.program.courses[ledger.course[row]]
    earned = work.program.mark_text(ledger.records.attempts.mark[row])
    return Retake(
        course.code, course.title, from_units(ledger.credits[row]), earned, grade.text, float(gain), needed
    )
