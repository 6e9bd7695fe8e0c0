"""A student's whole plan: this year's route on the roadmap, and the sheet that honours it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.forecast.model import Forecaster, Forecasts, StudentForecast
from core.planning.agreed import Milestone, milestones
from core.planning.pace import term_load
from core.planning.plan import Plan, SheetLine, make_plan
from core.planning.prospects import Prospects
from core.progress import Progress, unreported
from core.records.graduates import final_gpa
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Policy
from core.records.records import Status
from core.records.remaining import StudentRemaining, current_year, student_remaining
from core.records.suppose import Supposed, suppose
from core.records.units import UNIT
from core.roadmap.model import Roadmap
from core.roadmap.routes import Advice, Route, advise


@dataclass(frozen=True)
class Planned:
    ledger: StudentLedger  # With the pinned grades in it.
    asked: Decimal
    year: int
    plan: Plan
    route: Route | None = None
    advice: Advice | None = None  # That the route was chosen from.
    pinned: tuple[SheetLine, ...] = ()
    forecaster: Forecaster | None = None

    # Worked out when first asked for, since many pages show the answer alone.
    @cached_property
    def milestones(self) -> tuple[Milestone, ...]:
        return milestones(self.ledger, self.plan)

    @cached_property
    def forecast(self) -> StudentForecast | None:
        return self.forecaster.predict_student(self.ledger) if self.forecaster else None

    @cached_property
    def chance(self) -> float | None:
        """None where there is no forecast for this student."""
        return self.forecast.chance(self.plan.target) if self.forecast else None

    @cached_property
    def chance_after_year(self) -> float | None:
        """If the sheet's first year is met."""
        if self.forecaster is None or len(self.milestones) < 2:
            return None
        after = suppose(self.ledger, self.plan.grades(self.milestones[0].year))
        return self.forecaster.predict_student(after).chance(self.plan.target)

    @property
    def lines(self) -> list[SheetLine]:
        """The sheet with the pinned grades in their places, then the needed retakes as year 0."""
        place = self.ledger.records.program.open_ended.course_index
        lines = sorted((*self.pinned, *self.plan.sheet), key=lambda line: (line.year, place[line.course]))
        return [*lines, *self.plan.retake_lines(0)]

    @property
    def key_lines(self) -> list[SheetLine]:
        return [line for line in self.plan.sheet if line.minimum]


@dataclass(frozen=True)
class Planner:
    """What a program's history adds to the arithmetic. With none, the arithmetic still works."""

    prospects: Prospects = field(default_factory=Prospects)
    roadmaps: dict[int, Roadmap] = field(default_factory=dict)
    forecaster: Forecaster | None = None

    def plan(self, ledger: StudentLedger, target: Decimal, pins: Sequence[Supposed] = ()) -> Planned:
        """Pinned grades are taken as earned, and the rest is planned around them."""
        aim = aim_of(ledger.policy, target)
        year = current_year(ledger)
        before_pins = ledger
        ledger = suppose(before_pins, pins)
        pinned = tuple(_pinned_line(before_pins, pin, year) for pin in pins)
        work = student_remaining(ledger)
        route = None
        if ledger.status == Status.GRADUATED and (ledger.status_stated or not len(work.course)):
            return Planned(ledger, target, year, _final(ledger, aim))
        advice = advise(self.roadmaps[year], ledger, aim) if year in self.roadmaps else None
        for candidate in advice.routes if advice else ():
            if longer := _with_key_courses(work, candidate):
                work, route = longer, candidate
                break
        plan = make_plan(work, aim, self.prospects, year, route.minimums if route else {})
        return Planned(
            ledger,
            target,
            year,
            plan,
            route if plan.sheet and plan.verdict != "secured" else None,
            advice,
            pinned,
            self.forecaster,
        )

    def plan_each(
        self, ledger: Ledger, target: Decimal, progress: Progress = unreported
    ) -> Iterator[tuple[Planned, float | None]]:
        """For every student of the ledger, one at a time. Their chances come with them, forecast all at once."""
        records = ledger.records
        aim = aim_of(ledger.policy, target)
        chances = _chances(self.forecaster.predict(ledger), aim) if self.forecaster else [None] * len(records)
        for student, chance in enumerate(chances):
            if student % 1000 == 250:
                progress(student / len(records), f"Planning for {len(records):,} students")
            yield self.plan(ledger.student(student), target), chance

    def next_term(self, ledger: StudentLedger, target: Decimal) -> Plan:
        """The same arithmetic for a cumulative GPA at the end of next term.

        Next term is the courses in progress, else a term's load from the start of what remains.
        """
        work = student_remaining(ledger)
        chosen = np.isin(work.course, ledger.course[ledger.in_progress])
        if chosen.any():
            work = work.take(chosen)
        else:
            room = math.ceil(term_load(work.program)) * UNIT - (work.credits.cumsum() - work.credits)
            splittable = work.course >= work.program.first_stand_in
            credits = np.where(splittable, np.minimum(work.credits, room), work.credits)
            work = replace(work, credits=credits).take(room > 0)
        return make_plan(work, target, self.prospects, current_year(ledger), {})


def aim_of(policy: Policy, target: Decimal) -> Decimal:
    """The target, or the GPA needed to graduate where that is harder."""
    policy.check_target(target)
    least = policy.graduation_gpa
    return target if least is None or policy.meets(target, least) else least


def suggested_target(ledger: StudentLedger) -> Decimal:
    """The next round GPA above the student's own, or the second degree class before any grade."""
    policy = ledger.policy
    gpa = ledger.gpa()
    lowest, highest = policy.span
    if gpa is None:
        return list(policy.degree_classes.values())[:2][-1]
    # A tenth of a point on a scale of four or ten, a whole point on a scale of a hundred.
    step = Decimal(10) ** math.floor(math.log10((highest - lowest) / 20))
    merit = (math.floor(policy.merit(gpa) / Fraction(step)) + 1) * step
    merit = max(merit, policy.merit(policy.passing))
    return min(max(policy.from_merit(merit), lowest), highest)


def _chances(forecasts: Forecasts, target: Decimal) -> list[float | None]:
    return [None if math.isnan(chance) else chance for chance in forecasts.chance(float(target)).tolist()]


def _final(ledger: StudentLedger, target: Decimal) -> Plan:
    gpa = final_gpa(ledger)
    reached = gpa is not None and ledger.policy.meets(gpa, target)
    return Plan(target, "secured" if reached else "out_of_reach", Decimal(0), None, gpa)


def _with_key_courses(work: StudentRemaining, route: Route) -> StudentRemaining | None:
    """Spend elective credits on the route's optional key courses. None where there are too few to spend."""
    program, course, credits = work.program, work.course, work.credits.copy()
    for code in (code for code in route.open if code in route.minimums):
        key = program.present_course[program.course_index[code]] if code in program.course_index else None
        if key is None or key in course:
            continue
        fits = np.flatnonzero((course >= program.first_stand_in) & (credits >= program.course_credits[key]))
        if not len(fits):
            return None
        credits[fits[0]] -= program.course_credits[key]
        course, credits = np.append(key, course), np.append(program.course_credits[key], credits)
    if course is work.course:
        return work
    kept = np.flatnonzero((course < program.first_stand_in) | (credits > 0))
    order = kept[np.lexsort((course[kept], program.course_years[course[kept]]))]
    return StudentRemaining.of(work.ledger, course[order], credits[order])


def _pinned_line(ledger: StudentLedger, pin: Supposed, year: int) -> SheetLine:
    program = ledger.records.program.open_ended
    position = program.course_index[pin.course]
    course, again = program.courses[position], position in ledger.course[ledger.graded]
    credits = course.credits if pin.credits is None else pin.credits
    return SheetLine(course.code, course.title, max(course.year, year), credits, pin.grade, again=again)
