"""The middle of a forecast: going on as so far, corrected by a ridge regression at each stage."""

from itertools import product

import numpy as np

from core.arrays import Floats, Ints
from core.forecast.features import STAGES, Situations

FOLDS = 10
# The candidates: penalties on the scores and averages, and on single courses. Infinity leaves those out.
PENALTIES = tuple(product((0.3, 3.0, 30.0), (10.0, 30.0, 100.0, 300.0, 1e9)))


def reach(now: Situations) -> Floats:
    """How far a correction moves the final GPA. Never zero, as recorded GPAs differ a little from ours."""
    return now.left + 0.1


def corrected(now: Situations, correction: Floats) -> Floats:
    return np.clip(now.carried + reach(now) * correction, now.worst, now.best)


def fit_centre(past: Situations, student: Ints, final: Floats) -> tuple[Floats, Floats]:
    """Stages by predictors: the weights. And each example's correction, by weights fitted without its student."""
    wanted, nearness = (final - past.carried) / reach(past), past.stage_weights
    weights, held_out = np.zeros((len(STAGES), past.predictors.shape[1])), np.zeros(len(past))
    fitted = np.flatnonzero(nearness.any(axis=0))
    for stage in fitted:
        rows = np.flatnonzero(nearness[:, stage])
        near = nearness[rows, stage]
        # A student counts once at most, however many of their snapshots lie near this stage.
        share = near / np.bincount(student[rows], near).clip(1)[student[rows]]
        used = np.flatnonzero(past.predictors[rows].any(axis=0))
        weights[stage, used], guesses = _ridge(
            past.predictors[np.ix_(rows, used)],
            wanted[rows],
            share,
            student[rows] % FOLDS,
            _penalties(past)[:, used],
        )
        held_out[rows] += near * guesses
    nearest = fitted[np.abs(STAGES[:, None] - STAGES[fitted]).argmin(axis=1)]
    return weights[nearest], held_out


def _penalties(past: Situations) -> Floats:
    """Candidates by predictors. The constant and the level are nearly free."""
    scores, summaries, courses = (block.shape[1] for block in (past.scores, past.summary, past.courses))
    sizes = (scores, 2, summaries - 2, courses)
    return np.array([np.repeat((3 * broad, 0.1, broad, single), sizes) for broad, single in PENALTIES])


def _ridge(x: Floats, y: Floats, share: Floats, fold: Ints, penalties: Floats) -> tuple[Floats, Floats]:
    """Cross-validate every candidate, and blend them by how well they did. Picking one would chase noise."""
    parts = [fold == index for index in range(FOLDS)]
    weighted = x * share[:, None]
    grams = np.array([weighted[part].T @ x[part] for part in parts])
    moments = np.array([weighted[part].T @ y[part] for part in parts])
    ridges = penalties[:, :, None] * np.eye(x.shape[1])

    def solve(gram: Floats, moment: Floats) -> Floats:
        return np.linalg.solve(gram + ridges, moment).astype(float)

    guesses = np.zeros((len(y), len(penalties)))
    for part, gram, moment in zip(parts, grams, moments, strict=True):
        guesses[part] = x[part] @ solve(grams.sum(axis=0) - gram, moments.sum(axis=0) - moment).T
    errors = share @ (guesses - y[:, None]) ** 2 + 1e-12
    blend = (errors.min() / errors) ** (share.sum() / 4)
    blend /= blend.sum()
    return blend @ solve(grams.sum(axis=0), moments.sum(axis=0)), guesses @ blend
