import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from core.lab.forest import FORESTS, grow_forest, out_of_bag, vote

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(200, 4))
Y = np.digitize(X[:, 2] + 0.5 * X[:, 0] + RANDOM.normal(0, 0.3, 200), [-0.5, 0.5])


@pytest.mark.parametrize("name", FORESTS)
def test_the_curves_equal_a_recount_of_the_out_of_bag_votes(name):
    votes, found = np.zeros((200, 3)), out_of_bag(name, X, Y, 12, seed=1)
    for trees, member in enumerate(grow_forest(name, X, Y, 12, seed=1)):
        for student in member.out_of_bag:
            votes[student, member.predict(X[[student]].astype(np.float32))] += 1
        judged, wrong = votes.any(axis=1), votes.argmax(axis=1) != Y
        by_class = [wrong[judged & (label == Y)].mean() for label in range(3)]
        assert found.errors[trees] == pytest.approx([wrong[judged].mean(), *by_class])


@pytest.mark.parametrize("name", FORESTS)
def test_error_and_importances_agree_with_scikit_learns_forest(name):
    library = RandomForestClassifier(150, max_features=FORESTS[name], oob_score=True, random_state=0).fit(
        X, Y
    )
    found = out_of_bag(name, X, Y, 150, seed=0)
    assert found.errors[-1, 0] == pytest.approx(1 - library.oob_score_, abs=0.04)
    assert found.gini_decrease / found.gini_decrease.sum() == pytest.approx(
        library.feature_importances_, abs=0.03
    )
    assert np.argsort(-found.accuracy_decrease)[:2].tolist() == [2, 0]
    assert found.accuracy_decrease[[1, 3]] == pytest.approx(0, abs=0.015)


def test_a_class_that_nobody_has_does_not_shift_the_others():
    assert set(vote(list(grow_forest("bagging", X, 2 * Y, 10, 0)), X, 5)) == {0, 2, 4}


def test_a_fully_grown_tree_removes_all_the_gini_impurity():
    impurity = len(Y) * (1 - ((np.bincount(Y) / len(Y)) ** 2).sum())
    assert out_of_bag("bagging", X, Y, 20, seed=0).gini_decrease.sum() == pytest.approx(impurity, rel=0.02)
