"""A target's verdict, and a sheet of real grades that provably reaches it with the same effort everywhere."""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

import numpy as np

from core.arrays import Ints
from core.planning import retakes
from core.planning.effort import same_effort
from core.planning.equation import FEWEST_DECIMALS, Equation, equation
from core.planning.prospects import Prospects
from core.planning.retakes import Retake
from core.planning.sheet import SheetLine
from core.records.program import Grade
from core.records.remaining import StudentRemaining
from core.records.requirements import by_averages
from core.records.retakes import retakable, with_retakes
from core.records.suppose import Supposed
from core.records.units import from_units, to_units

Verdict = Literal["secured", "reachable", "needs_retakes", "out_of_reach"]
MOST_SUGGESTED_RETAKES = 5
CLEAR_STEPS = 5  # A retake is worth a term's work only for a fifth of the scale, which is nearly a letter.


@dataclass(frozen=True)
class Plan:
    target: Decimal  # The one asked for, or the GPA needed to graduate where that is harder.
    verdict: Verdict
    remaining_credits: Decimal  # Those that will count in the GPA.
    required_average: Decimal | None
    best_gpa: Fraction | None  # With the best mark in all that remains, and no further retake.
    sheet_gpa: Fraction | None = None  # With the sheet and the needed retakes.
    sheet: tuple[SheetLine, ...] = ()  # In the order of the work.
    retakes: tuple[Retake, ...] = ()
    best_with_retakes: Fraction | None = None
    retake_lines: tuple[SheetLine, ...] = ()  # Those of the needed retakes.

    @property
    def lines(self) -> tuple[SheetLine, ...]:
        return (*self.sheet, *self.retake_lines)

    def grades(self) -> list[Supposed]:
        """The sheet and the needed retakes, as grades to suppose."""
        return [line.supposed for line in self.lines]


def make_plan(
    work: StudentRemaining,
    target: Decimal,
    prospects: Prospects,
    year: int,
    minimums: Mapping[str, Grade],
    closed: Collection[int] = (),
) -> Plan:
    """For a student now in this year of study. The sheet keeps `minimums`, and retakes nothing that is `closed`."""
    return _Maker(target, prospects, year, minimums, closed).plan(work)


@dataclass(frozen=True)
class _Maker:
    target: Decimal
    prospects: Prospects
    year: int
    minimums: Mapping[str, Grade]
    closed: Collection[int]

    def plan(self, work: StudentRemaining) -> Plan:
        policy = work.program.policy
        policy.check_target(self.target)
        sums = equation(work)
        if sums is None:
            return Plan(self.target, "out_of_reach", Decimal(0), required_average=None, best_gpa=None)
        best_gpa = _best_gpa(work, sums)
        plan = Plan(
            self.target,
            "reachable",
            remaining_credits=from_units(work.graded_credits.sum()),
            required_average=sums.required_average(self.target),
            best_gpa=best_gpa,
        )
        passes = work.program.ladder_merits[_floors(work, {})]
        if policy.meets(sums.gpa(passes.tolist()), self.target):
            return replace(self, minimums={})._with_sheet(replace(plan, verdict="secured"), work, sums)
        if not policy.meets(best_gpa, self.target):
            return self._through_retakes(plan, work)
        plan = self._with_sheet(plan, work, sums)
        return replace(plan, retakes=self._helpful_retakes(work, float(plan.required_average or 0)))

    def _with_sheet(self, plan: Plan, work: StudentRemaining, sums: Equation) -> Plan:
        program = work.program
        ladder = program.ladder
        expected = self.prospects.expected(work.ledger, work.course)
        rungs = same_effort(
            expected.efforts,
            floors=_floors(work, self.minimums),
            weights=sums.weights,
            merits=program.ladder_merits,
            need=math.ceil(sums.shortfall(self.target)),
        )
        usual = expected.usual_rungs.tolist()
        taken = set(work.ledger.course[work.ledger.graded].tolist())
        sheet = []
        for index, (position, rung) in enumerate(zip(work.course.tolist(), rungs, strict=True)):
            course = program.courses[position]
            minimum = self.minimums.get(course.code)
            line = SheetLine(
                course.code,
                course.title,
                year=max(course.year, self.year),
                credits=from_units(work.credits[index]),
                grade=ladder[rung].text,
                step_up=ladder[rung + 1].text if rung + 1 < len(ladder) else None,
                minimum=minimum.text if minimum else None,
                again=position in taken and not course.repeatable,
                usual=ladder[usual[index]].text if expected.known[index] else None,
                elective=position >= program.first_stand_in,
                choice=course.choice,
            )
            if course.pass_fail and program.policy.credit_only:
                line = replace(line, grade=program.policy.credit_only[0], step_up=None, usual=None)
            sheet.append(line)
        plan = replace(plan, sheet=tuple(sheet), sheet_gpa=sums.gpa(program.ladder_merits[rungs].tolist()))
        if by_averages(work.ledger).item() and all(line.elective for line in sheet):
            return _as_averages(plan, work, sums, expected.mean.tolist())
        return plan

    def _retakable(self, work: StudentRemaining) -> Ints:
        rows = retakable(work)
        return rows[~np.isin(work.ledger.course[rows], list(self.closed))]

    def _through_retakes(self, plan: Plan, work: StudentRemaining) -> Plan:
        """Add retakes, the most gain per credit first, until the target is in reach; then drop any not needed."""
        policy = work.program.policy
        ladder = work.program.ladder
        best = ladder[-1]
        rows = self._retakable(work)
        at_best = np.zeros(0)
        if len(rows):
            at_best = retakes.gains(work, rows, np.full(len(rows), len(ladder) - 1), best.points)
            ranking = retakes.ranked(work, rows, at_best)
            rows = rows[ranking]
            at_best = at_best[ranking]

        def best_with(chosen: Ints) -> Fraction:
            sums = equation(with_retakes(work, chosen))
            assert sums is not None
            return _best_gpa(work, sums)

        def is_enough(chosen: Ints) -> bool:
            return policy.meets(best_with(chosen), self.target)

        if not is_enough(rows):
            orders = retakes.orders_under_a_cap(work.ledger, rows, at_best)
            rows = max(orders, key=lambda order: policy.merit(best_with(order)))
        plan = replace(plan, best_with_retakes=best_with(rows))
        if not is_enough(rows):
            return replace(plan, verdict="out_of_reach")
        rows = rows[: bisect_left(range(len(rows)), True, key=lambda count: is_enough(rows[:count]))]
        # A large last retake can make a small earlier one needless.
        for row in rows[work.ledger.credits[rows] < work.ledger.credits[rows[-1]]][::-1]:
            if is_enough(rows[rows != row]):
                rows = rows[rows != row]
        longer = with_retakes(work, rows)
        sums = equation(longer)
        assert sums is not None
        plan = self._with_sheet(replace(plan, verdict="needs_retakes"), longer, sums)
        again = plan.sheet[len(work.course) :]
        rung_of = {grade.text: rung for rung, grade in enumerate(ladder)}
        gained = retakes.gains(work, rows, np.array([rung_of[line.grade] for line in again]), best.points)
        needed = tuple(
            _retake(work, row, line.grade, gain, needed=True)
            for row, line, gain in zip(rows, again, gained, strict=True)
        )
        return replace(plan, sheet=plan.sheet[: len(work.course)], retakes=needed, retake_lines=again)

    def _helpful_retakes(self, work: StudentRemaining, required: float) -> tuple[Retake, ...]:
        """Where the target asks more than this student usually earns: the retakes that their usual grade would pay."""
        ledger = work.ledger
        program = work.program
        ahead = self.prospects.expected(ledger, work.course).mean
        if program.policy.merit(required) <= np.average(ahead, weights=work.graded_credits):
            return ()
        rows = self._retakable(work)
        merits = program.ladder_merits
        usual = self.prospects.expected(ledger, ledger.course[rows]).usual_rungs
        clear_step = merits[usual] - ledger.merit[rows] >= (merits[-1] - merits[0]) / CLEAR_STEPS
        completes = merits[usual] >= program.floor_merits[ledger.course[rows]]
        rows = rows[clear_step & completes]
        usual = usual[clear_step & completes]
        if not len(rows):
            return ()
        gained = retakes.gains(work, rows, usual, required)
        best = retakes.ranked(work, rows, gained)[:MOST_SUGGESTED_RETAKES]
        return tuple(
            _retake(work, rows[i], program.ladder[usual[i]].text, gained[i], needed=False) for i in best
        )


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


def _as_averages(plan: Plan, work: StudentRemaining, sums: Equation, usual_merits: list[float]) -> Plan:
    """A term's GPA is any number, not a rung, so the same effort is the required average in every term."""
    policy = work.program.policy
    decimals = max(FEWEST_DECIMALS, policy.decimals)
    average = policy.passing
    if plan.required_average is not None:
        average = max(plan.required_average, average, key=policy.merit)
    lowest, highest = map(float, policy.span)
    sheet = []
    for line, merit in zip(plan.sheet, usual_merits, strict=True):
        usual = f"{np.clip(policy.from_merit(merit), lowest, highest):.1f}" if line.usual else None
        sheet.append(replace(line, grade=f"{average:.{decimals}f}", step_up=None, usual=usual, average=True))
    return replace(
        plan, sheet=tuple(sheet), sheet_gpa=sums.gpa([policy.merit(to_units(average))] * len(sheet))
    )


def _retake(work: StudentRemaining, row: int, grade: str, gain: float, *, needed: bool) -> Retake:
    ledger = work.ledger
    course = work.program.courses[ledger.course[row]]
    return Retake(
        course.code,
        course.title,
        credits=from_units(ledger.credits[row]),
        earned=work.program.mark_text(ledger.records.attempts.mark[row]),
        grade=grade,
        gain=float(gain),
        needed=needed,
    )
