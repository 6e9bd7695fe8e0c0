"""The registry of models. Each learns from a training part with no gaps, and gives a way to classify."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from core.arrays import Floats, Ints
from core.errors import NotEnoughHistory
from core.forecast.completion import FEWEST, fit_completion
from core.forecast.norms import fit_norms
from core.forecast.situations import situations
from core.forecast.training import fit_forecaster
from core.lab import rules
from core.lab.forest import FORESTS, new_forest
from core.lab.sample import LabSample
from core.lab.setup import BASELINE, LIMITS, Setup
from core.lab.trees import TREES
from core.leaving import fitting
from core.leaving.calendars import calendars
from core.leaving.features import latest_features
from core.records.graduates import SMALLEST_GROUP, Graduates, final_gpas
from core.records.ledger import Ledger
from core.records.records import Status

MOST_LEAVES_BY_DEFAULT = 50  # So a leaf holds at least 2% of the students.
# What tuning chooses among.
LEAF_SIZE_MULTIPLES = (1, 2, 3, 5)
NEIGHBOURS = (1, 3, 7, 15, 31)

Classifier: TypeAlias = Callable[[LabSample], Ints]
Learner: TypeAlias = Callable[[LabSample, Setup], Classifier]


def leaf_size(train: LabSample, setup: Setup) -> int:
    return setup.min_leaf or max(SMALLEST_GROUP, len(train) // MOST_LEAVES_BY_DEFAULT)


def booster(setup: Setup) -> AdaBoostClassifier:
    weak = DecisionTreeClassifier(max_depth=2)
    return AdaBoostClassifier(weak, n_estimators=setup.iterations, learning_rate=0.5, random_state=setup.seed)


def _baseline(train: LabSample, _setup: Setup) -> Classifier:
    return lambda test: np.full(len(test), train.counts.argmax())


def _forecast(train: LabSample, setup: Setup) -> Classifier:
    """The likeliest class. It reads the transcripts themselves, gaps and all, as on the advising pages."""
    by_outcome = {"completion": _chance_of_completing, "leaving": _chance_of_staying}
    chances = by_outcome.get(setup.outcome, _chances_of_cuts)(train)

    def classify(test: LabSample) -> Ints:
        at_least = chances(Ledger(test.so_far.records.take(test.rows)))
        likeliest: Ints = np.diff(at_least, axis=0, prepend=0, append=1).argmax(axis=0)
        return likeliest

    return classify


def _chances_of_cuts(train: LabSample) -> Callable[[Ledger], list[Floats]]:
    policy = train.whole.policy
    past = Ledger(train.whole.records.take(train.rows))
    cuts = policy.from_merit(train.bounds)
    forecaster = fit_forecaster(Graduates(past, policy.from_merit(train.value)))
    return lambda ledger: list(map(forecaster.predict(ledger).for_everyone().chance, cuts))


def _chance_of_completing(train: LabSample) -> Callable[[Ledger], list[Floats]]:
    records = train.whole.records.take(train.rows)
    # The sample's outcomes count, not the records': they may have been shuffled.
    people = replace(records.students, status=np.where(train.value, Status.GRADUATED, Status.LEFT))
    past = Ledger(replace(records, students=people))
    norms = fit_norms(Graduates(past, final_gpas(past)))
    credits = float(records.program.credits_to_graduate)
    if (completion := fit_completion(norms, past, credits)) is None:
        raise NotEnoughHistory(f"It needs {FEWEST} graduates and {FEWEST} leavers.")
    return lambda ledger: [completion.chance(situations(norms, ledger, credits))]


def _chance_of_staying(train: LabSample) -> Callable[[Ledger], list[Floats]]:
    """The caseload's model, fitted on this sample alone."""
    past = Ledger(train.so_far.records.take(train.rows))
    left = train.value == 0
    if not len(past.records.attempts) or not fitting.is_enough(left):
        raise NotEnoughHistory(
            f"It needs the grades of {fitting.FEWEST} who left and {fitting.FEWEST} who stayed."
        )
    calendar = calendars([train.whole])[past.records.program.name]
    scorer = fitting.fit_scorer(latest_features(past, calendar), left)
    return lambda ledger: [1 - scorer.chances(latest_features(ledger, calendar))]


def _tree(name: str, train: LabSample, setup: Setup) -> Classifier:
    tree = TREES[name](train, leaf_size(train, setup))
    return lambda test: tree.predict(test.x)


def _rules(train: LabSample, setup: Setup) -> Classifier:
    found = rules.cover(train, leaf_size(train, setup))
    return lambda test: rules.predict(found, test.x)


def _forest(name: str, train: LabSample, setup: Setup) -> Classifier:
    model = new_forest(name, trees=setup.trees, seed=setup.seed).fit(train.x, train.y)
    return lambda test: model.predict(test.x)


def _regression(train: LabSample, _setup: Setup) -> Classifier:
    model = LinearRegression().fit(train.x, train.value)
    return lambda test: test.classify(model.predict(test.x))


def _library(make: Callable[[LabSample, Setup], Any]) -> Learner:
    """Standardised first, so that a score out of 800 does not drown a grade out of 4."""

    def learn(train: LabSample, setup: Setup) -> Classifier:
        model = make_pipeline(StandardScaler(), make(train, setup)).fit(train.x, train.y)
        return lambda test: model.predict(test.x)

    return learn


def _network(train: LabSample, setup: Setup) -> MLPClassifier:
    hidden = (len(train.predictors) + len(train.classes)) // 2 + 1
    return MLPClassifier((hidden,), solver="lbfgs", alpha=5, max_iter=150, random_state=setup.seed)


LEARNERS: dict[str, Learner] = {
    "forecast": _forecast,
    **{name: partial(_tree, name) for name in TREES},
    "rules": _rules,
    "nearest-neighbours": _library(
        lambda train, setup: KNeighborsClassifier(min(setup.neighbours, len(train)))
    ),
    # The extra variance keeps a class whose few students share a mark from ruling out every other mark.
    "naive-bayes": _library(lambda *_: GaussianNB(var_smoothing=0.01)),
    "neural-network": _library(_network),
    "svm": _library(lambda *_: SVC()),
    "linear-regression": _regression,
    **{name: partial(_forest, name) for name in FORESTS},
    "boosting": _library(lambda _, setup: booster(setup)),
    BASELINE: _baseline,
}


def learnable(train: LabSample) -> bool:
    return bool(np.ptp(train.y) and np.ptp(train.x, axis=0).any())


def learn(name: str, train: LabSample, setup: Setup) -> Classifier:
    """Where a training part has one class, or students who are all alike, the majority is all there is."""
    return LEARNERS[name if name == "forecast" or learnable(train) else BASELINE](train, setup)


def candidates(name: str, train: LabSample, setup: Setup) -> list[Setup]:
    """The set-ups that tuning chooses among."""
    if setup.tune and name in (*TREES, "rules"):
        sizes = (min(leaf_size(train, setup) * times, LIMITS["min_leaf"][1]) for times in LEAF_SIZE_MULTIPLES)
        return [replace(setup, tune=False, min_leaf=size) for size in sizes]
    if setup.tune and name == "nearest-neighbours":
        return [replace(setup, tune=False, neighbours=neighbours) for neighbours in NEIGHBOURS]
    return [setup]
