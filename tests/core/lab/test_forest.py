import numpy as np
import pytest

from core.lab.forest import FORESTS, new_forest, out_of_bag

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 4))
Y = np.digitize(X[:, 2] + 0.5 * X[:, 0] + RANDOM.normal(0, 0.3, 200), [-0.5, 0.5])


def fitted(name, trees, y=Y):
    return new_forest(name, trees=trees, seed=0).fit(X, y)


@pytest.mark.parametrize("name", FORESTS)
def test_the_curves_equal_a_recount_of_the_out_of_bag_votes(name):
    forest = fitted(name, 12)
    found = out_of_bag(forest, X, Y, seed=0)
    votes = np.zeros((200, 3))
    for index, (tree, drawn) in enumerate(zip(forest.estimators_, forest.estimators_samples_, strict=True)):
        for student in set(range(200)) - set(drawn):
            votes[student] += tree.predict_proba(X[[student]])[0]
        judged = votes.any(axis=1)
        wrong = votes.argmax(axis=1) != Y
        by_class = [wrong[judged & (label == Y)].mean() for label in range(3)]
        assert found.errors[index] == pytest.approx([wrong[judged].mean(), *by_class])


@pytest.mark.parametrize("name", FORESTS)
def test_error_and_importances_agree_with_scikit_learns_own(name):
    forest = new_forest(name, trees=150, seed=0).set_params(oob_score=True).fit(X, Y)
    found = out_of_bag(forest, X, Y, seed=0)
    assert found.errors[-1, 0] == pytest.approx(1 - forest.oob_score_)
    shares = found.gini_decrease / found.gini_decrease.sum()
    assert shares == pytest.approx(forest.feature_importances_, abs=0.002)
    assert np.argsort(-found.accuracy_decrease)[:2].tolist() == [2, 0]
    assert found.accuracy_decrease[[1, 3]] == pytest.approx(0, abs=0.015)


def test_a_class_that_nobody_has_does_not_shift_the_others():
    plain = out_of_bag(fitted("bagging", 10), X, Y, seed=0)
    spaced = out_of_bag(fitted("bagging", 10, 2 * Y), X, 2 * Y, seed=0)
    assert spaced.errors[:, [0, 1, 3, 5]] == pytest.approx(plain.errors)
    assert np.isnan(spaced.errors[:, [2, 4]]).all()


def test_a_fully_grown_tree_removes_all_the_gini_impurity():
    impurity = len(Y) * (1 - ((np.bincount(Y) / len(Y)) ** 2).sum())
    found = out_of_bag(fitted("bagging", 20), X, Y, seed=0)
    assert found.gini_decrease.sum() == pytest.approx(impurity, rel=0.02)
