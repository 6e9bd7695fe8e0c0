"""The year's line: the lowest average for the year at which four in five past students reached a target."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.records.graduates import SMALLEST_GROUP, Graduates
from core.records.policy import Policy
from core.records.timeline import rewind, study_years

USUALLY = Fraction(4, 5)  # Of those who met a line reached its target, at least.
HUNDREDTHS = 100  # A line is a whole hundredth, so that what is shown is what is counted.
NO_FLOAT_ERROR = 9  # Decimals. Rounding to them keeps an average that is on a line from falling under it.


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
class _Ranking:
    """Past students in order of score: the year's average, plus what their prior GPA is worth."""

    scores: Floats
    final: Floats

    @cached_property
    def _trend(self) -> tuple[float, float]:
        """The slope and the intercept of the final merit on the score."""
        design = np.column_stack([self.scores, np.ones(len(self.scores))])
        slope, intercept = np.linalg.lstsq(design, self.final)[0]
        return float(slope), float(intercept)

    def even_score(self, needed: float) -> float:
        """The score at which the usual outcome is the one needed."""
        slope, intercept = self._trend
        return (needed - intercept) / slope if slope > 0 else math.inf

    def counts(self, thresholds: Floats, needed: float) -> tuple[Ints, Ints]:
        """For each threshold: how many met it, and how many of those reached what is needed."""
        under = np.searchsorted(self.scores, thresholds.round(NO_FLOAT_ERROR))
        reached_under = np.concatenate(([0], np.cumsum(self.final >= needed)))
        return len(self.scores) - under, reached_under[-1] - reached_under[under]


@dataclass(frozen=True)
class YearLines:
    """What a year's lines are read from. It stays on the server: only counts are shown."""

    policy: Policy
    past: YearResults  # Of those who had an average that year.
    prior_weight: float  # How many points of the year's average one point of prior GPA is worth.

    def line(self, target: Decimal, prior_merit: float | None = None) -> Line | None:
        """None where no average was enough. No line is below a pass, or rests on only a few students."""
        ranking = self._by_average
        head_start = 0.0
        if prior_merit is not None and self.prior_weight:
            ranking = self._by_score
            head_start = self.prior_weight * prior_merit

        needed = self.policy.merit(float(target))
        met, reached = ranking.counts(self._candidates + head_start, needed)
        usually = reached * USUALLY.denominator >= met * USUALLY.numerator
        holds = usually & (met >= SMALLEST_GROUP)
        if not holds.any():
            return None
        lowest = int(holds.argmax())
        even_average = round(ranking.even_score(needed) - head_start, NO_FLOAT_ERROR)
        even = int(np.searchsorted(self._candidates, even_average))
        return Line(
            at_least=self._shown(lowest),
            met=int(met[lowest]),
            reached=int(reached[lowest]),
            reached_without=int((ranking.final >= needed).sum() - reached[lowest]),
            even=self._shown(even) if even < len(self._candidates) else None,
        )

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
    def _by_average(self) -> _Ranking:
        return self._ranked(self.past.average)

    @cached_property
    def _by_score(self) -> _Ranking:
        return self._ranked(self.past.average + self.prior_weight * self.past.prior)

    def _ranked(self, scores: Floats) -> _Ranking:
        known = np.flatnonzero(~np.isnan(scores))
        order = known[np.argsort(scores[known], kind="stable")]
        return _Ranking(scores=scores[order].round(NO_FLOAT_ERROR), final=self.past.final[order])


def fit_lines(results: YearResults, policy: Policy) -> YearLines:
    studied = ~np.isnan(results.average)
    past = YearResults(
        prior=results.prior[studied], average=results.average[studied], final=results.final[studied]
    )
    return YearLines(policy=policy, past=past, prior_weight=_prior_weight(past))


def _prior_weight(past: YearResults) -> float:
    """By least squares of the final GPA on both. Zero unless both count, so no better GPA raises a line."""
    known = ~np.isnan(past.prior)
    if known.sum() < SMALLEST_GROUP:
        return 0.0
    design = np.column_stack([past.prior, past.average, np.ones(len(known))])
    on_prior, on_average, _ = np.linalg.lstsq(design[known], past.final[known])[0]
    return float(on_prior / on_average) if on_prior > 0 and on_average > 0 else 0.0


@dataclass(frozen=True)
class Score:
    """How advice fared on students whom it never saw. Scores add up, over folds or targets."""

    met: int = 0
    reached: int = 0
    reached_without: int = 0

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


def score_line(lines: YearLines, unseen: YearResults, target: Decimal) -> Score:
    """Each student is held to the line for their own prior GPA. With no line, they did not meet it."""
    policy = lines.policy
    met = np.zeros(len(unseen.final), dtype=bool)
    for student, prior in enumerate(unseen.prior.tolist()):
        if line := lines.line(target, None if math.isnan(prior) else prior):
            met[student] = unseen.average[student] >= policy.merit(line.at_least)
    reached = (unseen.final >= policy.merit(float(target))) & ~np.isnan(unseen.average)
    return Score(
        met=int(met.sum()), reached=int((met & reached).sum()), reached_without=int((reached & ~met).sum())
    )
