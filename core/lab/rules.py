"""Rule induction by sequential covering: learn a rule, set its students aside, and learn the next."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.lab.cuts import best_cut, information_gain
from core.lab.measures import wilson
from core.lab.predictors import Condition
from core.lab.sample import LabSample

MOST_RULES = 40
MOST_CONDITIONS = 4


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    predicted: int
    covered: int  # Of the students whom no earlier rule took.
    right: int

    def covers(self, x: Floats) -> Bools:
        covered = np.ones(len(x), dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(x)
        return covered


def cover(sample: LabSample, least: int) -> list[Rule]:
    """The first rule that fits a student decides. The last has no condition."""
    rules = list[Rule]()
    x = sample.x
    y = sample.y
    while len(rules) < MOST_RULES - 1 and (rule := _learn_one(x, y, len(sample.classes), least)):
        rules.append(rule)
        left = ~rule.covers(x)
        x = x[left]
        y = y[left]
    return [*rules, _rule((), y)]


def predict(rules: list[Rule], x: Floats) -> Ints:
    return np.select([rule.covers(x) for rule in rules], [rule.predicted for rule in rules])


def _learn_one(x: Floats, y: Ints, classes: int, least: int) -> Rule | None:
    """Add the cut of most information gain and follow its surer side, while the rule gets surer."""
    best = None
    conditions = tuple[Condition, ...]()
    while len(conditions) < MOST_CONDITIONS and (found := best_cut(x, y, classes, least, information_gain)):
        sides = (found[0], found[0].opposite)
        rule = max((_rule((*conditions, side), y[side.holds(x)]) for side in sides), key=_sureness)
        if best and _sureness(rule) <= _sureness(best):
            break
        best = rule
        conditions = rule.conditions
        kept = rule.conditions[-1].holds(x)
        x = x[kept]
        y = y[kept]
    return best


def _rule(conditions: tuple[Condition, ...], y: Ints) -> Rule:
    counts = np.bincount(y)
    return Rule(conditions, int(counts.argmax()), len(y), int(counts.max()))


def _sureness(rule: Rule) -> float:
    """The low end of the accuracy's interval, which rewards coverage as well as accuracy."""
    return wilson(rule.right, rule.covered)[0]
