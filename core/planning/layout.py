"""Laying work out over terms: what is under way, then what is overdue, then the rest in its usual order."""

import math
from collections import Counter
from dataclasses import dataclass, field

from core.records.units import UNIT


@dataclass(frozen=True)
class Task:
    """A course to place. Terms are numbers in a row, and credits are in units."""

    credits: int
    due: int  # The term in which it is usually taken.
    urgent: bool = False  # It goes before others that are due.
    loose: bool = False  # Students fit it in anywhere, so it can wait for a term with room.
    fixed: int | None = None  # The term in which it is under way.
    moved: int | None = None  # The term that the student chose for it.
    seasons: tuple[int, ...] = ()  # Empty for all.
    after: tuple[int, ...] = ()  # The tasks that must be finished in an earlier term.


@dataclass(frozen=True)
class Loads:
    """Credits in a term, in units."""

    usual: int
    most: int
    course: int  # Of a typical course. Less room than this holds no elective.
    at_first: int  # The most in the first term whose courses are still to choose.
    chosen: bool = False  # The student chose `most`, and wants terms filled to it.


@dataclass
class Layout:
    """Terms are filled one at a time, from `first` on."""

    first: int
    per_year: int
    loads: Loads
    on_time: int | None = None  # The last term of a degree that is finished on time.
    used: Counter[int] = field(default_factory=Counter)  # Credits by term.
    registered: set[int] = field(default_factory=set)  # Terms whose courses are chosen already.
    no_electives: set[int] = field(default_factory=set)  # Terms whose electives are chosen already.
    terms: dict[int, int] = field(default_factory=dict)  # By task.
    electives: dict[int, int] = field(default_factory=dict)  # Credits by term.

    def fill(self, tasks: list[Task], electives: int) -> None:
        for index, task in enumerate(tasks):
            if task.fixed is not None:
                self._place(index, task, task.fixed)
        waiting = _in_order(tasks)
        term = self.first
        while waiting or electives:
            if term not in self.registered:
                electives -= self._fill_term(term, tasks, waiting, electives)
                waiting = [index for index in waiting if index not in self.terms]
            term += 1

    def add(self, task: Task, earliest: int = 0) -> int:
        """One more, in the first term that has room for it. Gives that term."""
        term = max(self.first, earliest)
        while term in self.registered or not (self.in_season(task, term) and self._fits(task, term)):
            term += 1
        self.used[term] += task.credits
        return term

    def in_season(self, task: Task, term: int) -> bool:
        return not task.seasons or (term - 1) % self.per_year in task.seasons

    def _fill_term(self, term: int, tasks: list[Task], waiting: list[int], electives: int) -> int:
        """Gives the elective credits that it took."""
        left = electives + sum(tasks[index].credits for index in waiting)
        even = self._even_load(term, left + self.used[term])
        ready = [index for index in waiting if self._is_ready(tasks[index], term)]
        for index in ready:
            task = tasks[index]
            load = max(even, self.loads.usual) if self._can_wait(task, term) else self._most(term)
            if (task.moved or task.due) <= term and self._fits(task, term, min(load, self._most(term))):
                self._place(index, task, term)
        taken = self._electives_for(term, even, electives)
        if taken:
            self.electives[term] = taken
            self.used[term] += taken
        # A student who is ahead, or asks for more, goes on to later courses.
        if self.loads.chosen or not self.used[term]:
            for index in ready:
                if index not in self.terms and self._fits(tasks[index], term, even):
                    self._place(index, tasks[index], term)
        return taken

    def _can_wait(self, task: Task, term: int) -> bool:
        """Its season comes round again before the degree should end, so it is no reason for an overload."""
        in_time = self.on_time is None or term + self.per_year <= self.on_time
        return task.loose and task.moved is None and in_time

    def _even_load(self, term: int, left: int) -> int:
        """The usual load, or as much more as finishing on time takes, spread evenly. In whole credits."""
        if self.loads.chosen:
            return self.loads.most
        terms = math.ceil(left / self.loads.usual)
        if self.on_time is not None:
            terms = min(terms, self.on_time - term + 1)
        terms = max(terms, math.ceil(left / self.loads.most), 1)
        return min(math.ceil(left / terms / UNIT) * UNIT, self._most(term))

    def _most(self, term: int) -> int:
        is_first = all(earlier in self.registered for earlier in range(self.first, term))
        return self.loads.at_first if is_first else self.loads.most

    def _electives_for(self, term: int, even: int, electives: int) -> int:
        if term in self.no_electives:
            return 0
        room = max(even - self.used[term], 0)
        # Less than a course is not left over for another term.
        if electives - room < self.loads.course and self.used[term] + electives <= self._most(term):
            return electives
        if self.used[term] and room < self.loads.course:
            return 0
        return min(room, electives)

    def _is_ready(self, task: Task, term: int) -> bool:
        prepared = all(self.terms.get(earlier, term) < term for earlier in task.after)
        return prepared and self.in_season(task, term) and (task.moved or term) <= term

    def _fits(self, task: Task, term: int, load: int | None = None) -> bool:
        """A course that is larger than a whole load has a term to itself."""
        return not self.used[term] or self.used[term] + task.credits <= (load or self._most(term))

    def _place(self, index: int, task: Task, term: int) -> None:
        self.terms[index] = term
        self.used[term] += task.credits


def _in_order(tasks: list[Task]) -> list[int]:
    """Those that are not fixed: the moved, then the urgent, then those that others wait for, then the rest.

    Of those, the ones that have no term of their own come last.
    """
    awaited = {earlier for task in tasks for earlier in task.after}

    def rank(index: int) -> tuple[bool, bool, bool, bool, int]:
        task = tasks[index]
        return task.moved is None, not task.urgent, index not in awaited, task.loose, task.due

    return sorted((index for index, task in enumerate(tasks) if task.fixed is None), key=rank)
