"""The forecast beside its peers on unseen students: `python -m benchmarks.accuracy [FILE [import options]]`."""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold
from sklearn.tree import DecisionTreeRegressor

from benchmarks.cohort import cohort
from benchmarks.measure import Options
from core.arrays import Bools, Floats, Ints
from core.errors import NotEnoughHistory
from core.forecast.history import history_of
from core.forecast.training import fit_forecaster
from core.forecast.validation import ForecastTrial, trial
from core.records.graduates import SMALLEST_GROUP, Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import as_of, study_years
from core.records.units import UNIT

FOLDS = 5
REPEATS = 4
TREE = "Published tree"
RIDGE = "Ridge"
CARRIED = "GPA carried forward"
PEERS = {
    TREE: DecisionTreeRegressor(min_samples_split=41, random_state=0),
    RIDGE: RidgeCV(np.logspace(-2, 4, 25)),
    "Random forest": RandomForestRegressor(100, min_samples_leaf=3, max_features=1 / 3, random_state=0),
    "Gradient boosting": GradientBoostingRegressor(learning_rate=0.05, subsample=0.7, random_state=0),
}

Results = dict[int, tuple[ForecastTrial, dict[str, float]]]


def grade_table(ledger: Ledger, among: Bools) -> Floats:
    """Students by the courses of these attempts, and by first, second and later term results. A gap is NaN."""
    records = ledger.records
    student = records.attempts.student
    position = np.arange(len(student)) - records.offsets[student]
    key = np.where(records.is_term_result, -1 - position, ledger.course)
    rows = np.flatnonzero(among & ledger.stands)
    keys, column, takers = np.unique(key[rows], return_inverse=True, return_counts=True)
    table = np.full((len(records), len(keys)), np.nan)
    table[student[rows], column] = ledger.points[rows] / UNIT
    return table[:, takers >= SMALLEST_GROUP]


def peers(past: Graduates, year: int, train: Ints, test: Ints, names: Collection[str]) -> dict[str, Floats]:
    """Each sees the same records as the forecast. A gap is filled with the student's own average."""
    then = as_of(past.ledger, year)
    final = past.final_gpa
    gpa = np.nan_to_num(then.gpas, nan=final[train].mean())

    def grades(among: Bools) -> Floats:
        table = grade_table(then, among)
        return np.where(np.isnan(table), gpa[:, None], table)

    scores = [np.nan_to_num(s, nan=np.nanmean(s[train])) for s in then.records.students.scores.values()]
    scores = [s * final[train].std() / (s[train].std() or 1) for s in scores]
    everything = np.column_stack([grades(then.graded), gpa, *scores])
    prior = [as_of(past.ledger, year - 1).gpas] if year > 1 else []
    published = np.column_stack([grades(study_years(then) == year), *prior]) if year else everything
    guesses = {}
    for name in names:
        inputs = published if name == TREE else everything
        guesses[name] = clone(PEERS[name]).fit(inputs[train], final[train]).predict(inputs[test])
    return guesses | {CARRIED: gpa[test]}


def measure(past: Graduates, repeats: int = REPEATS, against: Collection[str] = tuple(PEERS)) -> Results:
    """By year: the forecast's trial, and each peer's root mean squared error on the same students."""
    history = history_of(past)
    # Where others stand in for graduates, the peers aim at the same GPA as the forecast does.
    aim = replace(past, final_gpa=past.ledger.policy.from_merit(history.final))
    years = range(1, past.ledger.records.program.years) or range(1)
    trials = {year: [] for year in years}
    misses = {year: [] for year in years}
    for train, test in RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0).split(past.final_gpa):
        forecaster = fit_forecaster(past.take(train))
        for year in years:
            trials[year].append(trial(forecaster, history, as_of(past.ledger, year), test))
            guesses = peers(aim, year, train, test, against)
            misses[year].append({name: guess - aim.final_gpa[test] for name, guess in guesses.items()})
    return {
        year: (
            ForecastTrial.joined(trials[year]),
            {name: rmse(np.concatenate([fold[name] for fold in folds])) for name in folds[0]},
        )
        for year, folds in misses.items()
    }


def rmse(misses: Floats) -> float:
    return float(np.sqrt(np.mean(misses**2)))


def squared_error_over(peer: str, results: Results) -> float:
    """The forecast's squared error as a share of the peer's, on geometric mean over the years."""
    return geometric_mean((ours.error / others[peer]) ** 2 for ours, others in results.values())


def markdown(columns: dict[str, dict[str, str]]) -> str:
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column[name] for column in columns.values())] for name in next(iter(columns.values()))]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def table(results: Results) -> str:
    columns = {}
    for year, (ours, others) in results.items():
        gaps = [abs(band.stated - band.observed) for band in ours.bands]
        columns[f"After year {year}" if year else "At admission"] = {
            "RMSE: Forecast": f"{ours.error:.4f}",
            **{f"RMSE: {name}": f"{error:.4f}" for name, error in others.items()},
            "80% range covers": f"{ours.coverage:.1%}",
            "Weakest, middle, strongest third": ", ".join(f"{share:.0%}" for share in ours.coverage_by_third),
            "Chances off by, worst band": f"{max(gaps):.3f}",
        }
    ratios = ", ".join(f"{name} {squared_error_over(name, results):.2f}" for name in others)
    return f"{markdown(columns)}\n\nThe forecast's squared error over each peer's, geometric mean: {ratios}"


def main(arguments: list[str]) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    options = (
        Options(file=Path(arguments[0]), import_options=tuple(arguments[1:])) if arguments else Options()
    )
    past = history_of(graduates(Ledger(cohort(options, 1000)))).sample().past
    try:
        results = measure(past)
    except NotEnoughHistory as missing:
        sys.exit(f"With a fifth of the graduates held out: {missing}")
    print(
        f"{len(past):,} past students, {FOLDS}-fold cross-validation repeated {REPEATS} times\n\n{table(results)}"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
