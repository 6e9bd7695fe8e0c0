"""Learning who leaves from all programs together. It needs no graduates, only three terms in a row."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from core.arrays import Bools, Floats, Ints, Texts
from core.errors import NotEnoughHistory
from core.leaving.attended import TERMS_AWAY, Attended
from core.leaving.calendars import calendars
from core.leaving.card import LeavingCard, LeavingTrial, trial
from core.leaving.cases import Moment, past_cases
from core.leaving.features import features
from core.leaving.model import LeavingModel, Scorer, Tree
from core.records.ledger import Ledger

FEWEST = 30  # Of those who left, and of those who stayed. With fewer, a chance would be noise.
MOST_CASES = 60_000  # The latest. More cost time and tell of an older university.
RIDGE = 0.1  # The logistic regression's C.
TREES_SHARE = 2 / 3  # Of the log odds. The regression steadies the trees where leavers are few.
BOOSTING = {
    "n_estimators": 200,
    "learning_rate": 0.04,
    "max_depth": 6,
    "min_samples_leaf": 40,
    "subsample": 0.5,
    "max_features": 0.2,
    "random_state": 0,
}
JUDGED_ONE_IN = 3  # Students, where no year can be spared.
JUDGED_TERMS = 2  # A year, so that both seasons are in the trial.


@dataclass(frozen=True)
class History:
    """One position per past case."""

    table: Floats
    left: Bools
    age: Ints  # Terms before the latest one whose outcome is known.
    weakness: Floats  # Of the GPA, from 0 to 1.
    id: Texts
    group: Texts  # For auditing the errors. Never a feature.

    def take(self, which: Bools | Ints) -> "History":
        return History(**{field.name: getattr(self, field.name)[which] for field in fields(self)})


def is_enough(left: Bools) -> bool:
    return bool(min(left.sum(), (~left).sum()) >= FEWEST)


def fit_leaving(ledgers: Sequence[Ledger]) -> LeavingModel:
    """`ledgers` are whole programs. Raises NotEnoughHistory."""
    by_program = calendars(ledgers)
    programs = [
        Attended.of(ledger, by_program[ledger.records.program.name])
        for ledger in ledgers
        if ledger.records.program.name in by_program
    ]
    if not programs:
        raise NotEnoughHistory("The chance of leaving needs records with dated terms.")
    histories = {moment: history(programs, moment) for moment in Moment}
    finished = histories[Moment.FINISHED]
    if not is_enough(finished.left):
        raise NotEnoughHistory(
            f"The chance of leaving needs {FEWEST} students who left and {FEWEST} who stayed, each with two "
            f"later terms on record. There are {finished.left.sum():,} and {(~finished.left).sum():,}."
        )
    scorers = {
        moment: fit_scorer(past.table, past.left)
        for moment, past in histories.items()
        if is_enough(past.left)
    }
    card = LeavingCard(cases=len(finished.left), left=int(finished.left.sum()), trial=_trial(finished))
    return LeavingModel(by_program, scorers, card)


def history(programs: Sequence[Attended], moment: Moment) -> History:
    parts = [_history_of(attended, moment) for attended in programs]
    columns = {
        field.name: np.concatenate([getattr(p, field.name) for p in parts]) for field in fields(History)
    }
    pooled = History(**columns)
    # Shuffled first, so that no program is cut out of the oldest term that is kept.
    pooled = pooled.take(np.random.default_rng(0).permutation(len(pooled.left)))
    return pooled.take(np.argsort(pooled.age, kind="stable")[:MOST_CASES])


def fit_scorer(table: Floats, left: Bools) -> Scorer:
    scaler = StandardScaler().fit(table)
    regression = LogisticRegression(C=RIDGE, max_iter=1000).fit(scaler.transform(table), left)
    boosting = GradientBoostingClassifier(**BOOSTING).fit(table, left)
    weights = (1 - TREES_SHARE) * regression.coef_[0] / scaler.scale_
    trees = tuple(
        Tree(
            feature=tree.feature.astype(np.int16),
            threshold=tree.threshold.copy(),
            left=tree.children_left.astype(np.int16),
            right=tree.children_right.astype(np.int16),
            value=TREES_SHARE * boosting.learning_rate * tree.value.ravel(),
        )
        for tree in (stage.tree_ for [stage] in boosting.estimators_)
    )
    uncalibrated = Scorer(intercept=0, weights=weights, trees=trees).log_odds(table)
    return Scorer(_calibrated_intercept(uncalibrated, left), weights, trees)


def _calibrated_intercept(log_odds: Floats, left: Bools) -> float:
    """The one at which the chances add up to the number who left."""
    reach = float(np.abs(log_odds).max() + np.log(len(left)))
    return float(brentq(lambda shift: expit(log_odds + shift).sum() - left.sum(), -reach, reach))


def _history_of(attended: Attended, moment: Moment) -> History:
    cases, left = past_cases(attended, moment)
    columns = features(attended, cases)
    students = attended.ledger.records.students
    student = attended.student[cases.rows]
    return History(
        table=np.column_stack(list(columns.values())),
        left=left,
        age=attended.closed - TERMS_AWAY - cases.asked,
        weakness=1 - columns["GPA"],
        id=students.id[student],
        group=students.group[student],
    )


def _trial(past: History) -> LeavingTrial | None:
    """On the latest year, by a model of what was known when it began. With too little of that, on other students."""
    judged = past.age < JUDGED_TERMS
    learned = past.age >= JUDGED_TERMS - 1 + TERMS_AWAY
    is_of_later_year = is_enough(past.left[learned])
    if not is_of_later_year:
        _, student = np.unique(past.id, return_inverse=True)
        judged = student % JUDGED_ONE_IN == 0
        learned = ~judged
    if not (is_enough(past.left[learned]) and judged.any()):
        return None
    unseen = past.take(judged)
    chances = fit_scorer(past.table[learned], past.left[learned]).chances(unseen.table)
    found = trial(chances, weakness=unseen.weakness, left=unseen.left, ids=unseen.id, groups=unseen.group)
    return replace(found, is_of_later_year=is_of_later_year)
