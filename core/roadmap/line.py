"""The year's line: the lowest average for the year at which four in five past students reached a target."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.policy import Policy
from core.records.timeline import rewind, study_years

USUALLY = Fraction(4, 5)  # Of those who met a line reached its target, at least.
HUNDREDTHS = 100  # A line is a whole hundredth, so that what is shown is what is counted.
NO_FLOAT_ERROR = 9  # Decimals. Rounding to them keeps a GPA that is on a target from falling under it.


@dataclass(frozen=True)
class YearResults:
    """One position per past student, in merit. NaN where they had no such grades."""

    prior: Floats  # The GPA at the end of the year before.
    average: Floats  # Of the grades earned during the year.
    final: Floats


def year_results(past: Graduates, year: int) -> YearResults:
    taken_in = study_years(past.ledger)
    policy = past.ledger.policy
    # A retake in a later year must not change what counted in this one.
    then = rewind(past.ledger, taken_in <= year)
    this_year = taken_in[taken_in <= year] == year
    return YearResults(
        prior=rewind(past.ledger, taken_in < year).gpa_merits,
        average=policy.merit(then.gpas_over(then.counted_in_term & this_year)),
        final=policy.merit(past.final_gpa),
    )


@dataclass(frozen=True)
class Line:
    """For one target, and from year 2 for one prior GPA."""

    at_least: float  # The year's average, as the scale writes it.
    met: int
    reached: int
    reached_without: int  # Those who missed the line and got there all the same.
    even: float | None  # The average at which about half got there. None where that is off the scale.


@dataclass(frozen=True)
class YearLines:
    """What a year's lines are read from. It stays on the server: only counts are shown."""

    policy: Policy
    past: YearResults  # Of those who had an average that year, in ascending order of it.
    prior_slope: float  # What a point of prior GPA added to the final one, among equal averages.

    def line(self, target: Decimal, prior_merit: float | None = None) -> Line | None:
        """None where no average was enough. No line is below a pass, or rests on only a few students.

        Given a prior GPA, each past student's outcome is first moved to where that one would have put it.
        """
        finals = self.past.final
        if prior_merit is not None:
            finals = finals + self.prior_slope * np.nan_to_num(prior_merit - self.past.prior)
        needed = self.policy.merit(float(target))

        reached_before = np.concatenate(([0], np.cumsum(finals >= needed)))
        met = len(finals) - self._under
        reached = reached_before[-1] - reached_before[self._under]
        usually = reached * USUALLY.denominator >= met * USUALLY.numerator
        holds = usually & (met >= SMALLEST_GROUP)
        if not holds.any():
            return None
        lowest = int(holds.argmax())
        return Line(
            at_least=self._shown(lowest),
            met=int(met[lowest]),
            reached=int(reached[lowest]),
            reached_without=int(reached_before[-1] - reached[lowest]),
            even=self._even(finals, needed),
        )

    def is_a_pass(self, line: Line) -> bool:
        """Whether it is as low as a line may go."""
        return line.at_least == self._shown(0)

    def nobody_fell_short(self, line: Line) -> bool:
        """Whether everyone who passed got there. History then holds no average at which only half did."""
        return self.is_a_pass(line) and line.reached == line.met

    def flatters(self, line: Line) -> bool:
        """Whether those who met it owe their record to being far above it, so that it is no average to aim at."""
        if line.even is None or self.nobody_fell_short(line):
            return False
        margin = self.policy.merit(line.even) - self.policy.merit(line.at_least)
        return margin > (0 if self.is_a_pass(line) else float(self.past.average.std()))

    def _even(self, finals: Floats, needed: float) -> float | None:
        """The lowest average at which the straight line through the past students reaches what is needed."""
        design = np.column_stack([self.past.average, np.ones(len(finals))])
        slope, intercept = np.linalg.lstsq(design, finals)[0]
        enough = (slope * self._candidates + intercept).round(NO_FLOAT_ERROR) >= needed
        return self._shown(int(enough.argmax())) if enough.any() else None

    def _shown(self, candidate: int) -> float:
        # Adding zero keeps a zero from being printed with a minus.
        return self.policy.from_merit(float(self._candidates[candidate])) + 0.0

    @cached_property
    def _candidates(self) -> Floats:
        """Every hundredth from a pass to the best mark, in merit."""
        first = math.ceil(self.policy.merit(self.policy.passing) * HUNDREDTHS)
        last = math.floor(self.policy.merit(self.policy.best) * HUNDREDTHS)
        return np.arange(first, last + 1) / HUNDREDTHS

    @cached_property
    def _under(self) -> Ints:
        """For each candidate, how many past students fell short of it."""
        return np.searchsorted(self.past.average, self._candidates)


def fit_lines(results: YearResults, policy: Policy) -> YearLines:
    studied = np.flatnonzero(~np.isnan(results.average))
    order = studied[np.argsort(results.average[studied], kind="stable")]
    past = YearResults(prior=results.prior[order], average=results.average[order], final=results.final[order])
    return YearLines(policy=policy, past=past, prior_slope=_prior_slope(past))


def _prior_slope(past: YearResults) -> float:
    """By least squares of the final GPA on both. Never negative, so that no better GPA raises a line."""
    known = ~np.isnan(past.prior)
    if known.sum() < SMALLEST_GROUP:
        return 0.0
    design = np.column_stack([past.prior, past.average, np.ones(len(known))])
    on_prior, _, _ = np.linalg.lstsq(design[known], past.final[known])[0]
    return max(float(on_prior), 0.0)


@dataclass(frozen=True)
class Score:
    """How advice fared on students whom it never saw. Scores add up, over folds or targets."""

    met: int = 0
    reached: int = 0
    reached_without: int = 0

    @classmethod
    def of(cls, *, met: Bools, reached: Bools) -> "Score":
        """From who met the advice, and who reached the target."""
        return cls(
            met=int(met.sum()),
            reached=int((met & reached).sum()),
            reached_without=int((reached & ~met).sum()),
        )

    def __add__(self, other: "Score") -> "Score":
        return Score(
            met=self.met + other.met,
            reached=self.reached + other.reached,
            reached_without=self.reached_without + other.reached_without,
        )

    @property
    def got_there(self) -> float | None:
        """Of those who met it, the share who reached the target."""
        return self.reached / self.met if self.met else None

    @property
    def covered(self) -> float | None:
        """Of those who reached the target, the share who had met it."""
        everyone = self.reached + self.reached_without
        return self.reached / everyone if everyone else None


def score_line(
    lines: YearLines, unseen: YearResults, target: Decimal, *, above_a_pass: bool = False
) -> Score:
    """Each student is held to the line for their own prior GPA. With no line, they did not meet it.

    `above_a_pass` leaves out those whose line is a bare pass, which cannot be lowered to four in five.
    """
    policy = lines.policy
    met = np.zeros(len(unseen.final), dtype=bool)
    scored = ~np.isnan(unseen.average)
    for student, prior in enumerate(unseen.prior.tolist()):
        if line := lines.line(target, None if math.isnan(prior) else prior):
            met[student] = unseen.average[student] >= policy.merit(line.at_least)
            if above_a_pass and lines.is_a_pass(line):
                scored[student] = False
    reached = unseen.final >= policy.merit(float(target))
    return Score.of(met=met[scored], reached=reached[scored])
