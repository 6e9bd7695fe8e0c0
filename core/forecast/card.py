"""The model card: who a forecaster learned from, and how it does on students that it never saw."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Texts
from core.forecast.bands import Band
from core.forecast.validation import ForecastTrial
from core.records.graduates import SMALLEST_GROUP
from core.records.records import Records
from core.records.terms import UNDATED, term_time
from core.records.timeline import entry_times

CARD = "model card"  # Its name among a program's stored models.
SURE = 3.0  # Standard errors. Several years are checked at every training, so two would cry wolf.
NOTICEABLE = 1 / 3  # Of the usual error.


@dataclass(frozen=True)
class Accuracy:
    """Of the forecasts made at the end of one year of study. Year 0 is admission."""

    year: int
    students: int
    error: float  # Root mean squared, as are the two baselines.
    carried_error: float
    average_error: float
    surprise: float  # How much better than forecast the final GPAs were, on average.
    width: float
    coverage: float
    coverage_by_third: tuple[float, ...]  # Weakest first. Empty where thirds are too small, or mean nothing.


def accuracy(year: int, trial: ForecastTrial) -> Accuracy:
    # With neither grades nor scores, everyone has the same forecast and nobody is weak or strong.
    ranked = year > 0 or trial.forecast.std() > trial.final.std() / 5
    return Accuracy(
        year,
        len(trial.final),
        trial.error,
        trial.error_of(trial.carried),
        trial.error_of(trial.average),
        float(np.mean(trial.final - trial.forecast)),
        float(trial.width.mean()),
        trial.coverage,
        trial.coverage_by_third if ranked and len(trial.final) >= 3 * SMALLEST_GROUP else (),
    )


@dataclass(frozen=True)
class LatestCohort:
    """The latest graduates, as forecast by a model of those before them."""

    first_entry: int
    last_entry: int
    earlier: int  # Graduates.
    years: tuple[Accuracy, ...]

    @property
    def drifted(self) -> tuple[Accuracy, ...]:
        """The years in which the forecast was off, or its range too narrow, by more than luck would explain."""
        luck = SURE * np.sqrt(1 / self.years[0].students + 1 / self.earlier)
        # At admission the latest graduates always look strong: their slower classmates have not finished.
        return tuple(
            year
            for year in self.years[1:] or self.years
            if abs(year.surprise) > max(luck, NOTICEABLE) * np.sqrt(year.error**2 - year.surprise**2 + 1e-6)
            or 0.8 - year.coverage > max(luck * np.sqrt(0.8 * 0.2), 0.1)
        )


@dataclass(frozen=True)
class ModelCard:
    graduates: int  # The program's own past students. A great many are sampled, and a few are added to.
    left_out: dict[str, int]
    years: tuple[Accuracy, ...]
    bands: tuple[Band, ...]
    latest: LatestCohort | None
    groups: dict[str, tuple[Accuracy, ...]]
    small_groups: int  # Too small to show.


def group_accuracy(
    groups: Texts, trials: dict[int, ForecastTrial]
) -> tuple[dict[str, tuple[Accuracy, ...]], int]:
    """Each group's accuracy by year, and the number of groups that are too small to show."""
    names, sizes = np.unique(groups[groups != ""], return_counts=True)
    shown = {
        name: tuple(
            accuracy(year, trial.take(groups[trial.student] == name)) for year, trial in trials.items()
        )
        for name in names[sizes >= SMALLEST_GROUP].tolist()
    }
    return shown, len(names) - len(shown)


def entry_years(records: Records) -> Floats:
    """Per student: the calendar year of the cohort, else of the first term, else NaN."""
    cohorts = records.students.cohort.tolist()
    known = {cohort: term_time(cohort) or np.nan for cohort in set(cohorts)}
    stated = np.array([known[cohort] for cohort in cohorts], dtype=float)
    times = np.where(stated >= UNDATED, stated, entry_times(records))
    return np.where(times >= UNDATED, np.floor(times), np.nan)  # "Semester 3" is no date.


def latest_split(entered: Floats) -> tuple[Bools, Bools]:
    """Those who entered earlier, and the last cohort, joined with those before it until it can be shown."""
    dated = np.sort(entered[~np.isnan(entered)])
    cut = dated[-SMALLEST_GROUP] if len(dated) >= SMALLEST_GROUP else np.nan
    return entered < cut, entered >= cut
