"""Simulated programs with their roadmaps, trained once for all the tests."""

from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np

from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Grade
from core.records.units import to_units
from core.roadmap.model import Node, Past, Roadmap, Split
from core.roadmap.training import train_roadmaps
from core.simulate import simulate
from tests.build import listed_course, records_of

SCALES = ("4.0", "german", "0-10")
COURSES = [listed_course(code, year=int(code[1])) for code in ("A1", "B1", "C1", "A2", "B2", "A3")]


@cache
def trained(scale="4.0", students=600):
    ledger = Ledger(simulate("Simulated", students, seed=len(scale), policy=PRESETS[scale]))
    return ledger, train_roadmaps(ledger, {})


def roadmaps(scale):
    return [model for model in trained(scale)[1].values() if isinstance(model, Roadmap)]


def student(*grades, policy=PRESETS["4.0"], **changes):
    """One student of a three-year program, from (course, grade) pairs in the order in which they were earned."""
    return Ledger(records_of([("S", *grade) for grade in grades], replace(policy, **changes), COURSES))


def small_roadmap(first, second, year=1, kind="courses", sign=1):
    """`first` leads to 2.5 or on to `second`, which leads to 3.0 or 3.6. Each is (course, text, points)."""
    (on, grade), (next_on, next_grade) = (
        (fork[0], Grade(fork[1], to_units(Decimal(fork[2])))) for fork in (first, second)
    )
    levels = (3.0, 2.5, 3.3, 3.0, 3.6) if sign > 0 else (2.0, 2.5, 1.7, 2.0, 1.4)
    splits = {0: Split(on, grade, 1, 2), 2: Split(next_on, next_grade, 3, 4)}
    nodes = tuple(Node(i, n, levels[i], splits.get(i)) for i, n in enumerate((30, 10, 20, 10, 10)))
    leaf = np.repeat([1, 3, 4], 10)
    final = (np.take(levels, leaf) + np.tile([-0.3, 0.3], 15)).round(2)
    order = np.argsort(sign * final)
    past = Past(sign * final[order], final[order], leaf[order], np.repeat([0b10, 0b1010, 0b11010], 10)[order])
    return Roadmap(year, kind, sign, (0.0, 4.0), nodes, 0.0, 3.0, 20, {}, past)
