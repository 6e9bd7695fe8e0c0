import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from core.forecast.ridge import FOLDS, fit_ridge

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 20))
STUDENT = np.arange(200) // 2


def test_one_candidate_gives_what_scikit_learn_does_with_each_student_counted_once():
    y = X[:, 0] + RANDOM.normal(size=200)
    weights, held_out = fit_ridge(X, y, STUDENT, np.ones(200), np.full((1, 20), 3.0))
    reference = Ridge(alpha=6, fit_intercept=False)
    assert weights == pytest.approx(reference.fit(X, y).coef_)
    assert held_out == pytest.approx(
        cross_val_predict(reference, X, y, groups=STUDENT % FOLDS, cv=LeaveOneGroupOut())
    )


def test_cross_validation_keeps_a_signal_and_shrinks_noise_away():
    candidates = np.outer([0.1, 1e9], np.ones(20))
    signal, _ = fit_ridge(X, X[:, 0], STUDENT, np.ones(200), candidates)
    noise, _ = fit_ridge(X, np.random.default_rng(1).normal(size=200), STUDENT, np.ones(200), candidates)
    assert signal[0] == pytest.approx(1, abs=0.01)
    assert np.abs(noise).max() < 0.05
