"""A trained forecaster, and what it says about students at any point of their studies."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.centre import Centre
from core.forecast.completion import Completion
from core.forecast.norms import Norms
from core.forecast.spread import SHARES, Spread
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Policy
from core.records.timeline import rewind

FORECASTER = "forecaster"  # Its name among a program's stored models.
ROUNDING = 1e-11  # Of floats. A bound that equals a target must count as reaching it.


@dataclass(frozen=True)
class Forecasts:
    """One position per student. Each forecast means "if they graduate", and is NaN where not `comparable`."""

    policy: Policy
    past_students: int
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
        """A tenth is left out on each side. Where a bound cuts off more, the other side makes up for it."""
        under, over = self._share_under(self.worst), 1 - self._share_under(self.best)
        first, last = ((0.2 - cut_off).clip(0.025, 0.1) for cut_off in (over, under))
        return self._shown(self._quantile(first)), self._shown(self._quantile(1 - last))

    def _shown(self, values: Floats) -> Floats:
        return np.where(self.comparable, self.policy.from_merit(values.clip(self.worst, self.best)), np.nan)

    def _quantile(self, shares: Floats) -> Floats:
        step, part = np.divmod(np.interp(shares, SHARES, np.arange(len(SHARES))), 1)
        start, end = self._between(step.astype(int))
        values: Floats = start + part * (end - start)
        return values

    def _share_under(self, values: Floats) -> Floats:
        step = (self.quantiles[:, 1:-1] < values[:, None]).sum(axis=1)
        start, end = self._between(step)
        part = (values - start) / np.maximum(end - start, 1e-12)
        shares: Floats = np.interp(step + part, np.arange(len(SHARES)), SHARES)
        return shares

    def _between(self, step: Ints) -> tuple[Floats, Floats]:
        rows = np.arange(len(step))
        return self.quantiles[rows, step], self.quantiles[rows, step + 1]

    def chance(self, target: float) -> Floats:
        """Of this final GPA or better. Exactly 0 or 1 only where arithmetic settles it."""
        goal = np.full(len(self.centre), self.policy.merit(float(target)) - ROUNDING)
        chance = np.where(self.comparable, 1 - self._share_under(goal), np.nan)
        return np.where(self.worst >= goal, 1.0, np.where(self.best < goal, 0.0, chance))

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
class Driver:
    course: str  # Its code and title.
    grade: str
    effect: float  # The forecast's merit, less what it would be if the course were still ahead.


@dataclass(frozen=True)
class Forecaster:
    past_students: int
    norms: Norms
    centre: Centre
    spread: Spread
    floors: Floats  # Per stage: the level below which a student is unlike any graduate.
    usual_unknown: Floats  # Per score: how much of it was missing among the graduates.
    completion: Completion | None = None

    def predict(self, ledger: Ledger) -> Forecasts:
        now = self.norms.read(ledger)
        stages, scores = now.stage_weights, self.centre.lines[:, : len(self.usual_unknown)]
        centre = self.centre.at(now)
        # A student who lacks a score that graduates had is harder to forecast than they were.
        doubt = ((stages @ scores) ** 2 * (now.unknown - self.usual_unknown)).sum(axis=1).clip(0)
        return Forecasts(
            ledger.policy,
            self.past_students,
            comparable=(now.level >= stages @ self.floors) | (now.left == 0),
            completion=self.completion.chance(now) if self.completion else np.full(len(now), np.nan),
            centre=centre.clip(now.worst, now.best),
            worst=now.worst,
            best=now.best,
            quantiles=centre[:, None] + self.spread.misses(now, centre, doubt),
        )

    def predict_student(self, ledger: StudentLedger) -> StudentForecast:
        return StudentForecast(self.predict(ledger))

    def drivers(self, ledger: StudentLedger, most: int = 3) -> list[Driver]:
        """The grades that move one student's forecast most, by enough to show in a printed GPA."""
        rows, program = np.flatnonzero(ledger.stands), ledger.records.program
        without = np.append(ledger.course[rows], -1)
        copies = ledger.copies(len(without))
        centres = self.predict(
            rewind(copies, copies.course != without[copies.records.attempts.student])
        ).centre
        effects = centres[-1] - centres[:-1]
        marks = ledger.records.attempts.mark[rows]
        return [
            Driver(program.courses[without[i]].label, program.mark_text(marks[i]), float(effects[i]))
            for i in np.argsort(-np.abs(effects), kind="stable")[:most]
            if abs(effects[i]) >= 0.005
        ]
