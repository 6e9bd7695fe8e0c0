"""A student's whole plan: the courses that remain, the terms to take them in, and the grades to earn."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import groupby

import numpy as np

from core.arrays import Ints
from core.errors import GradepathError
from core.forecast.model import Forecaster, Forecasts, StudentForecast
from core.planning.agreed import AgreedPlan, Milestone, agree, compare, gpa_after, milestones
from core.planning.choices import Choices, agreed_choices
from core.planning.courses import Waiver, closed_courses, learned_pathway, required_of
from core.planning.customs import Customs
from core.planning.key_courses import Keys, choose_keys
from core.planning.layout import Layout
from core.planning.plan import Plan, Verdict, make_plan
from core.planning.prospects import Prospects
from core.planning.schedule import Pacing, Scheduler, Slot
from core.planning.sheet import SheetLine
from core.progress import Progress, unreported
from core.records.catalogue import items
from core.records.graduates import final_gpa
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Policy
from core.records.records import Status
from core.records.remaining import StudentRemaining, current_year, current_years, student_remaining
from core.records.requirements import by_averages
from core.records.suppose import Supposed, suppose
from core.records.units import from_units, to_units
from core.roadmap.model import Roadmap
from core.roadmap.position import Position, positions
from core.roadmap.routes import Advice, Route, advise_from

_REPORT_EVERY = 1000  # Students.


@dataclass(frozen=True)
class SheetTerm:
    """One term of a sheet, or one year where the records have no terms."""

    label: str
    lines: tuple[SheetLine, ...]
    gpa: Decimal | None  # Cumulative, by its end.

    @property
    def credits(self) -> Decimal:
        return sum((line.credits for line in self.lines), Decimal(0))


@dataclass(frozen=True)
class Planned:
    planner: "Planner"
    scheduler: Scheduler
    ledger: StudentLedger  # With the pinned grades in it.
    choices: Choices
    year: int
    plan: Plan
    route: Route | None = None
    advice: Advice | None = None  # That the route was chosen from.
    pinned: tuple[SheetLine, ...] = ()
    is_agreed: bool = False  # The sheet is the one that was saved. Any other is a draft.

    @property
    def record(self) -> StudentLedger:
        """With only the grades that have been earned."""
        return self.scheduler.ledger

    # Worked out when first asked for, since many pages show the answer alone.
    @cached_property
    def lines(self) -> list[SheetLine]:
        """The sheet, with the pinned grades and the needed retakes in their places."""
        place = self.ledger.records.program.open_ended.course_index
        return sorted(
            (*self.pinned, *self.plan.lines),
            key=lambda line: (
                line.year,
                line.number or 0,
                not line.again,
                0 if line.again else place.get(line.course, len(place)),
            ),
        )

    @cached_property
    def terms(self) -> list[SheetTerm]:
        terms = []
        so_far: list[SheetLine] = []
        for label, group in groupby(self.lines, key=lambda line: line.period):
            lines = tuple(group)
            so_far += lines
            terms.append(SheetTerm(label, lines, gpa=gpa_after(self.record, so_far)))
        return terms

    @cached_property
    def milestones(self) -> tuple[Milestone, ...]:
        return milestones(self.record, self.lines) if self.plan.sheet_gpa is not None else ()

    @property
    def last_period(self) -> str | None:
        """The term or year in which the sheet ends."""
        return self.lines[-1].period if self.lines and self.plan.sheet_gpa is not None else None

    @property
    def graduation_term(self) -> str | None:
        """None with no terms, with no sheet, and where the degree's length is unknown."""
        known = self.ledger.records.program.known_credits is not None
        return self.lines[-1].term if known and self.last_period else None

    @cached_property
    def forecast(self) -> StudentForecast | None:
        forecaster = self.planner.forecaster
        return forecaster.predict_student(self.ledger) if forecaster else None

    @cached_property
    def chance(self) -> float | None:
        """None where there is no forecast for this student."""
        return self.forecast.chance(self.plan.target) if self.forecast else None

    @cached_property
    def chance_after_year(self) -> float | None:
        """If the sheet's first year is met."""
        forecaster = self.planner.forecaster
        if forecaster is None or len(self.milestones) < 2:
            return None
        first_year = [line.supposed for line in self.plan.lines if line.year == self.milestones[0].year]
        return forecaster.predict_student(suppose(self.ledger, first_year)).chance(self.plan.target)

    @cached_property
    def way_back(self) -> Plan | None:
        """For a student who is short of the probation line: what reaches it by the end of next term."""
        line = self.planner.probation
        gpa = self.record.gpa()
        if line is None or gpa is None or self.record.policy.meets(gpa, line):
            return None
        if self.record.status != Status.ENROLLED:
            return None
        return self.planner.next_term(self.record, line, self.scheduler.pacing)

    @property
    def waivers(self) -> tuple[Waiver, ...]:
        return self.scheduler.waivers

    @property
    def courses_learned(self) -> bool:
        """The courses are those that other students took, and nobody has stated them."""
        return learned_pathway(self.record, self.planner.customs) is not None

    @property
    def retired_failures(self) -> list[str]:
        """The codes of courses that were never passed, and are no longer given."""
        record = self.record
        unpassed = set(record.course[record.graded].tolist()) - set(record.course[record.passed].tolist())
        codes = {record.records.program.courses[course].code for course in unpassed}
        return sorted(codes & self.closed_codes - {waiver.course for waiver in self.waivers})

    @property
    def failures_left_out(self) -> list[str]:
        """The codes of failed courses that weigh on the GPA, and that the sheet does not take again."""
        ledger = self.ledger
        failed = ledger.course[ledger.stands & ledger.counted & ~ledger.passed & (ledger.credits > 0)]
        codes = {ledger.records.program.courses[course].code for course in failed.tolist()}
        return sorted(codes - {line.course for line in self.lines})

    @property
    def closed_codes(self) -> set[str]:
        """Of the courses that are retired or waived."""
        courses = self.record.records.program.courses
        return {courses[c].code for c in closed_courses(self.record, self.planner.customs, self.waivers)}

    def terms_open_to(self, line: SheetLine) -> dict[int, str]:
        """By number: the other terms that this line's course can be moved to, up to a year past the plan's end."""
        if line.elective or line.in_progress or line.number is None or line in self.plan.retake_lines:
            return {}
        last = self.lines[-1].number or line.number
        terms = self.scheduler.terms_open_to(line, through=last + self.scheduler.calendar.per_year)
        program = self.scheduler.program
        before = items(program.courses[program.course_index[line.course]].prerequisites)
        ready = max((other.number or 0 for other in self.lines if other.course in before), default=0)
        return {number: name for number, name in terms.items() if number > ready}

    @property
    def key_lines(self) -> list[SheetLine]:
        return [line for line in self.plan.sheet if line.minimum]

    def to_agree(self) -> AgreedPlan:
        return agree(self.record, self.plan, self.pinned, self.choices.pacing)

    def asks_as(self, agreed: AgreedPlan) -> bool:
        """Whether the target, the pins and the pace are those of this plan."""
        pins = frozenset(line.supposed for line in self.pinned)
        own = Choices(self.plan.target, pins, self.choices.pacing)
        return agreed_choices(self.record, agreed) in (own, self.choices)

    def or_agreed(self, agreed: AgreedPlan) -> "Planned":
        """The saved sheet in place of this one, if the same was asked for and nothing has happened to outdate it.

        Each training shifts a new sheet's grades a little, and what two people agreed must not shift with it.
        """
        program = self.record.records.program
        # A sheet that was agreed by year does not mark its electives or its pins.
        lines = [replace(line, elective=line.course not in program.course_index) for line in agreed.sheet]
        lines = [replace(line, pinned=line.supposed in agreed.pins) for line in lines]
        if not self.asks_as(agreed) or compare(self.record, agreed):
            return self
        if not _same_work(self.lines, lines):
            return self
        try:
            gpa = suppose(self.record, [line.supposed for line in agreed.sheet]).gpa()
        except GradepathError:
            return self  # The scale or the degree's years have changed under it.
        if gpa is None or not self.ledger.policy.meets(gpa, agreed.target):
            return self
        needed = {line.course for line in self.plan.retake_lines}
        plan = replace(
            self.plan,
            sheet=tuple(line for line in lines if not line.pinned and line.course not in needed),
            retake_lines=tuple(line for line in lines if not line.pinned and line.course in needed),
            sheet_gpa=gpa,
        )
        return replace(self, plan=plan, pinned=tuple(line for line in lines if line.pinned), is_agreed=True)


@dataclass(frozen=True)
class Planner:
    """What a program's history adds to the arithmetic. With none, the arithmetic still works."""

    prospects: Prospects = field(default_factory=Prospects)
    roadmaps: dict[int, Roadmap] = field(default_factory=dict)
    forecaster: Forecaster | None = None
    customs: Customs = field(default_factory=Customs)
    waivers: dict[str, tuple[Waiver, ...]] = field(default_factory=dict)  # By student ID.
    probation: Decimal | None = None

    def plan(
        self,
        record: StudentLedger,
        target: Decimal,
        pins: Iterable[Supposed] = (),
        pacing: Pacing | None = None,
    ) -> Planned:
        """The rest is planned around the pinned grades."""
        choices = Choices(target, frozenset(pins), pacing or Pacing())
        year = current_year(record)
        ledger = suppose(record, choices.pins_in_order)
        [position] = self._positions(ledger, np.array([year]))
        return self._plan(record, ledger, choices, year, position)

    def _positions(self, ledger: Ledger, years: Ints) -> list[Position | None]:
        """Per student: where they stand on the roadmap of their year and track. None where the year has none."""
        tracks = ledger.records.students.track
        found: dict[int, Position] = {}
        for year, track in set(zip(years.tolist(), tracks.tolist(), strict=True)):
            if year in self.roadmaps:
                students = np.flatnonzero((years == year) & (tracks == track))
                group = Ledger(ledger.records.take(students))
                own = positions(self.roadmaps[year].for_track(track), group)
                found.update(zip(students.tolist(), own, strict=True))
        return [found.get(student) for student in range(len(years))]

    def _plan(
        self,
        record: StudentLedger,
        ledger: StudentLedger,
        choices: Choices,
        year: int,
        position: Position | None,
    ) -> Planned:
        """`ledger` is the record with the pinned grades in it."""
        aim = aim_of(record.policy, choices.target)
        pins = choices.pins_in_order
        waivers = self.waivers.get(record.student_id, ())
        scheduler = Scheduler(record, self.customs, choices.pacing, waivers)
        if record.status in (Status.GRADUATED, Status.MOVED):
            return Planned(self, scheduler, ledger, choices, year, _final(ledger, aim))

        closed = closed_courses(record, self.customs, waivers)
        work = student_remaining(ledger, required_of(record, self.customs, waivers), year)
        advice = None
        if position:
            roadmap = self.roadmaps[year].for_track(record.records.students.track[0])
            advice = advise_from(roadmap, position, aim)
        keys = choose_keys(work, advice, self.prospects, self.customs.track_of(record), closed)
        layout, pin_slots, slots = scheduler.lay_out(keys.work, pins)
        next_year = layout.first + layout.per_year
        courses = scheduler.program.courses
        if any(slot.term >= next_year and courses[slot.course].code in keys.minimums for slot in slots):
            # The route is this year's, and the year has no room for all of it.
            keys = Keys(work, route=None, minimums={})
            layout, pin_slots, slots = scheduler.lay_out(work, pins)
        plan = make_plan(_work_of(ledger, slots), aim, self.prospects, year, keys.minimums, closed)
        return Planned(
            self,
            scheduler,
            ledger,
            choices=choices,
            year=year,
            plan=_dated(plan, scheduler, layout, slots),
            route=keys.route if plan.sheet and plan.verdict != "secured" else None,
            advice=advice,
            pinned=tuple(_pinned_line(scheduler, *each) for each in zip(pins, pin_slots, strict=True)),
        )

    def plan_each(
        self, ledger: Ledger, target: Decimal, progress: Progress = unreported
    ) -> Iterator[tuple[Planned, float | None]]:
        """For every student of the ledger, one at a time. Their chances come with them.

        What can be worked out for all at once, is.
        """
        records = ledger.records
        aim = aim_of(ledger.policy, target)
        chances = _chances(self.forecaster.predict(ledger), aim) if self.forecaster else [None] * len(records)
        years = current_years(ledger)
        standing = self._positions(ledger, years)
        for student, chance in enumerate(chances):
            if student and not student % _REPORT_EVERY:
                progress(student / len(records), f"Planning for {len(records):,} students")
            record = ledger.student(student)
            yield self._plan(record, record, Choices(target), int(years[student]), standing[student]), chance

    def next_term(self, record: StudentLedger, target: Decimal, pacing: Pacing | None = None) -> Plan:
        """The same arithmetic for a cumulative GPA at the end of the first term that has work left."""
        waivers = self.waivers.get(record.student_id, ())
        scheduler = Scheduler(record, self.customs, pacing or Pacing(), waivers)
        work = student_remaining(record, required_of(record, self.customs, waivers))
        layout, _, slots = scheduler.lay_out(work, pins=())
        slots = [slot for slot in slots if slot.term == slots[0].term]
        closed = closed_courses(record, self.customs, waivers)
        plan = make_plan(_work_of(record, slots), target, self.prospects, current_year(record), {}, closed)
        plan = _dated(plan, scheduler, layout, slots)
        if len({line.number for line in plan.lines}) > 1:
            # The retakes that it would take do not fit in the term.
            return Plan(target, "out_of_reach", plan.remaining_credits, plan.required_average, plan.best_gpa)
        return plan


def aim_of(policy: Policy, target: Decimal) -> Decimal:
    """The target, or the GPA needed to graduate where that is harder."""
    policy.check_target(target)
    least = policy.graduation_gpa
    return target if least is None or policy.meets(target, least) else least


def _chances(forecasts: Forecasts, target: Decimal) -> list[float | None]:
    return [None if math.isnan(chance) else chance for chance in forecasts.chance(float(target)).tolist()]


def _final(ledger: StudentLedger, target: Decimal) -> Plan:
    gpa = final_gpa(ledger)
    reached = gpa is not None and ledger.policy.meets(gpa, target)
    verdict: Verdict = "secured" if reached else "out_of_reach"
    return Plan(target, verdict, remaining_credits=Decimal(0), required_average=None, best_gpa=gpa)


def _work_of(ledger: StudentLedger, slots: list[Slot]) -> StudentRemaining:
    return StudentRemaining.of(
        ledger,
        course=np.array([slot.course for slot in slots], dtype=np.int64),
        credits=np.array([slot.credits for slot in slots], dtype=np.int64),
    )


def _dated(plan: Plan, scheduler: Scheduler, layout: Layout, slots: list[Slot]) -> Plan:
    """Each line in its term. Needed retakes go wherever there is room."""
    sheet = tuple(scheduler.dated(line, slot.term) for line, slot in zip(plan.sheet, slots, strict=False))
    retake_lines: list[SheetLine] = []
    for line in plan.retake_lines:
        task = scheduler.task(scheduler.program.course_index[line.course], to_units(line.credits))
        earliest = layout.first
        if scheduler.program.policy.replacement_cap is not None:
            # The cap goes to the retakes that come first, so they keep the order that the arithmetic gave them.
            earliest = max((each.number or 0 for each in (*sheet, *retake_lines) if each.again), default=0)
        retake_lines.append(scheduler.dated(line, layout.add(task, earliest)))
    return replace(plan, sheet=sheet, retake_lines=tuple(retake_lines))


def _pinned_line(scheduler: Scheduler, pin: Supposed, slot: Slot) -> SheetLine:
    record = scheduler.ledger
    course = scheduler.program.courses[slot.course]
    elective = slot.course >= scheduler.program.first_stand_in
    line = SheetLine(
        course.code,
        course.title,
        year=course.year,
        credits=from_units(slot.credits),
        grade=pin.grade,
        again=slot.course in record.course[record.graded] and not course.repeatable,
        elective=elective,
        average=elective and by_averages(record).item(),
        pinned=True,
    )
    return scheduler.dated(line, slot.term)


def _same_work(fresh: Sequence[SheetLine], saved: Sequence[SheetLine]) -> bool:
    """The same courses and credits, beginning in the same term where the saved sheet has terms."""

    def contents(lines: Sequence[SheetLine]) -> tuple[list[str], Decimal]:
        named = sorted(line.course for line in lines if not line.elective)
        return named, sum((line.credits for line in lines), Decimal(0))

    if not (fresh and saved):
        return not fresh and not saved
    return contents(fresh) == contents(saved) and saved[0].number in (None, fresh[0].number)
