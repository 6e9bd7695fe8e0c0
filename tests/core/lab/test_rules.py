import numpy as np

from core.lab.results import if_then
from core.lab.rules import cover, predict
from tests.core.lab.samples import filled, scored, simulated


def test_covering_recovers_a_planted_rule():
    a, b, noise = np.random.default_rng(0).integers(0, 10, (3, 300))
    sample = filled(scored(np.where((a >= 5) & (b >= 3), 3.6, 2.2), a=a, b=b, noise=noise))
    rules = cover(sample, 10)
    assert predict(rules, sample.x).tolist() == sample.y.tolist()
    sentences = [
        if_then(sample.predictors, rule.conditions, sample.classes[rule.predicted]) for rule in rules
    ]
    assert sentences == ["IF a is under 5 THEN D", "IF b is 3 or more THEN A", "OTHERWISE D"]


def test_each_student_is_counted_under_the_first_rule_that_fits():
    sample = filled(simulated())
    rules = cover(sample, 10)
    assert sum(rule.covered for rule in rules) == len(sample)
    assert sum(rule.right for rule in rules) == (predict(rules, sample.x) == sample.y).sum()
    assert min(rule.covered for rule in rules) >= 10
