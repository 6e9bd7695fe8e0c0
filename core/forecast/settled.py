"""The part of a final GPA that is already settled, worked out so that a better grade can only raise it.

`core.records.remaining` cannot serve here: it reopens a failed course, so a fail leaves more to hope for than
a bare pass does. Here a course is behind a student once it has any grade.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.gpa import credit_shares, pool_of, pool_weights
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.suppose import with_attempts
from core.records.units import UNIT, to_units


@dataclass(frozen=True)
class Settled:
    """One position per student. Neither a grade's value nor a retake changes `done` or `left`."""

    done: Floats  # The share of the degree's credits that is behind them.
    left: Floats  # The share of the final GPA that is still open.
    merit: Floats  # What the grades so far add to the merit of the final GPA.

    @property
    def average(self) -> Floats:
        """The average merit so far, or NaN with no grade."""
        return self.merit / np.where(self.left < 1, 1 - self.left, np.nan)

    def final_at(self, average: float) -> Floats:
        """The merit of the final GPA, with this average merit on what is left."""
        return self.merit + self.left * average


def always_replaces(policy: Policy) -> bool:
    """Whether a better retake always takes the old grade's place."""
    return policy.repeats in ("latest", "best") and policy.replacement_cap is None


def first_of(ledger: Ledger, among: Bools) -> Bools:
    """Each student's first of these attempts at each course."""
    return among & ~ledger.after_another(among)


def credits_behind(ledger: Ledger) -> Ints:
    """Per student, in units: the credits of every course that has a grade or a pass, counted once."""
    behind = first_of(ledger, ledger.graded | ledger.passed)
    return ledger.records.per_student(np.where(behind, ledger.credits, 0))


def made_good(ledger: Ledger, every_fail: bool) -> Ledger:
    """The ledger with a bare pass after every fail, or after those that no graduate's GPA can be left with."""
    program = ledger.records.program
    failed = ledger.stands & ~ledger.passed
    if not (every_fail or ledger.policy.passed_only):
        failed &= np.isin(ledger.course, program.required_courses)
    if not failed.any():
        return ledger
    pass_merit = ledger.policy.merit(to_units(ledger.policy.passing))
    bare_pass = program.first_ladder_mark + program.rungs_for(np.full(failed.sum(), pass_merit))
    after, _ = with_attempts(
        ledger,
        student=ledger.records.attempts.student[failed],
        course=ledger.course[failed],
        mark=bare_pass,
        credits=ledger.credits[failed],
    )
    return after


def settled(ledger: Ledger, degree_credits: Floats | float, every_fail: bool) -> Settled:
    degree = np.maximum(degree_credits * UNIT, 1)
    behind = credits_behind(ledger)
    graded = ledger.totals_of(first_of(ledger, ledger.graded)).credits
    coming = _by_pool(ledger, np.maximum(degree - behind, 0), degree)
    per_credit = np.nan_to_num(credit_shares(pool_weights(ledger.policy), graded + coming))
    shares = per_credit * graded
    return Settled(
        done=np.minimum(behind / degree, 1.0),
        left=1 - shares.sum(axis=1),
        merit=(shares * _pool_averages(made_good(ledger, every_fail))).sum(axis=1),
    )


def _pool_averages(ledger: Ledger) -> Floats:
    """Students by pools: the average merit."""
    policy = ledger.policy
    totals = ledger.totals
    averages = policy.merit(totals.quality_points / np.maximum(totals.credits, 1) / UNIT)
    passing = policy.merit(float(policy.passing))
    if not always_replaces(policy):
        # A fail stays beside its bare pass. Under an average that low, the two could look better than one pass.
        averages = np.maximum(averages, passing)
    return np.where(totals.credits > 0, averages, passing)


def _by_pool(ledger: Ledger, credits: Floats, degree: Floats) -> Ints:
    """Students by pools: these credits still to come, laid into even years from the last one back."""
    years = ledger.records.program.years
    one_year = degree / years
    coming = np.zeros((len(credits), len(pool_weights(ledger.policy))))
    for year, pool in enumerate(pool_of(ledger.policy, np.arange(1, years + 1)), 1):
        coming[:, pool] += np.clip(credits - (years - year) * one_year, 0, one_year)
    return coming.round().astype(np.int64)
