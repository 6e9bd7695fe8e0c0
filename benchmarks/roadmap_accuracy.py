"""Roadmaps on unseen students: `python -m benchmarks.roadmap_accuracy [FILE [import options]]`."""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedKFold

from benchmarks.cohort import cohort
from benchmarks.measure import Options
from core.arrays import Floats
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import as_of
from core.roadmap.model import PRIOR_GPA, Roadmap, roadmap_name
from core.roadmap.position import positions
from core.roadmap.publishing import publish
from core.roadmap.study import Study
from core.roadmap.training import train_roadmaps

FOLDS, REPEATS = 5, 4


def estimates(roadmap: Roadmap, ledger: Ledger) -> Floats:
    """From the records as they stood then. A blank meets no minimum, as in training, so all reach a leaf."""
    priors = as_of(ledger, roadmap.year - 1).gpa_merits
    found = []
    for position, prior in zip(positions(roadmap, as_of(ledger, roadmap.year)), priors.tolist(), strict=True):
        prior_merit = None if np.isnan(prior) else prior
        merits = defaultdict(lambda: -np.inf, position.merits)
        merits[PRIOR_GPA] = -np.inf if prior_merit is None else prior_merit
        leaf = roadmap.walk(merits.__getitem__)
        found.append(roadmap.gpa_of(roadmap.merits(prior_merit)[leaf]))
    return np.array(found)


def unseen(past: Graduates, repeats: int = REPEATS) -> dict[tuple[int, str], tuple[float, float, float]]:
    """By year and kind: RMSE, correlation and mean leaves, with all of the training redone in each fold."""
    trials = defaultdict(list)
    for train, test in RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0).split(past.final_gpa):
        others = Ledger(past.ledger.records.take(test))
        for model in train_roadmaps(Ledger(past.ledger.records.take(train)), {}).values():
            if isinstance(model, Roadmap):
                leaves = np.full(len(test), len(model.leaves))
                trials[model.year, model.kind].append(
                    (estimates(model, others), past.final_gpa[test], leaves)
                )
    results = {}
    for which, folds in trials.items():
        estimated, actual, leaves = np.concatenate(folds, axis=1)
        rmse = np.sqrt(np.mean((estimated - actual) ** 2))
        results[which] = rmse, np.corrcoef(estimated, actual)[0, 1], leaves.mean()
    return results


def main(arguments: list[str]) -> None:
    options = (
        Options(file=Path(arguments[0]), import_options=tuple(arguments[1:])) if arguments else Options()
    )
    ledger = Ledger(cohort(options, 1000))
    models, past = train_roadmaps(ledger, {}), graduates(ledger)
    studies = [model for model in models.values() if isinstance(model, Study)]
    if not studies:
        sys.exit(str(next(iter(models.values()), "The file has only one year of courses.")))
    results = unseen(past)
    print(f"{len(past):,} graduates. Unseen: {FOLDS}-fold cross-validation repeated {REPEATS} times.\n")
    print("| Year | Kind | Test correlation | Unseen: correlation | RMSE | Leaves | RMSE below prior-gpa |")
    print("| --- " * 7 + "|")
    for study in studies:
        year, kind = study.sample.year, study.sample.kind
        if isinstance(models[roadmap_name(year, kind)], Roadmap) and (year, kind) in results:
            rmse, correlation, leaves = results[year, kind]
            gain = f"{1 - rmse / results[year, 'prior-gpa'][0]:.0%}" if kind == "personal" else ""
            figures = f"{publish(study)[1].correlation:.2f} | {correlation:.2f} | {rmse:.3f} | {leaves:.1f}"
            print(f"| {year} | {kind} | {figures} | {gain} |")


if __name__ == "__main__":
    main(sys.argv[1:])
