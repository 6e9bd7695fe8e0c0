"""What a year's trees learn from: the graduates' grades as they stood then, as steps of the real scale."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.errors import NotEnoughHistory
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.program import Grade
from core.records.units import UNIT
from core.roadmap.model import GPA_DECIMALS, PRIOR_GPA, RoadmapKind, merit_span

FEWEST_GRADUATES = 50
COMMON_SHARE = 0.5  # Of graduates must have a grade in a course for it to be a fork.
HELD_OUT = 0.15  # For validation, and as much again for the test.
MOST_STUDIED = 20_000  # More would not change a tree of 16 leaves. The rest are still counted.
STEPS_PER_POINT = 100  # A fork on the prior GPA is at a whole hundredth.


@dataclass(frozen=True)
class RoadmapSample:
    """One row per graduate, shuffled: the training part, then validation, then the test, then any others."""

    year: int
    kind: RoadmapKind
    policy: Policy
    columns: tuple[str, ...]
    passing: tuple[Grade, ...]  # Worst first.
    # For a course, how many of `passing` the grade reaches, so a fail or a blank is 0 and meets no minimum.
    # For the prior GPA, the hundredths that it reaches above the scale's worst. Being whole numbers, steps
    # lose nothing to scikit-learn's float32, and each cut between two of them is a real grade.
    steps: Ints
    prior_merit: Floats
    final_merit: Floats

    @property
    def parts(self) -> tuple[slice, slice, slice]:
        """The rows that grow the tree; those with the validation rows; and the test rows."""
        studied = min(len(self.final_merit), MOST_STUDIED)
        held_out = round(HELD_OUT * studied)
        known = studied - max(held_out, SMALLEST_GROUP)
        return slice(known - held_out), slice(known), slice(known, studied)

    @property
    def typical_prior_merit(self) -> float:
        known = self.prior_merit[~np.isnan(self.prior_merit)]
        return round(float(known.mean()), GPA_DECIMALS) if len(known) else 0.0

    @property
    def filled_prior(self) -> Floats:
        return np.nan_to_num(self.prior_merit, nan=self.typical_prior_merit)

    def grade(self, column: int, step: int) -> Grade:
        """The weakest grade that reaches this step."""
        if self.columns[column] != PRIOR_GPA:
            return self.passing[step - 1]
        units = self.policy.from_merit(int(self._prior_ladder()[step - 1]))
        return Grade(f"{units / UNIT:.2f}", units)

    def _prior_ladder(self) -> Ints:
        """The merit of each step of the prior GPA, in units, worst first."""
        worst, best = (round(end * STEPS_PER_POINT) for end in merit_span(self.policy))
        return np.arange(worst, best + 1) * (UNIT // STEPS_PER_POINT)

    def of_kind(self, kind: RoadmapKind) -> "RoadmapSample":
        """The same students for another kind of roadmap."""
        if kind != "courses" and np.isnan(self.prior_merit).mean() > 1 - COMMON_SHARE:
            raise NotEnoughHistory(f"Most graduates have no grades from before year {self.year}.")
        if kind != "prior-gpa":
            return replace(self, kind=kind)
        prior = _steps(self.prior_merit, self._prior_ladder() / UNIT)
        return replace(
            self, kind=kind, columns=(*self.columns, PRIOR_GPA), steps=np.column_stack([self.steps, prior])
        )


def year_sample(past: Graduates, then: Ledger, prior_merit: Floats, year: int) -> RoadmapSample:
    """`then` is the graduates' ledger as of the end of the year."""
    program = then.records.program
    policy = then.policy
    if len(past) < FEWEST_GRADUATES:
        raise NotEnoughHistory(
            f"A roadmap needs at least {FEWEST_GRADUATES} graduates with a final GPA and most of their "
            f"grades; {program.name} has {len(past)}. Upload earlier cohorts, or check who is marked as "
            "graduated."
        )
    graded = np.bincount(then.course[then.stands], minlength=len(program.courses))
    common = [course for course in program.courses_of(year) if graded[course] >= COMMON_SHARE * len(past)]
    if not common:
        raise NotEnoughHistory(
            f"A roadmap needs a year-{year} course in which at least half of the {len(past):,} graduates "
            f"have a grade; {program.name} has none. Check the courses' years, and mark renamed courses "
            "as the same."
        )
    # By code, so that the order of a file's columns cannot break a tie between two forks.
    common.sort(key=lambda course: program.courses[course].code)
    pass_merit = policy.merit(float(policy.passing))
    passing = tuple(grade for grade in program.ladder if policy.merit(grade.points) >= pass_merit)
    ladder = np.array([policy.merit(grade.points) for grade in passing])
    steps = _steps(then.merits(common), ladder)
    # NumPy promises that this generator's stream never changes.
    order = np.random.RandomState(0).permutation(len(past))
    return RoadmapSample(
        year=year,
        kind="courses",
        policy=policy,
        columns=tuple(program.courses[course].code for course in common),
        passing=passing,
        steps=steps[order],
        prior_merit=prior_merit[order],
        final_merit=policy.merit(past.final_gpa)[order],
    )


def _steps(merits: Floats, ladder: Floats) -> Ints:
    """How many of the ladder's merits each one reaches. A gap reaches none."""
    reached = np.searchsorted(ladder, np.nan_to_num(merits, nan=-np.inf), side="right")
    return reached.astype(np.min_scalar_type(len(ladder)))
