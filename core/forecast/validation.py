"""Forecasts held against what happened, for students that the forecaster never saw."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.bands import Band, bands_of
from core.forecast.history import History
from core.forecast.model import ROUNDING, Forecaster, Forecasts
from core.forecast.spread import Spread
from core.records.ledger import Ledger

TARGETS = np.linspace(-2, 2, 81)  # In standard deviations of the final GPA.


@dataclass(frozen=True)
class ForecastTrial:
    """One position per forecast. GPAs are given as merits."""

    student: Ints
    final: Floats
    forecast: Floats
    so_far: Floats  # The GPA at the time, or NaN.
    average: Floats  # The final GPA of the graduates that the forecaster learned from.
    width: Floats  # Of the 80% range.
    covered: Bools
    chances: Floats  # Forecasts by targets.
    reached: Bools

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(cls)))

    def take(self, which: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, f.name)[which] for f in fields(self)))

    def error_of(self, guesses: Floats) -> float:
        """The root mean squared error."""
        return float(np.sqrt(np.mean((guesses - self.final) ** 2)))

    @property
    def error(self) -> float:
        return self.error_of(self.forecast)

    @property
    def carried(self) -> Floats:
        return np.where(np.isnan(self.so_far), self.average, self.so_far)

    @property
    def coverage(self) -> float:
        return float(self.covered.mean())

    @property
    def coverage_by_third(self) -> tuple[float, ...]:
        """Weakest first: by the GPA at the time or, before the first grade, by the forecast."""
        level = np.where(np.isnan(self.so_far), self.forecast, self.so_far)
        return tuple(float(self.covered[third].mean()) for third in np.array_split(np.argsort(level), 3))

    @property
    def bands(self) -> tuple[Band, ...]:
        return bands_of(self.chances.ravel(), self.reached.ravel(), self.student.repeat(len(TARGETS)))


def trial(forecaster: Forecaster, history: History, then: Ledger, unseen: Ints) -> ForecastTrial:
    """Forecast some of these past students from `then`, which holds all their records at an earlier point."""
    then = Ledger(then.records.take(unseen))
    return scored(forecaster.predict(then), forecaster.spread, unseen, history.final[unseen], then.gpa_merits)


def scored(
    forecasts: Forecasts, spread: Spread, student: Ints, final: Floats, so_far: Floats
) -> ForecastTrial:
    """`final` and `so_far` are merits."""
    forecasts = forecasts.for_everyone()
    policy = forecasts.policy
    targets = spread.mean + spread.deviation * TARGETS
    gpas = policy.from_merit(final)
    return ForecastTrial(
        student=student,
        final=final,
        forecast=forecasts.centre,
        so_far=so_far,
        average=np.full(len(final), spread.mean),
        width=forecasts.high - forecasts.low,
        covered=(forecasts.low - ROUNDING <= gpas) & (gpas <= forecasts.high + ROUNDING),
        chances=forecasts.chances(policy.from_merit(targets)),
        reached=final[:, None] >= targets,
    )
