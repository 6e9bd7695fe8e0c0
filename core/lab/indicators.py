"""The few marks that signal a very good or a poor outcome: found in one half, and judged on the other."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from core.arrays import Bools, Floats
from core.lab.cuts import all_cuts
from core.lab.measures import wilson
from core.lab.predictors import Condition
from core.lab.results import RETAKES_REPLACE, IndicatorRule, ResultTable, plain_rows, rate
from core.lab.sample import LabSample
from core.lab.setup import WITHOUT_CUTS
from core.lab.splits import Partition
from core.records.graduates import SMALLEST_GROUP

EXTREME = 0.1  # The poor classes are the fewest from the bottom that hold this share; likewise the very good.
PER_YEAR = 2
BETA = 0.5  # In the F-measure: a false alarm weighs more than a miss.

IndicatorKind = Literal["warning", "honours"]


def find_indicators(sample: LabSample, halves: Partition, outcome: str) -> tuple[IndicatorRule, ...]:
    train = sample.take(halves.train)
    test = sample.take(halves.test)
    rules = []
    for kind, labels in _extremes(train, outcome).items():
        names = " or ".join(sample.classes[label] for label in labels)
        signals = {
            "class": f"graduated in class {names}",
            "high-low": f"graduated {names.lower()}",
            "completion": "left",
            "leaving": "left within a year",
        }[outcome]
        actual = np.isin(test.y, labels)
        for condition in _best_conditions(train, np.isin(train.y, labels), kind):
            caught = condition.holds(test.x)
            rules.append(
                IndicatorRule(
                    kind=kind,
                    predictors=sample.predictors.take([condition.column]),
                    condition=replace(condition, column=0),
                    signals=signals,
                    unseen=len(test),
                    caught=int(caught.sum()),
                    right=int(actual[caught].sum()),
                    with_outcome=int(actual.sum()),
                )
            )
    return tuple(rules)


def _extremes(train: LabSample, outcome: str) -> dict[IndicatorKind, list[int]]:
    labels = list(range(len(train.classes)))
    share = train.counts / len(train)
    poor = min(int((share[::-1].cumsum() < EXTREME).sum()) + 1, len(labels) - 1)
    good = min(int((share.cumsum() < EXTREME).sum()) + 1, len(labels) - poor)
    if outcome in WITHOUT_CUTS:
        return {"warning": labels[-poor:]}
    return {"warning": labels[-poor:], "honours": labels[:good]}


def _best_conditions(train: LabSample, wanted: Bools, kind: IndicatorKind) -> list[Condition]:
    """A few for each year, as a mark of year 2 warns nobody in year 1. Scores, where there are no courses."""
    found = []
    columns = list(enumerate(train.predictors.columns))
    for column, predictor in [pair for pair in columns if pair[1].year] or columns:
        # A grade may only warn by being low. Nothing says which end of a score is the good one.
        for meets in (False, True) if predictor.year is None else (kind == "honours",):
            found += [
                (f, Condition(column, value, meets))
                for f, value in _best_cut(train.x[:, column], wanted, meets)
            ]
    chosen = []
    per_year = Counter[int]()
    for _, condition in sorted(found, key=lambda pair: -pair[0]):
        year = train.predictors.columns[condition.column].year or 0
        per_year[year] += 1
        if per_year[year] <= PER_YEAR:
            chosen.append((year, condition))
    return [condition for _, condition in sorted(chosen, key=lambda pair: pair[0])]


def _best_cut(values: Floats, wanted: Bools, meets: bool) -> Iterator[tuple[float, float]]:
    """Its F-measure and its value, of the cuts that catch students who clearly differ from the rest."""
    known = ~np.isnan(values)
    cuts = all_cuts(values[known, None], wanted[known].astype(int), classes=2, least=SMALLEST_GROUP)
    side = (cuts.meets if meets else cuts.below).astype(int)
    right = side[:, 1]
    caught = side.sum(axis=1)
    measure = (1 + BETA**2) * right / (BETA**2 * wanted.sum() + caught)
    for cut in np.argsort(-measure, kind="stable"):
        if wilson(right[cut], caught[cut])[0] > wanted[known].mean():
            yield float(measure[cut]), float(cuts.value[cut])
            return


def indicator_table(rules: tuple[IndicatorRule, ...], halves: Partition) -> ResultTable:
    rows = []
    for rule in rules:
        enough = rule.caught >= SMALLEST_GROUP
        judged = (
            (rule.caught, rule.right / rule.caught, *wilson(rule.right, rule.caught))
            if enough
            else [None] * 4
        )
        found = rate(rule.right, rule.with_outcome) if enough else None
        rows.append((rule.text, rule.signals, *judged, rule.with_outcome / rule.unseen, found))
    return ResultTable(
        "Indicators",
        "Indicator marks",
        f"Derived from {len(halves.train):,} students and counted on {len(halves.test):,} others. “Right” has its 95% "
        f"interval; “Found” is the share of all students with that outcome whom the mark caught. {RETAKES_REPLACE}",
        {"Mark": "text", "Signals": "text", "Caught": "count"}
        | dict.fromkeys(("Right", "From", "To", "Among all", "Found"), "share"),
        plain_rows(rows),
    )
