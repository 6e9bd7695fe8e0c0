"""The forecast beside its peers on unseen students: `python -m benchmarks.accuracy [FILE [import options]]`."""

import sys
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import RepeatedKFold
from sklearn.tree import DecisionTreeRegressor

from benchmarks.cohort import cohort
from benchmarks.measure import Options
from core.arrays import Floats
from core.errors import NotEnoughHistory
from core.forecast.history import history_of
from core.forecast.training import fit_forecaster
from core.forecast.validation import ForecastTrial, trial
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import as_of

FOLDS, REPEATS = 5, 4
TREE = "Published tree"


def peers(past: Graduates, year: int, train: np.ndarray, test: np.ndarray) -> dict[str, Floats]:
    """Each sees the same records as the forecast. A gap is filled with the student's own average."""
    then, program, final = as_of(past.ledger, year), past.ledger.records.program, past.final_gpa
    gpa = np.nan_to_num(then.gpas, nan=final[train].mean())

    def grades(years: range | list[int]) -> Floats:
        table = then.grades([course for y in years for course in program.courses_of(y)])
        return np.where(np.isnan(table), gpa[:, None], table)

    scores = [np.nan_to_num(s, nan=np.nanmean(s[train])) for s in then.records.students.scores.values()]
    scores = [s * final[train].std() / (s[train].std() or 1) for s in scores]
    everything = np.column_stack([grades(range(1, year + 1)), gpa, *scores])
    prior = [as_of(past.ledger, year - 1).gpas] if year > 1 else []
    published = np.column_stack([grades([year]), *prior]) if year else everything
    models = {
        TREE: (DecisionTreeRegressor(min_samples_split=41, random_state=0), published),
        "Ridge": (RidgeCV(np.logspace(-2, 4, 25)), everything),
        "Random forest": (
            RandomForestRegressor(100, min_samples_leaf=3, max_features=1 / 3, random_state=0),
            everything,
        ),
        "Gradient boosting": (
            GradientBoostingRegressor(learning_rate=0.05, subsample=0.7, random_state=0),
            everything,
        ),
    }
    guesses = {
        name: model.fit(x[train], final[train]).predict(x[test]) for name, (model, x) in models.items()
    }
    return guesses | {"GPA carried forward": gpa[test]}


def measure(past: Graduates, repeats: int = REPEATS) -> dict[int, tuple[ForecastTrial, dict[str, float]]]:
    """By year: the forecast's trial, and each peer's root mean squared error on the same students."""
    years = range(1, past.ledger.records.program.years) or range(1)
    trials, misses = {year: [] for year in years}, {year: [] for year in years}
    for train, test in RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0).split(past.final_gpa):
        forecaster, final = fit_forecaster(past.take(train)), past.final_gpa[test]
        for year in years:
            trials[year].append(trial(forecaster, history_of(past), as_of(past.ledger, year), test))
            misses[year].append({n: g - final for n, g in peers(past, year, train, test).items()})
    return {
        year: (
            ForecastTrial.joined(trials[year]),
            {n: np.sqrt(np.mean(np.concatenate([m[n] for m in folds]) ** 2)) for n in folds[0]},
        )
        for year, folds in misses.items()
    }


def table(results: dict[int, tuple[ForecastTrial, dict[str, float]]]) -> str:
    columns = {}
    for year, (ours, others) in results.items():
        gaps = [abs(band.stated - band.observed) for band in ours.bands]
        columns[f"After year {year}" if year else "At admission"] = {
            "RMSE: Forecast": f"{ours.error:.3f}",
            **{f"RMSE: {name}": f"{error:.3f}" for name, error in others.items()},
            "Squared error over the tree's": f"{(ours.error / others[TREE]) ** 2:.2f}",
            "80% range covers": f"{ours.coverage:.1%}",
            "Weakest, middle, strongest third": ", ".join(f"{share:.0%}" for share in ours.coverage_by_third),
            "Chances off by, mean of five bands": f"{np.mean(gaps):.3f}",
            "Chances off by, worst band": f"{max(gaps):.3f}",
        }
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column[name] for column in columns.values())] for name in next(iter(columns.values()))]
    ratio = np.exp(np.mean([2 * np.log(ours.error / others[TREE]) for ours, others in results.values()]))
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", f"Squared error over the tree's, geometric mean: {ratio:.2f}"])


def main(arguments: list[str]) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    options = (
        Options(file=Path(arguments[0]), import_options=tuple(arguments[1:])) if arguments else Options()
    )
    past = graduates(Ledger(cohort(options, 1000)))
    try:
        results = measure(past)
    except NotEnoughHistory as missing:
        sys.exit(f"With a fifth of the graduates held out: {missing}")
    print(
        f"{len(past):,} graduates, {FOLDS}-fold cross-validation repeated {REPEATS} times\n\n{table(results)}"
    )


if __name__ == "__main__":
    main(sys.argv[1:])
