"""One student's remaining work, set down term by term."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from core.errors import GradepathError
from core.planning.calendar import Calendar
from core.planning.courses import Waiver
from core.planning.customs import Customs, Pathway
from core.planning.layout import Layout, Loads, Task
from core.planning.pace import Pace
from core.planning.sheet import SheetLine
from core.records.catalogue import offered_in, prerequisites_of
from core.records.ledger import StudentLedger
from core.records.policy import Meaning
from core.records.program import MOST_YEARS, Program
from core.records.remaining import StudentRemaining
from core.records.suppose import Supposed
from core.records.term_numbers import term_numbers, terms_a_year
from core.records.units import UNIT, from_units, to_units

FAILED_MUCH = 0.2  # Of the credits attempted.
RECOVERY_SHARE = 0.7  # Of the usual load: the next term of a student who has failed much.
LIGHTEST_SHARE = 0.2  # Of the maximum load: the lightest pace that can be chosen.


@dataclass(frozen=True)
class Pacing:
    """How the student wants the work spread."""

    load: Decimal | None = None  # Credits in a term.
    moves: dict[str, int] = field(default_factory=dict)  # By course: the number of the term chosen for it.


@dataclass(frozen=True)
class Slot:
    """A line of the sheet, before it has a grade."""

    course: int
    credits: int
    term: int


def max_load(program: Program, customs: Customs) -> int:
    """In units, for a term, or for a year where there are no terms: as stated, as seen, or the curriculum's."""
    if program.max_load is not None:
        return to_units(program.max_load) * (1 if program.seasons else terms_a_year(program))
    if customs.max_load is not None:
        return customs.max_load
    fullest_year = np.diff(Pace.of(program).credits).max().round(6)
    terms = terms_a_year(program) if program.seasons else 1
    return max(math.ceil(fullest_year / terms), 1) * UNIT


def lightest_load(most: int) -> int:
    return min(math.ceil(most * LIGHTEST_SHARE / UNIT) * UNIT, most)


def has_failed_much(ledger: StudentLedger) -> bool:
    attempted = int(ledger.credits[ledger.graded].sum())
    passed = np.where(ledger.records.is_term_result, ledger.earnings, ledger.credits)
    failed = attempted - int(passed[ledger.graded & ledger.passed].sum())
    return attempted > 0 and failed >= FAILED_MUCH * attempted


@dataclass(frozen=True)
class Scheduler:
    ledger: StudentLedger  # As it is, with no supposed grade.
    customs: Customs
    pacing: Pacing = field(default_factory=Pacing)
    waivers: tuple[Waiver, ...] = ()

    @property
    def program(self) -> Program:
        return self.ledger.records.program.open_ended

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar.of(self.ledger)

    @cached_property
    def max_load(self) -> int:
        return max_load(self.ledger.records.program, self.customs)

    def lay_out(
        self, work: StudentRemaining, pins: Sequence[Supposed]
    ) -> tuple[Layout, list[Slot], list[Slot]]:
        """`work` is what remains after the pins. Gives the slots of the pins, and those of the work in order."""
        program = self.program
        named = work.course < program.first_stand_in
        courses = [int(program.present_course[program.course_index[pin.course]]) for pin in pins]
        credits = [self._credits(pin, course) for pin, course in zip(pins, courses, strict=True)]
        courses += work.course[named].tolist()
        credits += work.credits[named].tolist()

        layout = self._layout()
        tasks = self._tasks(courses, credits)
        for index, pin in enumerate(pins):
            if pin.term is not None and layout.first <= pin.term <= self._horizon:
                tasks[index] = replace(tasks[index], fixed=pin.term)
                layout.no_electives.add(pin.term)
        layout.fill(tasks, electives=int(work.credits[~named].sum()))

        slots = [Slot(courses[index], credits[index], layout.terms[index]) for index in range(len(tasks))]
        slots += [Slot(self._stand_in(term), units, term) for term, units in layout.electives.items()]
        return (
            layout,
            slots[: len(pins)],
            sorted(slots[len(pins) :], key=lambda slot: (slot.term, slot.course)),
        )

    def task(self, course: int, credits: int) -> Task:
        code = self.program.courses[course].code
        moved = self.pacing.moves.get(code)
        return Task(
            credits,
            due=self._due(course),
            urgent=course in self._tried,
            loose=self._is_loose(course),
            moved=moved if moved and self.calendar.first <= moved <= self._horizon else None,
            seasons=self._seasons_of(course),
        )

    def dated(self, line: SheetLine, term: int) -> SheetLine:
        course = self.program.course_index[line.course]
        return replace(
            line,
            year=self.calendar.year(term),
            term=self._name(term),
            number=term,
            in_progress=self._under_way.get(course) == term,
        )

    def terms_open_to(self, line: SheetLine, through: int) -> dict[int, str]:
        """Those in its season, whose courses are not chosen already."""
        task = self.task(self.program.course_index[line.course], to_units(line.credits))
        layout = self._empty_layout
        return {
            term: self._name(term) or f"Year {term}"
            for term in range(layout.first, min(through, self._horizon) + 1)
            if term != line.number and term not in layout.registered and layout.in_season(task, term)
        }

    @cached_property
    def _empty_layout(self) -> Layout:
        return self._layout()

    @cached_property
    def _name(self) -> Callable[[int], str | None]:
        return cache(self.calendar.name)

    @property
    def _horizon(self) -> int:
        """Links can hold any number, and no plan is laid out further than this."""
        return self.calendar.first + MOST_YEARS * self.calendar.per_year

    def _credits(self, pin: Supposed, course: int) -> int:
        return int(self.program.course_credits[course]) if pin.credits is None else to_units(pin.credits)

    def _stand_in(self, term: int) -> int:
        return self.program.first_stand_in + min(self.calendar.year(term), self.program.years) - 1

    def _tasks(self, courses: list[int], credits: list[int]) -> list[Task]:
        tasks = []
        latest: dict[int, int] = {}
        for index, (course, units) in enumerate(zip(courses, credits, strict=True)):
            task = self.task(course, units)
            if course not in latest:
                task = replace(task, fixed=self._under_way[course]) if course in self._under_way else task
            elif self.program.course_repeatable[course]:
                task = replace(task, fixed=self._under_way.get(course))
            else:
                # A fail was pinned on it, so it comes round again.
                task = replace(task, after=(latest[course],), urgent=True)
            latest[course] = index
            tasks.append(task)
        return self._with_prerequisites(tasks, courses, latest)

    def _with_prerequisites(
        self, tasks: list[Task], courses: list[int], task_of: dict[int, int]
    ) -> list[Task]:
        """Each waits for its prerequisites, or for their substitutes. Those fall due in time for it."""
        program = self.program
        index = program.course_index
        substitutes = {index.get(w.course): index.get(w.instead or "") for w in self.waivers}
        for task, course in enumerate(courses):
            if program.courses[course].prerequisites and tasks[task].fixed is None:
                before = (substitutes.get(each, each) for each in prerequisites_of(program, course))
                after = tuple(task_of[each] for each in before if each in task_of and each != course)
                tasks[task] = replace(tasks[task], after=tasks[task].after + after)
        if not any(task.after for task in tasks):
            return tasks
        try:
            in_order = list(TopologicalSorter(dict(enumerate(task.after for task in tasks))).static_order())
        except CycleError:
            raise GradepathError(
                "A substitute course needs the course that waits for it. Change the substitution."
            ) from None
        for task in reversed(in_order):
            for earlier in tasks[task].after:
                tasks[earlier] = replace(tasks[earlier], due=min(tasks[earlier].due, tasks[task].due - 1))
        return tasks

    def _layout(self) -> Layout:
        calendar = self.calendar
        layout = Layout(
            first=calendar.first,
            per_year=calendar.per_year,
            loads=self._loads(),
            on_time=self._on_time,
            used=self.graded_in_open_terms.copy(),
        )
        if calendar.dated:
            layout.registered = set(self._under_way.values())
            # Most of a load has been graded there already, so the term is as good as over.
            layout.registered |= {term for term, used in layout.used.items() if 2 * used > layout.loads.usual}
        return layout

    def _loads(self) -> Loads:
        most = self.max_load
        usual = min(self.customs.usual_load or most, most)
        real = self.program.course_credits[self.program.course_credits > 0][: self.program.first_stand_in]
        course = min(int(np.median(real)) if len(real) else UNIT, usual)
        if (load := self.pacing.load) is not None:
            if not (load.is_finite() and load > 0):
                raise GradepathError(f"{load} is not a number of credits.")
            chosen = max(to_units(min(load, from_units(most))), lightest_load(most))
            return Loads(usual=chosen, most=chosen, at_first=chosen, course=min(course, chosen), chosen=True)
        if has_failed_much(self.ledger) and self.calendar.dated and self.customs.usual_load:
            # However far behind they are, an overload would not help. They first need a term that goes well.
            lighter = math.ceil(usual * RECOVERY_SHARE / UNIT) * UNIT
            return Loads(usual=usual, most=usual, at_first=min(lighter, usual), course=course)
        return Loads(usual=usual, most=most, at_first=most, course=course)

    @cached_property
    def _numbers(self) -> list[int]:
        """Per attempt: its term's number, or the calendar's first where it has none."""
        numbers = term_numbers(self.program, self.program.term_times)[self.ledger.records.attempts.term]
        return list(np.nan_to_num(numbers, nan=self.calendar.first).astype(np.int64).tolist())

    @cached_property
    def _under_way(self) -> dict[int, int]:
        """By course in progress: its term."""
        ledger = self.ledger
        rows = np.flatnonzero(ledger.in_progress & ~ledger.records.is_term_result).tolist()
        return {int(ledger.course[row]): self._numbers[row] for row in rows}

    @cached_property
    def graded_in_open_terms(self) -> Counter[int]:
        """By term: the credits, in units."""
        ledger = self.ledger
        used = Counter[int]()
        finished = (ledger.meaning != int(Meaning.BLANK)) & (ledger.records.attempts.term >= 0)
        for row in np.flatnonzero(finished & ~ledger.superseded).tolist():
            if self._numbers[row] >= self.calendar.first:
                used[self._numbers[row]] += int(ledger.credits[row])
        return used

    @cached_property
    def _tried(self) -> set[int]:
        ledger = self.ledger
        return set(ledger.course[ledger.graded & ~self.program.course_repeatable[ledger.course]].tolist())

    def _seasons_of(self, position: int) -> tuple[int, ...]:
        """Empty for all. A model may be older than the calendar, so seasons that are gone are left out."""
        if stated := offered_in(self.program, self.program.courses[position]):
            return stated
        learned = self._seasons.get(self.program.courses[position].code, ())
        return tuple(season for season in learned if season < self.calendar.per_year)

    @cached_property
    def _seasons(self) -> dict[str, tuple[int, ...]]:
        return self.customs.seasons_for(self.ledger)

    @cached_property
    def _pathway(self) -> Pathway:
        return self.customs.pathway_of(self.ledger) or Pathway(intake=0, terms={})

    @cached_property
    def _on_time(self) -> int | None:
        """The last term of a degree that is finished on time."""
        years = self.program.known_years
        return None if years is None else self.calendar.entry + years * self.calendar.per_year - 1

    def _is_loose(self, position: int) -> bool:
        course = self.program.courses[position]
        return (
            course.code in self._pathway.loose and "year" not in course.given and position not in self._tried
        )

    def _due(self, position: int) -> int:
        """When such a course is usually taken. A stated year outranks what students have done."""
        calendar = self.calendar
        if position in self._tried:
            return calendar.first
        course = self.program.courses[position]
        start_of_year = (course.year - 1) * calendar.per_year + 1
        nth = self._pathway.terms.get(course.code) or self.customs.terms.get(course.code, start_of_year)
        if "year" in course.given and not start_of_year <= nth < start_of_year + calendar.per_year:
            nth = start_of_year
        due = calendar.entry + nth - 1
        if self._is_loose(position):
            # Next term is for the courses that the student's classmates will be taking.
            due = max(due, calendar.first + 1)
        if self._on_time is None:
            return due
        # Custom makes nobody late: it is due by the last term on time that is in its season.
        seasons = self._seasons_of(position)
        last_year = range(self._on_time, self._on_time - calendar.per_year, -1)
        return min(due, next(t for t in last_year if not seasons or (t - 1) % calendar.per_year in seasons))
