"""The chance of completing the degree, learned from those who graduated and those who left."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.bands import Band, bands_of
from core.forecast.norms import Norms
from core.forecast.situations import Situations
from core.forecast.snapshots import snapshots
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import entry_times
from core.records.units import to_units

FEWEST = 2 * SMALLEST_GROUP  # Graduates, and leavers too.
NEAR_THE_END = (
    0.75  # Of the credits. A record that just stops there may be a graduate's, with credit from elsewhere.
)
FOLDS = 5


@dataclass(frozen=True)
class Completion:
    graduated: int
    left: int
    presumed_left: int  # Leavers whose status was worked out, not stated.
    weights: Floats
    bands: tuple[Band, ...]  # On unseen students.

    def chance(self, now: Situations) -> Floats:
        return _logistic(_predictors(now) @ self.weights)


def _logistic(odds: Floats) -> Floats:
    return 0.5 + np.tanh(odds / 2) / 2


def _predictors(now: Situations) -> Floats:
    """A column of ones, the stage and the admission scores, which soon count for nothing. Grades come last."""
    stage = [np.ones(len(now)), np.sqrt(now.done), now.done, now.done * np.sqrt(now.done)]
    scores = [(1 - now.done) ** 4 * score for score in now.scores.values()]
    return np.column_stack([*stage, *scores, *_of_grades(now)])


def _of_grades(now: Situations) -> list[Floats]:
    """Each average has a weight for the start of the degree and one for its end."""
    late = np.sqrt(now.done)
    return [share * average for share in (1 - late, late) for average in now.averages.values()]


def with_known_outcome(ledger: Ledger) -> Ints:
    """Graduates and leavers who entered long enough ago to have graduated.

    Leaving takes less time than graduating, so later cohorts would make completion look rarer than it is.
    """
    records = ledger.records
    program = records.program
    status = records.students.status
    entry = entry_times(records)
    last = np.full(len(records), np.nan)
    np.fmax.at(last, records.attempts.student, program.term_times[records.attempts.term])
    took = (last - entry)[(status == Status.GRADUATED) & ~np.isnan(last - entry)]
    latest_entry = program.term_times[program.latest_term] - np.quantile(took, 0.75) if len(took) else np.inf
    near_the_end = ledger.earned_credits >= NEAR_THE_END * to_units(program.credits_to_graduate)
    unclear = (status == Status.LEFT) & ~records.students.status_given & near_the_end
    return np.flatnonzero(
        np.isin(status, (Status.GRADUATED, Status.LEFT)) & ~unclear & ~(entry > latest_entry + 1e-6)
    )


def fit_completion(norms: Norms, ledger: Ledger, degree_credits: float) -> Completion | None:
    """From a ledger of graduates and leavers. None with too few of either."""
    students = ledger.records.students
    graduated = students.status == Status.GRADUATED
    if min(graduated.sum(), (~graduated).sum()) < FEWEST:
        return None
    examples = snapshots(norms, ledger, np.full(len(students), degree_credits), years=1)
    x = _predictors(examples.situations)
    y = graduated[examples.student]
    is_grade = np.arange(x.shape[1]) >= x.shape[1] - len(_of_grades(examples.situations))
    fold = examples.student % FOLDS
    held_out = np.zeros(len(y))
    for part in (fold == index for index in range(FOLDS)):
        held_out[part] = _logistic(x[part] @ _fit_logistic(x[~part], y[~part], is_grade))
    return Completion(
        int(graduated.sum()),
        int((~graduated).sum()),
        int((~graduated & ~students.status_given).sum()),
        _fit_logistic(x, y, is_grade),
        bands_of(held_out, y, examples.student),
    )


def _fit_logistic(x: Floats, y: Bools, is_grade: Bools) -> Floats:
    """Fitted again without any grade that counts the wrong way, so that no better grade lowers the chance."""
    # Imported here, so that serving never waits for scikit-learn.
    from sklearn.linear_model import LogisticRegression

    used = np.arange(x.shape[1]) > 0  # The intercept takes the place of the column of ones.
    while True:
        model = LogisticRegression(C=0.2, solver="newton-cholesky").fit(x[:, used], y)
        weights = np.zeros(x.shape[1])
        weights[0] = model.intercept_[0]
        weights[used] = model.coef_[0]
        wrong_way = is_grade & (weights < 0)
        if not wrong_way.any():
            return weights
        used &= ~wrong_way
