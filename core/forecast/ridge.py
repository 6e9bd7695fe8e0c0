"""Ridge regression whose penalty is chosen by cross-validation over students."""

import numpy as np

from core.arrays import Floats, Ints

FOLDS = 10


def once_each(student: Ints, weight: Floats) -> Floats:
    """These weights, scaled so that a student counts once at most, however many snapshots they have."""
    return weight / np.maximum(np.bincount(student, weight), 1.0)[student]


def fit_ridge(
    x: Floats, y: Floats, student: Ints, weight: Floats, penalties: Floats
) -> tuple[Floats, Floats]:
    """The weights, and each row's value by weights fitted without its student.

    `penalties` is candidates by columns. They are blended by how well they do, as picking one chases noise.
    """
    share, folds = once_each(student, weight), [student % FOLDS == fold for fold in range(FOLDS)]
    weighted = x * share[:, None]
    grams = np.array([weighted[fold].T @ x[fold] for fold in folds])
    moments = np.array([weighted[fold].T @ y[fold] for fold in folds])
    ridges = penalties[:, :, None] * np.eye(x.shape[1])

    def solve(gram: Floats, moment: Floats) -> Floats:
        return np.linalg.solve(gram + ridges, moment).astype(float)

    guesses = np.zeros((len(y), len(penalties)))
    for fold, gram, moment in zip(folds, grams, moments, strict=True):
        guesses[fold] = x[fold] @ solve(grams.sum(axis=0) - gram, moments.sum(axis=0) - moment).T
    errors = share @ (guesses - y[:, None]) ** 2 + 1e-12
    blend = (errors.min() / errors) ** (share.sum() / 4)
    blend /= blend.sum()
    return blend @ solve(grams.sum(axis=0), moments.sum(axis=0)), guesses @ blend
