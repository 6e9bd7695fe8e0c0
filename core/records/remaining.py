"""What each student has left to take, and how far that can still move their GPA."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.ledger import Ledger, pool_of, pool_weights
from core.records.program import Program
from core.records.suppose import with_attempts
from core.records.units import UNIT, to_units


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

    def take(self, which: Bools | Ints) -> "Remaining":
        return Remaining(self.ledger, self.student[which], self.course[which], self.credits[which])

    @cached_property
    def graded_credits(self) -> Ints:
        return self.credits * ~self.program.course_pass_fail[self.course]

    @cached_property
    def pool(self) -> Ints:
        return pool_of(self.program.policy, self.program.course_years[self.course])

    @cached_property
    def coming(self) -> Ints:
        """Students by pools: the credits that will join the GPA, in units."""
        coming = np.zeros(self.ledger.pool_credits.shape, dtype=np.int64)
        np.add.at(coming, (self.student, self.pool), self.graded_credits)
        return coming

    @cached_property
    def kept(self) -> tuple[Ints, Ints]:
        """Students by pools: the points and credits of today's GPA that stay once these courses are passed."""
        ledger, width = self.ledger, len(self.program.courses)
        taken = (
            ledger.records.attempts.student[ledger.graded].astype(np.int64) * width
            + ledger.course[ledger.graded]
        )
        again = np.isin(self.student.astype(np.int64) * width + self.course, taken) & (
            self.graded_credits > 0
        )
        if not again.any():
            return ledger.pool_points, ledger.pool_credits
        best = np.full(again.sum(), len(self.program.marks) - 1)
        after, new = with_attempts(ledger, self.student[again], self.course[again], best, self.credits[again])
        stays = after.counted & ~new
        return after.pooled(after.quality_points * stays), after.pooled(after.credits * stays)

    @cached_property
    def per_credit(self) -> Floats:
        """Students by pools: the share of the final GPA that one unit of credit will carry."""
        total = self.kept[1] + self.coming
        weights = np.array(pool_weights(self.program.policy), dtype=float) * (total > 0)
        weights = np.where(weights.any(axis=1, keepdims=True), weights, total)
        with np.errstate(invalid="ignore"):
            shares: Floats = weights / weights.sum(axis=1, keepdims=True) / np.maximum(total, 1)
        return shares

    @cached_property
    def shares(self) -> tuple[Floats, Floats]:
        """Per student: final GPA = settled + open_share * (the average on what remains), before any cap."""
        return (self.per_credit * self.kept[0]).sum(axis=1) / UNIT, (self.per_credit * self.coming).sum(
            axis=1
        )

    def gpas_at(self, average: float | Floats) -> Floats:
        """Per student: the final GPA with this average on what remains. NaN where nothing would count."""
        settled, open_share = self.shares
        cap = self.program.policy.cap
        return np.minimum(settled + open_share * average, np.inf if cap is None else float(cap))

    def bounds(self) -> tuple[Floats, Floats]:
        """Per student: the smallest and the greatest final GPA, whichever of them is the better."""
        lowest, highest = self.program.policy.span
        return self.gpas_at(float(lowest)), self.gpas_at(float(highest))


def remaining(ledger: Ledger) -> Remaining:
    """Required courses not yet completed, courses in progress, and electives up to the credits to graduate."""
    program, attempts = ledger.records.program.open_ended, ledger.records.attempts
    sign, required = program.policy.sign, program.required_courses
    enough = ~ledger.graded | (sign * ledger.points >= sign * program.course_floors[ledger.course])
    done = _table(ledger, required, ledger.passed & ~ledger.replaced & enough)
    # A blank that a later attempt has overtaken is nothing to plan for.
    waiting = ledger.in_progress & ~ledger.before_another(ledger.in_progress | ledger.graded | ledger.passed)
    student, column = np.nonzero(~done & ~_table(ledger, required, waiting))
    course = np.concatenate((ledger.course[waiting], required[column]))
    credits = np.concatenate((ledger.credits[waiting], program.course_credits[required[column]]))
    # Credit is earned once, so repeating a passed course brings the degree no nearer.
    repeat = np.concatenate(
        (
            ledger.after_another(ledger.earns | waiting)[waiting],
            _table(ledger, required, ledger.earns)[student, column],
        )
    )
    student = np.concatenate((attempts.student[waiting], student))
    electives = _electives(ledger, student, program.course_years[course], credits * ~repeat)
    who, year = np.nonzero(electives)
    stand_ins = program.first_stand_in + year
    student, course = np.concatenate((student, who)), np.concatenate((course, stand_ins))
    order = np.lexsort((course, program.course_years[course], student))
    return Remaining(ledger, student, course, np.concatenate((credits, electives[who, year]))).take(order)


def current_years(ledger: Ledger) -> Ints:
    """Per student: the first year of study that is not over, or the last year.

    A year is over once its required courses all have grades. After a later year has begun, half of them
    are enough, and so is that many years' share of the credits.
    """
    program, student = ledger.records.program, ledger.records.attempts.student
    by_credits = 1 + ledger.earned_credits * program.years // max(to_units(program.credits_to_graduate), 1)
    required, finished = program.required_courses, ledger.graded | ledger.passed
    taken, furthest = _table(ledger, required, finished), np.zeros(len(ledger.records), dtype=np.int8)
    begun = finished | ledger.in_progress
    np.maximum.at(furthest, student[begun], ledger.course_year[begun])
    years = np.full(len(ledger.records), program.years)
    for year in range(program.years - 1, 0, -1):
        own = taken[:, program.course_years[required] == year]
        if own.shape[1]:
            over = own.all(axis=1) | ((furthest > year) & ((own.mean(axis=1) >= 0.5) | (by_credits > year)))
        else:
            over = by_credits > year
        years[~over] = year
    return years


def _table(ledger: Ledger, courses: Ints, among: Bools) -> Bools:
    """Students by these courses: whether the student has one of these attempts there."""
    column = np.full(len(ledger.records.program.courses), len(courses))
    column[courses] = np.arange(len(courses))
    table = np.zeros((len(ledger.records), len(courses) + 1), dtype=bool)
    table[ledger.records.attempts.student[among], column[ledger.course[among]]] = True
    return table[:, :-1]


def _electives(ledger: Ledger, student: Ints, year: Ints, credits: Ints) -> Ints:
    """Students by years: elective credits, filling each open year to an even load and the last with the rest."""
    program = ledger.records.program
    load = np.zeros((len(ledger.records), program.years), dtype=np.int64)
    np.add.at(load, (student, np.minimum(year, program.years) - 1), credits)
    earned_in = (ledger.records.attempts.student, np.minimum(ledger.course_year, program.years) - 1)
    np.add.at(load, earned_in, ledger.credits * ledger.earns)
    full = to_units(program.credits_to_graduate)
    missing = np.maximum(full - load.sum(axis=1, keepdims=True), 0)
    if not missing.any():
        return np.zeros_like(load)
    room = np.maximum(full // program.years - load, 0) // UNIT * UNIT
    room *= np.arange(1, program.years + 1) >= current_years(ledger)[:, None]
    room[:, -1] = missing[:, 0]
    filled: Ints = np.minimum(room.cumsum(axis=1), missing)
    return np.diff(filled, axis=1, prepend=0).astype(np.int64)
