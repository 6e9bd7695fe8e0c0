"""The one validation loop. Whatever is learned, medians and selections too, comes from a training part."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.errors import NotEnoughHistory
from core.lab.measures import Confusion
from core.lab.models import candidates, leaf_size, learn
from core.lab.sample import LabSample
from core.lab.selection import oversample, select
from core.lab.setup import LABELS, TREATMENTS, Setup
from core.lab.splits import Partition, folds
from core.progress import Progress, unreported

INNER_FOLDS = 3


@dataclass(frozen=True)
class Tested:
    """One model's answers over all splits. Every model has the same students in the same order."""

    right: Bools
    test: Confusion
    train: Confusion
    by_split: list[tuple[int, int]]  # Hits and students.


@dataclass(frozen=True)
class LabTrial:
    tested: dict[str, Tested]
    kept: Ints  # Per predictor: in how many splits it was used.
    unfit: dict[str, str]  # Models that some training part was too thin for, and why.


def validate(
    sample: LabSample,
    splits: list[Partition],
    names: list[str],
    setup: Setup,
    treatment: str = "",
    progress: Progress = unreported,
) -> LabTrial:
    answers: dict[str, list[tuple[Ints, Ints]]] = {name: [] for name in names}
    kept = np.zeros(len(sample.predictors), dtype=int)
    unfit = dict[str, str]()
    for index, split in enumerate(splits):
        seen = sample.take(split.train)
        train = seen.filled_from(seen)
        test = sample.take(split.test).filled_from(seen)
        columns = select(treatment, train, leaf_size(train, setup), setup.keep)
        kept[columns] += 1
        train = train.narrow(columns)
        test = test.narrow(columns)
        lessons = oversample(train) if treatment == "oversample" else train
        for place, name in enumerate(name for name in names if name not in unfit):
            doing = ", ".join(filter(None, (TREATMENTS.get(treatment), split.name, LABELS[name])))
            progress((index + place / len(names)) / len(splits), doing)
            try:
                classify = learn(name, lessons, tuned(name, train, setup))
            except NotEnoughHistory as missing:
                unfit[name] = str(missing)
            else:
                answers[name].append((classify(train), classify(test)))
    return LabTrial(
        {name: _tested(sample, splits, answers[name]) for name in names if name not in unfit}, kept, unfit
    )


def tuned(name: str, train: LabSample, setup: Setup) -> Setup:
    choices = candidates(name, train, setup)
    if len(choices) == 1:
        return setup

    def accuracy(choice: Setup) -> float:
        inner = folds(train.y, INNER_FOLDS, setup.seed)
        return validate(train, inner, [name], choice).tested[name].test.accuracy

    return max(choices, key=accuracy)


def _tested(sample: LabSample, splits: list[Partition], answers: list[tuple[Ints, Ints]]) -> Tested:
    y = sample.y
    classes = len(sample.classes)
    on_train, on_test = map(np.concatenate, zip(*answers, strict=True))
    trained = np.concatenate([s.train for s in splits])
    tested = np.concatenate([s.test for s in splits])
    return Tested(
        on_test == y[tested],
        Confusion.of(y[tested], on_test, classes),
        Confusion.of(y[trained], on_train, classes),
        [(int((said == y[s.test]).sum()), len(said)) for s, (_, said) in zip(splits, answers, strict=True)],
    )
