"""A trained forecaster, and what it says about students at any point of their studies."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.forecast.centre import Centre
from core.forecast.completion import Completion
from core.forecast.norms import Norms
from core.forecast.situations import Situations, situations
from core.forecast.source import Source
from core.forecast.spread import SHARES, Spread
from core.forecast.unwalked import Unwalked
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Policy
from core.records.remaining import remaining

FORECASTER = "forecaster"  # Its name among a program's stored models.
SHOWS = 0.005  # The least difference that can show in a printed GPA.
LEFT_OUT = 0.1  # On each side of the 80% range.
ROUNDING = 1e-11  # Of floats. A bound that equals a target must count as reaching it.


@dataclass(frozen=True)
class Forecasts:
    """One position per student. Each forecast means "if they graduate", and is NaN where not `comparable`."""

    policy: Policy
    source: Source
    comparable: Bools  # False for a student far below everyone who went on to graduate.
    completion: Floats  # The chance of graduating at all. NaN where the records hold too few leavers.
    # The rest are merits.
    centre: Floats
    worst: Floats
    best: Floats
    quantiles: Floats  # Students by SHARES, not yet held between the worst and the best.

    @cached_property
    def gpa(self) -> Floats:
        return self._shown(self.centre)

    @cached_property
    def low(self) -> Floats:
        """The smaller end of the 80% range, which is the better end where lower is better."""
        return np.minimum(np.minimum(*self._ends), self.gpa)

    @cached_property
    def high(self) -> Floats:
        return np.maximum(np.maximum(*self._ends), self.gpa)

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        return self._shown(self._quantile(LEFT_OUT)), self._shown(self._quantile(1 - LEFT_OUT))

    def _shown(self, values: Floats) -> Floats:
        return np.where(self.comparable, self.policy.from_merit(values.clip(self.worst, self.best)), np.nan)

    def _quantile(self, share: float) -> Floats:
        return self.quantiles[:, np.abs(SHARES - share).argmin()]

    def _shares_under(self, merits: Floats) -> Floats:
        """Students by these merits: the chance of finishing below, read off between the two nearest quantiles."""
        step = (self.quantiles[:, 1:-1, None] < merits).sum(axis=1)
        start = np.take_along_axis(self.quantiles, step, axis=1)
        end = np.take_along_axis(self.quantiles, step + 1, axis=1)
        part = (merits - start) / np.maximum(end - start, ROUNDING)
        shares: Floats = np.interp(step + part, np.arange(len(SHARES)), SHARES)
        return shares

    def chances(self, targets: Floats) -> Floats:
        """Students by targets: of that final GPA or better. Exactly 0 or 1 only where arithmetic settles it."""
        goals = self.policy.merit(targets) - ROUNDING
        chances = np.where(self.comparable[:, None], 1 - self._shares_under(goals), np.nan)
        certain = self.worst[:, None] >= goals
        impossible = self.best[:, None] < goals
        return np.select([certain, impossible], [1.0, 0.0], chances)

    def chance(self, target: float) -> Floats:
        return self.chances(np.array([float(target)]))[:, 0]

    def class_chances(self) -> dict[str, Floats]:
        """Best class first. They sum to one: whatever misses every cut counts with the last class."""
        classes = self.policy.degree_classes
        at_least = [self.chance(float(cut)) for cut in list(classes.values())[:-1]]
        each = np.diff([np.zeros(len(self.centre)), *at_least, np.ones(len(self.centre))], axis=0)
        return dict(zip(classes, np.where(self.comparable, each, np.nan), strict=True))

    def settled_at(self, final: Floats) -> Self:
        """For students who have graduated with these GPAs."""
        known = self.policy.merit(final)
        graduated = replace(self, centre=known, worst=known, best=known, completion=np.ones(len(final)))
        return replace(graduated, comparable=~np.isnan(final))

    def for_everyone(self) -> Self:
        """With numbers even where there is no comparable history: for measuring error, never for advice."""
        return replace(self, comparable=np.ones(len(self.centre), dtype=bool))


@dataclass(frozen=True)
class StudentForecast:
    """The forecasts of exactly one student, as single values. They are NaN where not `comparable`."""

    forecasts: Forecasts

    @property
    def comparable(self) -> bool:
        return self.forecasts.comparable.item()

    @property
    def settled(self) -> bool:
        """No grade that is still to come can change the final GPA."""
        return self.forecasts.worst.item() == self.forecasts.best.item()

    @property
    def gpa(self) -> float:
        return self.forecasts.gpa.item()

    @property
    def low(self) -> float:
        return self.forecasts.low.item()

    @property
    def high(self) -> float:
        return self.forecasts.high.item()

    @property
    def completion(self) -> float:
        return self.forecasts.completion.item()

    def chance(self, target: Decimal) -> float | None:
        """None where neither history nor arithmetic gives one."""
        chance = self.forecasts.chance(float(target)).item()
        return None if np.isnan(chance) else chance

    def class_chances(self) -> dict[str, float]:
        return {name: chances.item() for name, chances in self.forecasts.class_chances().items()}


@dataclass(frozen=True)
class Forecaster:
    source: Source
    degree_credits: float
    explained: bool  # False where final GPAs rest on grades that the records do not hold.
    bounded: bool  # False where the curriculum cannot say which final GPAs are still possible.
    norms: Norms
    centre: Centre
    spread: Spread
    unwalked: Unwalked
    floors: Floats  # Per stage: the lead below which a student is unlike any past student.
    usual_unknown: Floats  # Per score: how much of it was missing among the past students.
    completion: Completion | None = None

    def predict(self, ledger: Ledger) -> Forecasts:
        now = situations(self.norms, ledger, self.degree_credits)
        return self.forecast(ledger.policy, now, *bounds(ledger, self.bounded))

    def predict_student(self, ledger: StudentLedger) -> StudentForecast:
        return StudentForecast(self.predict(ledger))

    def forecast(self, policy: Policy, now: Situations, worst: Floats, best: Floats) -> Forecasts:
        centre = self.centre.at(self.norms, now)
        if self.explained:
            centre = within_reach(policy, now, centre)
        doubt = self._score_doubt(now) + self.unwalked.doubt(now)
        return Forecasts(
            policy,
            self.source,
            comparable=(now.lead >= now.stage_weights @ self.floors) | (worst == best),
            completion=self.completion.chance(now) if self.completion else np.full(len(now), np.nan),
            centre=centre.clip(worst, best),
            worst=worst,
            best=best,
            quantiles=self.spread.quantiles(now, centre, doubt),
        )

    def _score_doubt(self, now: Situations) -> Floats:
        """A student who lacks a score that past students had is harder to forecast than they were."""
        effects = self.centre.score_effects(self.norms, now)
        doubt: Floats = (effects**2 * (now.unknown - self.usual_unknown)).sum(axis=1).clip(0)
        return doubt


def bounds(ledger: Ledger, bounded: bool) -> tuple[Floats, Floats]:
    """Per student: the merit of the worst final GPA that is possible, and of the best."""
    policy = ledger.policy
    worst = np.full(len(ledger.records), policy.merit(float(policy.worst)))
    best = np.full(len(ledger.records), policy.merit(float(policy.best)))
    if not bounded:
        return worst, best
    own_worst, own_best = remaining(ledger).merit_bounds()
    return np.fmax(own_worst, worst), np.fmin(own_best, best)


def within_reach(policy: Policy, now: Situations, centre: Floats) -> Floats:
    """Held to what the worst and the best mark on the courses not yet taken would give."""
    lowest = now.settled.final_at(policy.merit(float(policy.worst)))
    highest = now.settled.final_at(policy.merit(float(policy.best)))
    return centre.clip(lowest, highest)
