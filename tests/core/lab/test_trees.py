import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier

from core.lab import cuts
from core.lab.trees import DEEPEST, TREES, grow, tree_fit
from tests.core.lab.samples import filled, scored, simulated


def noisy(seed):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, 200))
    return filled(scored(np.clip(3 + 0.4 * a + 0.3 * b + random.normal(0, 0.2, 200), 0, 4), a=a, b=b, c=c))


def by_hand(criterion, below, meets):
    both, sides = below + meets, (below, meets)
    gain = both.sum() * stats.entropy(both) - sum(side.sum() * stats.entropy(side) for side in sides)
    if criterion is cuts.chi_squared:
        return stats.chi2_contingency(np.array(sides)[:, both > 0], correction=False).statistic
    if criterion is cuts.gain_ratio:
        return gain / stats.entropy([side.sum() for side in sides])
    return gain if criterion is cuts.information_gain else below.max() + meets.max() - both.max()


@pytest.mark.parametrize(
    "criterion", [cuts.information_gain, cuts.gain_ratio, cuts.accuracy, cuts.chi_squared]
)
def test_the_best_cut_is_the_one_that_brute_force_finds(criterion):
    random = np.random.default_rng(1)
    x, y = random.integers(0, 7, (60, 3)).astype(float), random.integers(0, 3, 60)
    sides = {
        (column, value): [np.bincount(y[side], minlength=3) for side in (values < value, values >= value)]
        for column, values in enumerate(x.T)
        for value in set(values)
        if 10 <= (values < value).sum() <= 50
    }
    gains = {cut: by_hand(cuts.information_gain, *pair) for cut, pair in sides.items()}
    least = np.mean([*gains.values()]) if criterion is cuts.gain_ratio else 0
    scores = {cut: by_hand(criterion, *pair) for cut, pair in sides.items() if gains[cut] >= least}
    condition, score = cuts.best_cut(x, y, 3, 10, criterion)
    assert score == pytest.approx(max(scores.values())) == scores[condition.column, condition.value]


@pytest.mark.parametrize(
    ("name", "library", "ours"),
    [("tree-gini", "gini", cuts.gini), ("tree-information-gain", "entropy", cuts.information_gain)],
)
def test_our_grower_and_the_converted_tree_both_classify_as_scikit_learn_does(name, library, ours):
    sample = noisy(0)
    model = DecisionTreeClassifier(criterion=library, min_samples_leaf=15, max_depth=DEEPEST, random_state=0)
    expected = model.fit(sample.x, sample.y).predict(sample.x).tolist()
    assert TREES[name](sample, 15).predict(sample.x).tolist() == expected
    assert grow(ours, sample, 15).predict(sample.x).tolist() == expected


@pytest.mark.parametrize("name", TREES)
def test_each_leaf_is_large_enough_and_its_sentence_covers_exactly_its_students(name):
    sample = filled(simulated())
    tree = TREES[name](sample, 12)
    assert len(tree.leaves) > 1
    for leaf in tree.leaves:
        covered = np.all([condition.holds(sample.x) for condition in tree.conditions(leaf)], axis=0)
        assert covered.tolist() == (tree.stops(sample.x) == leaf).tolist()
        assert covered.sum() == tree.nodes[leaf].students >= 12


def test_a_gap_stops_a_student_at_its_fork():
    sample = noisy(1)
    assert TREES["tree-gini"](sample, 20).stops(np.full((1, 3), np.nan)).tolist() == [0]


def test_a_german_tree_asks_for_low_marks_for_the_high_class():
    tree = TREES["tree-gini"](filled(simulated(scale="german"), outcome="high-low"), 80)
    low, high = (tree.sentence(leaf) for leaf in tree.leaves)
    assert " is worse than " in low and low.endswith("THEN Low")
    assert high.endswith(" or better THEN High") and " -" not in high


def test_deviance_is_twice_the_summed_log_loss():
    sample = filled(simulated(), outcome="high-low")
    tree, students = TREES["tree-gini"](sample, 20), len(sample)
    shares = np.array([np.divide(node.outcome, node.students) for node in tree.nodes])
    residual, null = (
        2 * log_loss(sample.y, shares[at], normalize=False) for at in (tree.stops(sample.x), [0] * students)
    )
    fit = tree_fit(tree)
    assert fit.residual_mean_deviance == pytest.approx(residual / (students - len(tree.leaves)))
    assert fit.pseudo_r2 == pytest.approx(1 - residual / null)
    assert fit.misclassification == pytest.approx((tree.predict(sample.x) != sample.y).mean())
