"""What each student has left to take, and how far that can still move their GPA."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.gpa import PoolTotals, capped, credit_shares, pool_of
from core.records.ledger import Ledger, StudentLedger
from core.records.program import Program
from core.records.requirements import (
    Required,
    by_averages,
    completes,
    has_attempt,
    in_scope,
    stated_requirements,
)
from core.records.suppose import with_attempts
from core.records.term_numbers import latest_closed, term_numbers, terms_a_year
from core.records.timeline import entry_times
from core.records.units import UNIT, to_units

# Once a later year has begun, a year is over when this share of its required courses have grades.
MOSTLY_TAKEN = 0.5


@dataclass(frozen=True)
class Remaining:
    """One position per course to take. Courses are positions in `program`, which has stand-ins for electives."""

    ledger: Ledger
    student: Ints
    course: Ints
    credits: Ints  # In units.

    @property
    def program(self) -> Program:
        return self.ledger.records.program.open_ended

    def take(self, which: Bools | Ints) -> Self:
        return replace(
            self, student=self.student[which], course=self.course[which], credits=self.credits[which]
        )

    def earning(self, rungs: Ints) -> tuple[Ledger, Bools]:
        """The ledger once each course is finished at its rung of the ladder, and which of its rows are new."""
        marks = self.program.first_ladder_mark + rungs
        return with_attempts(
            self.ledger, student=self.student, course=self.course, mark=marks, credits=self.credits
        )

    @cached_property
    def graded_credits(self) -> Ints:
        return np.where(self.program.course_pass_fail[self.course], 0, self.credits)

    @cached_property
    def pool(self) -> Ints:
        return pool_of(self.program.policy, self.program.course_years[self.course])

    @cached_property
    def coming(self) -> Ints:
        """Students by pools: the credits that will join the GPA, in units."""
        coming = np.zeros(self.ledger.totals.credits.shape, dtype=np.int64)
        np.add.at(coming, (self.student, self.pool), self.graded_credits)
        return coming

    @cached_property
    def kept(self) -> PoolTotals:
        """The part of today's GPA that stays once these courses are passed."""
        ledger = self.ledger
        taken = ledger.course_keys[ledger.graded]
        again = np.isin(self.program.course_keys(self.student, self.course), taken)
        again &= self.graded_credits > 0
        if not again.any():
            return ledger.totals
        top_rung = len(self.program.ladder) - 1
        after, new = self.take(again).earning(np.full(again.sum(), top_rung))
        return after.totals_of(after.counted & ~new)

    @cached_property
    def per_credit(self) -> Floats:
        """Students by pools: the share of the final GPA that one unit of credit will carry."""
        return credit_shares(self.kept.weights, self.kept.credits + self.coming)

    def uncapped_gpas_at(self, average: float) -> Floats:
        """Per student: the final GPA with this average on what remains. NaN where nothing would count."""
        settled: Floats = (self.per_credit * self.kept.quality_points).sum(axis=1) / UNIT
        open_share: Floats = (self.per_credit * self.coming).sum(axis=1)
        return settled + open_share * average

    def merit_bounds(self) -> tuple[Floats, Floats]:
        """Per student: the merit of the worst final GPA that is still possible, and of the best."""
        policy = self.program.policy
        worst = capped(policy, self.uncapped_gpas_at(float(policy.worst)))
        best = capped(policy, self.uncapped_gpas_at(float(policy.best)))
        return policy.merit(worst), policy.merit(best)


@dataclass(frozen=True)
class StudentRemaining(Remaining):
    """What one student has left to take."""

    ledger: StudentLedger

    @classmethod
    def of(cls, ledger: StudentLedger, course: Ints, credits: Ints) -> Self:
        return cls(ledger, student=np.zeros(len(course), dtype=np.int64), course=course, credits=credits)

    @classmethod
    def nothing(cls, ledger: StudentLedger) -> Self:
        """For questions about the record as it stands, whatever is still to come."""
        none = np.zeros(0, dtype=np.int64)
        return cls.of(ledger, course=none, credits=none)

    def within_reach(self, gpa: float) -> float:
        """The nearest final GPA to this one that is still possible."""
        policy = self.program.policy
        worst, best = self.merit_bounds()
        return policy.from_merit(float(np.clip(policy.merit(gpa), worst, best).item()))


def remaining(ledger: Ledger, required: Required | None = None, years: Ints | None = None) -> Remaining:
    """Required courses not yet completed, courses in progress, and electives up to the credits to graduate.

    What is required of each student is by default what the curriculum says. `years` are their `current_years`,
    for a caller who has them already.
    """
    program = ledger.records.program.open_ended
    named, earned_before = _named_courses(ledger, required or stated_requirements(ledger))
    # Credit is earned once, so repeating a passed course brings the degree no nearer.
    electives = _elective_credits(named.take(~earned_before), years)
    elective_student, elective_year = np.nonzero(electives)
    work = Remaining(
        ledger,
        student=np.concatenate((named.student, elective_student)),
        course=np.concatenate((named.course, program.first_stand_in + elective_year)),
        credits=np.concatenate((named.credits, electives[elective_student, elective_year])),
    )
    return work.take(np.lexsort((work.course, program.course_years[work.course], work.student)))


def student_remaining(
    ledger: StudentLedger, required: Required | None = None, year: int | None = None
) -> StudentRemaining:
    work = remaining(ledger, required, years=None if year is None else np.array([year]))
    return StudentRemaining.of(ledger, course=work.course, credits=work.credits)


def current_years(ledger: Ledger) -> Ints:
    """Per student: the first year of study that is not over, or the last year.

    A year is over once its required courses all have grades. After a later year has begun, half of them
    are enough, and so is that many years' share of the credits. Where there are terms, the year must also have
    gone by, or its credits have been earned.
    """
    program = ledger.records.program
    required = program.required_courses
    finished = ledger.graded | ledger.passed
    needed = in_scope(ledger.records, required)
    taken = has_attempt(ledger, required, finished) & needed
    furthest = ledger.furthest_years(finished | ledger.in_progress)
    degree_credits = max(to_units(program.credits_to_graduate), 1)
    years_earned = ledger.earned_credits * program.years // degree_credits

    years = np.full(len(ledger.records), program.years)
    for year in range(program.years - 1, 0, -1):
        has_the_credits = years_earned >= year
        of_the_year = program.course_years[required] == year
        done = taken[:, of_the_year].sum(axis=1)
        due = needed[:, of_the_year].sum(axis=1)
        moved_on = (furthest > year) & ((done >= MOSTLY_TAKEN * due) | has_the_credits)
        over = np.where(due > 0, (done == due) | moved_on, has_the_credits)
        years[~over] = year
    at_most: Ints = np.maximum(_years_by_the_clock(ledger), years_earned + 1)
    return np.where(years < at_most, years, at_most)


def _years_by_the_clock(ledger: Ledger) -> Ints:
    """Per student: the year of study in which they go on from their latest term. With no terms, any year."""
    records = ledger.records
    program = records.program
    closed = latest_closed(program)
    if closed is None:
        return np.full(len(records), program.years)
    taken = term_numbers(program, program.term_times)[records.attempts.term]
    going_on_in = np.where(taken <= closed, taken + 1, taken)
    latest = np.full(len(records), np.nan)
    np.fmax.at(latest, records.attempts.student, going_on_in)
    years: Floats = (latest - term_numbers(program, entry_times(records))) // terms_a_year(program) + 1
    return np.nan_to_num(years, nan=program.years).astype(np.int64)


def current_year(ledger: StudentLedger) -> int:
    return int(current_years(ledger).item())


def _named_courses(ledger: Ledger, required: Required) -> tuple[Remaining, Bools]:
    """The courses in progress and the required ones still to take, and which of them have earned credit before."""
    program = ledger.records.program.open_ended

    # A blank that a later attempt has overtaken is nothing to plan for.
    overtaken = ledger.before_another(ledger.in_progress | ledger.graded | ledger.passed)
    waiting = ledger.in_progress & ~overtaken & ~ledger.records.is_term_result
    waiting_earned = ledger.after_another(ledger.earns | waiting)[waiting]

    due = required.holds & ~has_attempt(ledger, required.courses, completes(ledger) | waiting)
    due[by_averages(ledger)] = False
    due_student, due_column = np.nonzero(due)
    due_course = required.courses[due_column]
    due_earned = has_attempt(ledger, required.courses, ledger.earns)[due_student, due_column]

    work = Remaining(
        ledger,
        student=np.concatenate((ledger.records.attempts.student[waiting], due_student)),
        course=np.concatenate((ledger.course[waiting], due_course)),
        credits=np.concatenate((ledger.credits[waiting], program.course_credits[due_course])),
    )
    return work, np.concatenate((waiting_earned, due_earned))


def _elective_credits(named: Remaining, years: Ints | None) -> Ints:
    """Students by years: elective credits, filling each open year to an even load and the last with the rest."""
    ledger = named.ledger
    program = named.program
    year_column = np.minimum(program.course_years, program.years) - 1
    load = np.zeros((len(ledger.records), program.years), dtype=np.int64)
    np.add.at(load, (named.student, year_column[named.course]), named.credits)
    earned_column = np.minimum(ledger.course_year, program.years) - 1
    np.add.at(load, (ledger.records.attempts.student, earned_column), ledger.earnings)

    degree_credits = to_units(program.credits_to_graduate)
    missing = np.maximum(degree_credits - load.sum(axis=1, keepdims=True), 0)
    if not missing.any():
        return np.zeros_like(load)
    even_load = degree_credits // program.years
    room = np.maximum(even_load - load, 0) // UNIT * UNIT  # In whole credits.
    if years is None:
        years = current_years(ledger)
    over = np.arange(1, program.years + 1) < years[:, None]
    room[over] = 0
    room[:, -1:] = missing
    filled: Ints = np.minimum(room.cumsum(axis=1), missing)
    return np.diff(filled, axis=1, prepend=0).astype(np.int64)
