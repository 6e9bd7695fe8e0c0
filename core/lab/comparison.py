"""The models side by side: their scores, their differences, and the sentence that sums those up."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from core.lab.measures import ALPHA, Confusion, holm, marascuilo, mcnemar, wilson
from core.lab.results import ResultTable, Score, plain_rows, rate
from core.lab.sample import LabSample
from core.lab.setup import BASELINE, LABELS, TREATMENTS
from core.lab.splits import Partition
from core.lab.validation import LabTrial, Tested
from core.words import count

Ranked = dict[str, Tested]
PValues = dict[tuple[str, str], float]


def ranked(tested: dict[str, Tested]) -> Ranked:
    """Best first, and the baseline last."""
    return dict(sorted(tested.items(), key=lambda item: (item[0] == BASELINE, -item[1].test.right)))


def score(name: str, test: Confusion) -> Score:
    return Score(name, test.accuracy, *wilson(test.right, test.students), test.kappa)


def p_values(models: Ranked) -> PValues:
    """McNemar's, adjusted over all pairs, since the best model is only picked out afterwards."""
    pairs = list(combinations(models, 2))
    adjusted = holm([mcnemar(models[a].right, models[b].right) for a, b in pairs])
    return dict(zip(pairs, adjusted.tolist(), strict=True))


def headline(models: Ranked, p: PValues) -> str:
    best, *others, _baseline = models
    test = models[best].test
    baseline = models[BASELINE].test
    result = f"right for {test.accuracy:.1%} of {test.students:,} unseen students"
    guess = f"against {baseline.accuracy:.1%} for always guessing the commonest outcome"
    if test.right <= baseline.right or p[best, BASELINE] >= ALPHA:
        return f"No model is clearly better than guessing. The best, {LABELS[best]}, is {result}, {guess}."
    if not others:
        return f"{LABELS[best]} is {result}, {guess}. The difference is real."
    close = [name for name in others if p[best, name] >= ALPHA]
    rival = (close or others)[0]
    lead = f"Its lead over {LABELS[rival]} ({models[rival].test.accuracy:.1%})"
    if not close:
        verdict = f"{lead}, and over every other model, is real."
    else:
        verdict = (
            f"{lead} could be chance"
            if models[rival].test.right < test.right
            else f"{LABELS[rival]} ties with it"
        )
        beaten = len(others) - len(close)
        verdict += f"; it is clearly ahead of {beaten} of the {len(others)} other models." if beaten else "."
    return f"{LABELS[best]} is best: {result}, {guess}. {verdict}"


def _measures(sample: LabSample) -> dict[str, Callable[[Confusion], tuple[int, int]]]:
    """With two classes, the one to be found is the second: low achievers, or leavers."""
    measures = {"Accuracy": lambda c: (c.right, c.students)}
    if len(sample.classes) == 2:
        measures |= {"Sensitivity": lambda c: c.sensitivity(1), "Specificity": lambda c: c.specificity(1)}
    return measures


def overview(models: Ranked, sample: LabSample, splits: list[Partition]) -> Iterator[ResultTable]:
    scores = [score(name, model.test) for name, model in models.items()]
    yield ResultTable(
        "Models",
        "Accuracy on unseen students",
        "With its 95% interval. Kappa, in the table, is 0 for a model no better than chance, and 1 for a perfect one.",
        {"Model": "text", "Accuracy": "share", "From": "share", "To": "share", "Kappa": "number"},
        plain_rows((LABELS[s.name], s.accuracy, s.low, s.high, s.kappa) for s in scores),
        chart="ranges",
    )
    # Folds share their training students, who must not count once for each.
    distinct = len(np.unique(np.concatenate([split.train for split in splits])))
    for title, measure in _measures(sample).items():
        rows = []
        for name, model in models.items():
            (fitted, of_train), (hits, of_test) = measure(model.train), measure(model.test)
            if (train := rate(fitted, of_train)) is not None and (test := rate(hits, of_test)) is not None:
                students = of_train * distinct / model.train.students
                critical = marascuilo([train * students, hits], [students, of_test])[1][0, 1]
                rows.append((LABELS[name], train, test, train - test, _real(abs(train - test) > critical)))
        about = {"Sensitivity": sample.classes[1], "Specificity": sample.classes[0]}.get(title)
        yield ResultTable(
            "Models",
            f"{title}, training against test",
            (f"The share of “{about}” students who were recognised. " if about else "")
            + "A wide gap means that the model learned its own students by heart.",
            {"Model": "text", "Training": "share", "Test": "share", "Gap": "change", "The gap is": "text"},
            plain_rows(rows),
        )
    if len(splits) > 1:
        yield ResultTable(
            "Models",
            "Accuracy in each test",
            "How far the result moves from one set of test students to another.",
            {"Test": "text", "Students": "count"} | {LABELS[name]: "share" for name in models},
            plain_rows(
                (split.name, len(split.test), *(rate(*model.by_split[index]) for model in models.values()))
                for index, split in enumerate(splits)
            ),
        )


def differences(models: Ranked, p: PValues, sample: LabSample) -> Iterator[ResultTable]:
    pairs = list(combinations(enumerate(models), 2))
    yield ResultTable(
        "Differences",
        "McNemar's test",
        "It looks at the students on whom two models disagree, and so finds differences that the Marascuilo "
        "procedure misses. The p-values are exact, and adjusted for the number of pairs by Holm's method.",
        {"Pair": "text", "Only the first right": "count", "Only the second right": "count", "p": "p"}
        | {"The difference is": "text"},
        plain_rows(
            (
                f"{LABELS[a]} against {LABELS[b]}",
                (models[a].right > models[b].right).sum(),
                (models[a].right < models[b].right).sum(),
                p[a, b],
                _real(p[a, b] < ALPHA),
            )
            for (_, a), (_, b) in pairs
        ),
    )
    for title, measure in _measures(sample).items():
        hits, students = zip(*(measure(model.test) for model in models.values()), strict=True)
        if rate(hits[0], students[0]) is None:
            continue
        gap, critical = marascuilo(hits, students)
        yield ResultTable(
            "Differences",
            f"Marascuilo procedure: {title.lower()}",
            "A difference is real where it exceeds its critical range.",
            {"Pair": "text", "Difference": "change", "Critical range": "share", "The difference is": "text"},
            plain_rows(
                (
                    f"{LABELS[a]} against {LABELS[b]}",
                    gap[i, j],
                    critical[i, j],
                    _real(abs(gap[i, j]) > critical[i, j]),
                )
                for (i, a), (j, b) in pairs
            ),
        )


def _real(significant: bool) -> str:
    return "real" if significant else "perhaps chance"


def before_and_after(
    models: Ranked, trials: dict[str, LabTrial], sample: LabSample, splits: int
) -> Iterator[ResultTable]:
    names = [name for name in models if all(name in trial.tested for trial in trials.values())]
    before = np.array([models[name].test.accuracy for name in names])
    after = {t: np.array([trial.tested[name].test.accuracy for name in names]) for t, trial in trials.items()}
    changes = [f"{TREATMENTS[t]} {100 * (a - before).mean():+.1f}" for t, a in after.items()]
    yield ResultTable(
        "Selection",
        "Accuracy before and after",
        f"“Selected” is recursive elimination. Each is redone inside every training part. "
        f"Mean change in percentage points: {', '.join(changes)}.",
        {"Model": "text", "Before": "share"} | {TREATMENTS[t]: "share" for t in trials},
        plain_rows(zip([LABELS[name] for name in names], before, *after.values(), strict=True)),
    )
    if kept := {TREATMENTS[t]: trial.kept for t, trial in trials.items() if t != "oversample"}:
        rows = plain_rows(zip(sample.predictors.labels, *kept.values(), strict=True))
        yield ResultTable(
            "Selection",
            "Predictors kept",
            f"In how many of the {count(splits, 'training part')} each predictor was kept.",
            {"Predictor": "text"} | dict.fromkeys(kept, "count"),
            tuple(rows[row] for row in np.argsort(-np.sum([*kept.values()], axis=0), kind="stable")),
        )
