"""From a study and a splitting value to the roadmap that people see, and how precise it is."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.errors import NotEnoughHistory
from core.roadmap.model import GradeSplit, Past, Roadmap, merit_span
from core.roadmap.study import Levels, Study
from core.trees.tree import Node

NO_VARIATION = 1e-9  # A sum of squares this small is only rounding error.


@dataclass(frozen=True)
class Precision:
    """Measured on the test students, before the roadmap took them in."""

    levels: Levels
    errors: Floats  # Estimated less actual final GPA, in ascending order.
    correlation: float

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))


@dataclass(frozen=True)
class _Place:
    """A node of the pruned tree, with the rows of the sample that come to it."""

    rows: Ints
    parent: int  # The fork above it.
    floor: dict[int, int]  # By column, the least step that comes here,
    ceiling: dict[int, int]  # and the least that no longer does.
    fork: int  # -1 for a leaf.


def correlation(predicted: Floats, actual: Floats) -> Floats:
    """Pearson's, for each column of predictions. NaN where either side does not vary."""
    predicted = predicted - predicted.mean(axis=0)
    actual = actual - actual.mean()
    scale = np.sqrt((predicted**2).sum(axis=0) * (actual @ actual))
    pearson: Floats = actual @ predicted / np.where(scale > NO_VARIATION, scale, np.nan)
    return pearson


def publish(study: Study, splitting: int | None = None) -> tuple[Roadmap, Precision]:
    sample = study.sample
    splitting = splitting or study.automatic
    _, known, test = sample.parts
    levels = study.levels(splitting)
    kept = levels.kept.copy()
    base = study.slope * sample.filled_prior
    outcome = sample.final_merit - base

    predicted = base.copy()
    for place in _monotone(study, kept, outcome, known.stop):
        if place.fork < 0:
            predicted[place.rows] += outcome[place.rows[place.rows < known.stop]].mean()
    predicted = predicted[test].clip(*merit_span(sample.policy))
    actual = sample.final_merit[test]
    precision = Precision(
        levels=levels,
        errors=np.sort(sample.policy.from_merit(predicted) - sample.policy.from_merit(actual)),
        correlation=float(correlation(predicted[:, None], actual)[0]),
    )

    # The roadmap's GPAs and counts are those of all past students, so that its sentences are true as worded.
    places = _monotone(study, kept, outcome, len(outcome))
    if len(places) == 1:
        if splitting > study.automatic:
            raise NotEnoughHistory(f"A splitting value of {splitting} leaves no fork. Choose a smaller one.")
        what = "term" if sample.by_terms else "course"
        known_prior = " once the prior GPA is known" if study.slope else ""
        raise NotEnoughHistory(
            f"Among {len(outcome):,} past students, no year-{sample.year} {what} reliably tells a higher "
            f"{sample.outcome.noun} from a lower one{known_prior}. More cohorts may show one."
        )
    nodes = _nodes(study, places, outcome)
    used = {node.split.on for node in nodes if node.split}
    roadmap = Roadmap(
        nodes=nodes,
        year=sample.year,
        kind=sample.kind,
        policy=sample.policy,
        outcome=sample.outcome,
        by_terms=sample.by_terms,
        lines=sample.lines,
        slope=study.slope,
        typical_prior_merit=sample.typical_prior_merit,
        splitting=splitting,
        stability={on: stability for on, stability in study.stability.items() if on in used},
        past=_past(study, places, outcome),
        tracks=sample.tracks,
        other_tracks=study.other_tracks,
    )
    return roadmap, precision


def _places(study: Study, kept: Bools) -> list[_Place]:
    """In preorder, the `below` side first."""
    tree = study.tree
    steps = study.sample.steps
    places = []

    def visit(fork: int, rows: Ints, parent: int, floor: dict[int, int], ceiling: dict[int, int]) -> None:
        fork = fork if 0 <= fork < len(kept) and kept[fork] else -1
        places.append(_Place(rows=rows, parent=parent, floor=floor, ceiling=ceiling, fork=fork))
        if fork >= 0:
            column = int(tree.column[fork])
            step = int(tree.step[fork])
            meets = steps[rows, column] >= step
            visit(int(tree.below[fork]), rows[~meets], fork, floor, ceiling | {column: step})
            visit(int(tree.meets[fork]), rows[meets], fork, floor | {column: step}, ceiling)

    visit(0, np.arange(len(steps)), parent=-1, floor={}, ceiling={})
    return places


def _monotone(study: Study, kept: Bools, outcome: Floats, students: int) -> list[_Place]:
    """Drop forks from `kept` until, by the first so many students' means, no better grade does worse."""
    while True:
        places = _places(study, kept)
        leaves = [place for place in places if place.fork < 0]
        means = [outcome[leaf.rows[leaf.rows < students]].mean() for leaf in leaves]
        at_fault = {
            leaf.parent
            for start, low in enumerate(leaves)
            for end, high in enumerate(leaves[start + 1 :], start + 1)
            if means[start] > means[end] and _can_rise(low, high)
            for leaf in (low, high)
        }
        if not at_fault:
            return places
        kept[min(at_fault, key=lambda fork: (study.tree.forks.students[fork], fork))] = False


def _can_rise(low: _Place, high: _Place) -> bool:
    """Whether raising grades alone can take a student from one leaf to the other."""
    return all(low.floor.get(column, 0) < ceiling for column, ceiling in high.ceiling.items())


def _nodes(study: Study, places: list[_Place], outcome: Floats) -> tuple[Node[GradeSplit, float], ...]:
    return tuple(
        Node(
            id=index,
            students=len(place.rows),
            outcome=float(outcome[place.rows].mean()),
            split=_split(study, places, place.fork) if place.fork >= 0 else None,
        )
        for index, place in enumerate(places)
    )


def _split(study: Study, places: list[_Place], fork: int) -> GradeSplit:
    sample = study.sample
    column = int(study.tree.column[fork])
    grade = sample.grade(column, int(study.tree.step[fork]))
    below, meets = (child for child, place in enumerate(places) if place.parent == fork)
    return GradeSplit(
        on=sample.columns[column],
        merit=sample.policy.merit(grade.points),
        below=below,
        meets=meets,
        at_least=grade,
    )


def _past(study: Study, places: list[_Place], level: Floats) -> Past:
    sample = study.sample
    leaf = np.zeros(len(sample.steps), dtype=np.uint8)
    met = np.zeros(len(sample.steps), dtype=np.uint32)
    for index, place in enumerate(places):
        if place.fork < 0:
            leaf[place.rows] = index
            meets_each = sample.steps[:, list(place.floor)] >= list(place.floor.values())
            met[meets_each.all(axis=1)] |= 1 << index
    order = np.argsort(level, kind="stable")
    return Past(level=level[order], final_merit=sample.final_merit[order], leaf=leaf[order], met=met[order])
