"""The middle of a forecast: a ridge regression at each stage of the degree, in which no weight is negative."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.forecast.norms import Norms
from core.forecast.situations import STAGES, Situations
from core.forecast.snapshots import MID_YEAR, Snapshots, once_each

# Features share one penalty, so their sizes say how freely each may be used.
SETTLED_SIZE = 10.0  # It is arithmetic, and hardly held back.
LEFT_SIZE = 3.0
COURSE_SIZE = 0.4  # There are many courses, and each says little that the averages do not.
YEAR_END_WEIGHT = 4.0  # Most forecasts are read between years.
FEWEST_AT_A_STAGE = 5  # Students. A stage with fewer takes the regression of the nearest one.
HALF_TRUSTED = (
    15  # So many students of its own move a program's borrowed forecast by half of their mean miss.
)
CLOSE_ENOUGH = 1e-5  # The solver's tolerance. At its default it stops early enough to show in the last year.


@dataclass(frozen=True)
class Centre:
    names: tuple[str, ...]
    weights: Floats  # Stages by features.
    intercepts: Floats  # Per stage.

    def at(self, norms: Norms, now: Situations) -> Floats:
        """The merit of each final GPA, not yet held to what is possible."""
        named = features(norms, now)
        by_stage = np.column_stack([named[name] for name in self.names]) @ self.weights.T + self.intercepts
        merits: Floats = norms.mean + norms.spread * (by_stage * now.stage_weights).sum(axis=1)
        return merits

    def score_effects(self, norms: Norms, now: Situations) -> Floats:
        """Students by scores: how far one standard deviation of the score moves the forecast."""
        effects = np.zeros((len(STAGES), len(now.scores)))
        for column, name in enumerate(now.scores):
            effects[:, column] = self._weights_of(f"score {name}") - self._weights_of(
                f"reversed score {name}"
            )
        return norms.spread * reach(now)[:, None] * (now.stage_weights @ effects)

    def _weights_of(self, name: str) -> Floats:
        return self.weights[:, self.names.index(name)]


def reach(now: Situations) -> Floats:
    """How far a final GPA can still move. Never zero, as recorded GPAs differ a little from computed ones."""
    return now.settled.left + 0.1


def features(norms: Norms, now: Situations) -> dict[str, Floats]:
    """A feature that is not a grade may count either way, so it is offered in both directions."""
    left = now.settled.left
    open_share = reach(now)
    named = {
        "settled": SETTLED_SIZE * (now.settled.final_at(norms.mean) - norms.mean) / norms.spread,
        "left": LEFT_SIZE * left,
        "left, reversed": -LEFT_SIZE * left,
        "term results": open_share * now.by_term,
        "term results, reversed": -open_share * now.by_term,
    }
    for name, average in now.averages.items():
        named[name] = open_share * average
    for name, score in now.scores.items():
        named[f"score {name}"] = open_share * score
        named[f"reversed score {name}"] = -open_share * score
    # In one course a high grade may say much and a low one little, and in another the reverse.
    course_size = COURSE_SIZE * np.sqrt(open_share)
    for code, lead in now.courses.items():
        named[f"ahead in {code}"] = course_size * np.maximum(lead, 0)
        named[f"behind in {code}"] = course_size * np.minimum(lead, 0)
    return named


def fit_centre(norms: Norms, examples: Snapshots, final: Floats) -> Centre:
    """`final` is the merit of the outcome, for each example."""
    # Imported here, so that serving never waits for scikit-learn.
    from sklearn.linear_model import Ridge

    named = features(norms, examples.situations)
    table = np.column_stack(list(named.values()))
    wanted = (final - norms.mean) / norms.spread
    importance = np.where(examples.year == MID_YEAR, 1.0, YEAR_END_WEIGHT)
    fitted = {}
    for stage, near in zip(STAGES, examples.situations.stage_weights.T, strict=True):
        rows = np.flatnonzero(near)
        weight = once_each(examples.student[rows], near[rows] * importance[rows])
        if weight.sum() >= FEWEST_AT_A_STAGE:
            ridge = Ridge(positive=True, tol=CLOSE_ENOUGH)
            fitted[stage] = ridge.fit(table[rows], wanted[rows], sample_weight=weight)
    known = np.array(list(fitted))
    ridges = [fitted[known[np.abs(known - stage).argmin()]] for stage in STAGES]
    return Centre(
        names=tuple(named),
        weights=np.array([ridge.coef_ for ridge in ridges]),
        intercepts=np.array([ridge.intercept_ for ridge in ridges]),
    )


def moved_toward(centre: Centre, norms: Norms, examples: Snapshots, final: Floats) -> Centre:
    """For a few students who are too few to fit weights to, but show whether their program marks high or low."""
    misses = (final - centre.at(norms, examples.situations)) / norms.spread
    shifts = []
    for near in examples.situations.stage_weights.T:
        weight = once_each(examples.student, near)
        shifts.append(weight @ misses / (weight.sum() + HALF_TRUSTED))
    return replace(centre, intercepts=centre.intercepts + shifts)
