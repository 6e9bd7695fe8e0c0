"""What a program's models say of its current students: the key courses, and the degree classes to expect."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.forecast.model import Forecasts
from core.outcomes.privacy import about
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.roadmap.model import PRIOR_GPA, Roadmap

MODEL = "current students"


@dataclass(frozen=True)
class KeyMinimum:
    year: int
    course: str
    title: str
    minimum: str
    points: float
    under: int  # Current students whose grade is under it, rounded by `about`.


@dataclass(frozen=True)
class Current:
    classes: dict[str, float]  # The share of enrolled students to expect in each degree class.
    minimums: tuple[KeyMinimum, ...]


def current(enrolled: Ledger, forecasts: Forecasts | None, roadmaps: Mapping[int, Roadmap]) -> Current:
    classes = {}
    if forecasts is not None and forecasts.comparable.sum() >= SMALLEST_GROUP:
        classes = {name: float(np.nanmean(chance)) for name, chance in forecasts.class_chances().items()}
    minimums = (key for year, roadmap in roadmaps.items() for key in _minimums(enrolled, year, roadmap))
    return Current(classes, tuple(minimums))


def _minimums(enrolled: Ledger, year: int, roadmap: Roadmap) -> list[KeyMinimum]:
    """By course, and the lowest first."""
    program = enrolled.records.program
    merit = program.policy.merit
    splits = {(node.split.on, node.split.at_least) for node in roadmap.nodes if node.split}
    found = []
    for code, grade in sorted(splits, key=lambda split: (split[0], merit(split[1].units))):
        if code == PRIOR_GPA:
            continue
        course = program.course_index[code]
        under = int((enrolled.merits([course]) < merit(grade.points)).sum())
        found.append(
            KeyMinimum(
                year=year,
                course=code,
                title=program.courses[course].title,
                minimum=grade.text,
                points=grade.points,
                under=about(under),
            )
        )
    return found
