"""What a year's trees learn from: past students' grades as they stood then, as steps of the real scale."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import NotEnoughHistory
from core.records.graduates import SMALLEST_GROUP, Graduates, Outcome
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.program import Grade
from core.records.units import UNIT, to_units
from core.roadmap.candidates import COMMON_SHARE, candidates
from core.roadmap.line import YearLines, YearResults, fit_lines
from core.roadmap.model import GPA_DECIMALS, PRIOR_GPA, RoadmapKind, merit_span
from core.roadmap.terms import term_keys, term_merits

FEWEST_STUDENTS = 50
HELD_OUT = 0.15  # For validation, and as much again for the test.
MOST_STUDIED = 20_000  # More would not change a tree of 16 leaves. The rest are still counted.
STEPS_PER_POINT = 100  # A fork on the prior GPA is at a whole hundredth.
TERM_GPA_STEP = UNIT // 20  # A fork on a term's GPA is a multiple of 0.05. Anything finer is false precision.


@dataclass(frozen=True)
class RoadmapSample:
    """One row per past student, shuffled: the training part, then validation, then the test, then any others."""

    year: int
    kind: RoadmapKind
    policy: Policy
    outcome: Outcome
    lines: YearLines
    by_terms: bool  # The columns are term GPAs, not courses.
    tracks: frozenset[str] | None  # Those for which it holds. None for everyone.
    columns: tuple[str, ...]
    credits: Ints  # Of each column that is a course, in units.
    passing: tuple[Grade, ...]  # Worst first.
    # For a course or a term, how many of `passing` the grade reaches, so a fail or a blank is 0 and meets no minimum.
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
        return _gpa_grade(self.policy, int(self._prior_ladder()[step - 1]))

    def _prior_ladder(self) -> Ints:
        """The merit of each step of the prior GPA, in units, worst first."""
        worst, best = (round(end * STEPS_PER_POINT) for end in merit_span(self.policy))
        return np.arange(worst, best + 1) * (UNIT // STEPS_PER_POINT)

    def of_kind(self, kind: RoadmapKind) -> "RoadmapSample":
        """The same students for another kind of roadmap."""
        if kind != "courses" and np.isnan(self.prior_merit).mean() > 1 - COMMON_SHARE:
            raise NotEnoughHistory(f"Most past students have no grades from before year {self.year}.")
        if kind != "prior-gpa":
            return replace(self, kind=kind)
        prior = _steps(self.prior_merit, self._prior_ladder() / UNIT)
        return replace(
            self, kind=kind, columns=(*self.columns, PRIOR_GPA), steps=np.column_stack([self.steps, prior])
        )


@dataclass(frozen=True)
class PastYear:
    """Past students at the end of one year of study."""

    year: int
    past: Graduates
    then: Ledger  # Their records as they stood.
    results: YearResults

    def by_courses(self, given: Bools) -> RoadmapSample:
        """Of the tracks that take the same courses. `given` marks the courses that are still given."""
        program = self.then.records.program
        policy = program.policy
        self._check_size(len(self.past))
        chosen = candidates(self.then, self.year, given)
        if not chosen.courses:
            raise NotEnoughHistory(
                f"A roadmap needs a year-{self.year} course with graded credit that is still given, and in "
                f"which at least half of the {len(self.past):,} past students have a grade; {program.name} has "
                "none. Check the courses' years, and mark renamed courses as the same."
            )
        tracks = self.then.records.students.track
        students = np.flatnonzero([track in chosen.tracks for track in tracks])
        self._check_size(len(students))
        pass_merit = policy.merit(float(policy.passing))
        sample = self._sample(
            students,
            columns=[program.courses[course].code for course in chosen.courses],
            merits=self.then.merits(chosen.courses),
            passing=[grade for grade in program.ladder if policy.merit(grade.points) >= pass_merit],
        )
        return replace(
            sample,
            by_terms=False,
            tracks=chosen.tracks if any(tracks) else None,
            credits=program.course_credits[chosen.courses],
        )

    def by_terms(self) -> RoadmapSample:
        program = self.then.records.program
        policy = program.policy
        self._check_size(len(self.past))
        merits = term_merits(self.then, self.year)
        # Someone who was away all year, or had finished by then, says nothing about it.
        students = np.flatnonzero(~np.isnan(merits).all(axis=1))
        self._check_size(len(students))
        common = np.flatnonzero((~np.isnan(merits[students])).mean(axis=0) >= COMMON_SHARE)
        if not len(common):
            raise NotEnoughHistory(f"Most past students have no term GPA in year {self.year}.")
        keys = term_keys(program, self.year)
        pass_merit = policy.merit(to_units(policy.passing))
        best_merit = policy.merit(to_units(policy.best))
        return self._sample(
            students,
            columns=[keys[column] for column in common],
            merits=merits[:, common],
            passing=[_gpa_grade(policy, merit) for merit in range(pass_merit, best_merit + 1, TERM_GPA_STEP)],
        )

    def _sample(
        self, students: Ints, *, columns: list[str], merits: Floats, passing: list[Grade]
    ) -> RoadmapSample:
        """Of columns that are no courses, and so hold for every track."""
        policy = self.then.policy
        ladder = np.array([policy.merit(grade.points) for grade in passing])
        # NumPy promises that this generator's stream never changes.
        order = students[np.random.RandomState(0).permutation(len(students))]
        return RoadmapSample(
            year=self.year,
            kind="courses",
            policy=policy,
            outcome=self.past.outcome,
            lines=fit_lines(self.results, policy),
            by_terms=True,
            tracks=None,
            columns=tuple(columns),
            credits=np.zeros(0, dtype=np.int32),
            passing=tuple(passing),
            steps=_steps(merits[order], ladder),
            prior_merit=self.results.prior[order],
            final_merit=self.results.final[order],
        )

    def _check_size(self, students: int) -> None:
        if students >= FEWEST_STUDENTS:
            return
        outcome = self.past.outcome
        who = "graduates with a final GPA" if outcome.is_final else f"students with {outcome.credits} credits"
        raise NotEnoughHistory(
            f"A roadmap needs at least {FEWEST_STUDENTS} {who} and most of their grades; "
            f"{self.then.records.program.name} has {students} for year {self.year}. Upload earlier cohorts, "
            "or check who is marked as graduated."
        )


def _gpa_grade(policy: Policy, merit: int) -> Grade:
    """A GPA as a minimum. The merit is in units."""
    units = policy.from_merit(merit)
    return Grade(f"{units / UNIT:.2f}", units)


def _steps(merits: Floats, ladder: Floats) -> Ints:
    """How many of the ladder's merits each one reaches. A gap reaches none."""
    reached = np.searchsorted(ladder, np.nan_to_num(merits, nan=-np.inf), side="right")
    return reached.astype(np.min_scalar_type(len(ladder)))
