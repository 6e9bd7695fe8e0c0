"""Who trains a model and who tests it."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from core.arrays import Bools, Ints, Texts
from core.errors import NotEnoughHistory
from core.lab.sample import LabSample
from core.lab.setup import Setup
from core.records.terms import term_time
from core.words import count

SMALLEST_COHORT = 50
MOST_WITHOUT_COHORT = 0.5  # From this share on, testing by cohort would leave out too many students.


@dataclass(frozen=True)
class Partition:
    name: str
    train: Ints
    test: Ints


@dataclass(frozen=True)
class Validation:
    kind: str
    words: str
    splits: list[Partition]  # No student is tested twice.
    halves: Partition  # One even split, for what is derived once and then checked.


def pooled_cohorts(cohort: Texts) -> dict[str, Ints]:
    """Cohorts in time order, a small one pooled with those after it (the last with those before)."""
    pools = list[list[str]]()
    names = sorted(set(cohort) - {""}, key=lambda c: (term_time(c) or math.inf, c))
    waiting: list[str] = []
    for name in names:
        waiting.append(name)
        if np.isin(cohort, waiting).sum() >= SMALLEST_COHORT:
            pools.append(waiting)
            waiting = []
    if pools:
        pools[-1] += waiting
    return {
        "–".join(dict.fromkeys((pool[0], pool[-1]))): np.flatnonzero(np.isin(cohort, pool)) for pool in pools
    }


def folds(y: Ints, number: int, seed: int) -> list[Partition]:
    place = _dealt(y, seed) % number
    return [_parted(f"Fold {fold + 1}", place == fold) for fold in range(min(number, len(y)))]


def random_split(y: Ints, test_percent: int, seed: int) -> Partition:
    place = _dealt(y, seed)
    return _parted("Random split", (place + 1) * test_percent // 100 > place * test_percent // 100)


def _dealt(y: Ints, seed: int) -> Ints:
    """Each student's place in a queue, class by class. Unlike scikit-learn's, it takes a class of one."""
    return np.argsort(np.lexsort((np.random.default_rng(seed).random(len(y)), y)))


def _parted(name: str, tested: Bools) -> Partition:
    return Partition(name, np.flatnonzero(~tested), np.flatnonzero(tested))


def choose_validation(sample: LabSample, setup: Setup) -> Validation:
    kind = setup.validation
    y = sample.y
    cohort = sample.cohort
    pools = pooled_cohorts(cohort)
    if kind == "auto":
        # The newest cohort is nearly always short of graduates, so the usual cohort decides.
        sizes = np.unique(cohort.astype(str), return_counts=True)[1]
        fits = (
            len(pools) > 1
            and np.median(sizes) >= SMALLEST_COHORT
            and (cohort == "").mean() < MOST_WITHOUT_COHORT
        )
        kind = "cohorts" if fits else "k-fold"
    if kind == "cohorts":
        return _by_cohort(pools, (cohort == "").sum())
    halves = random_split(y, test_percent=50, seed=setup.seed)
    if kind == "split":
        words = f"Trained on a random {100 - setup.test_percent}% of the students and tested on the rest."
        return Validation(kind, words, [random_split(y, setup.test_percent, setup.seed)], halves)
    words = f"Tested by {setup.folds}-fold cross-validation."
    return Validation(kind, words, folds(y, setup.folds, setup.seed), halves)


def _by_cohort(pools: dict[str, Ints], without_cohort: int) -> Validation:
    if len(pools) < 2:
        raise NotEnoughHistory(
            f"Testing on the next cohort needs two cohorts, or pools of them, with {SMALLEST_COHORT} "
            "students each. Choose k-fold or a random split."
        )
    splits = [Partition(f"{a} to {b}", pools[a], pools[b]) for a, b in pairwise(pools)]
    words = f"Trained on each cohort and tested on the next, in {count(len(splits), 'pair')}; "
    words += f"cohorts under {SMALLEST_COHORT} students are pooled."
    if without_cohort:
        words += f" That leaves out {count(without_cohort, 'student')} with no cohort."
    rows = list(pools.values())
    half = len(pools) // 2
    halves = Partition("Earlier to later cohorts", np.concatenate(rows[:half]), np.concatenate(rows[half:]))
    return Validation("cohorts", words, splits, halves)
