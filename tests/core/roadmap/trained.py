"""Simulated programs with their roadmaps, trained once for all the tests."""

from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np

from core.records.graduates import FINAL
from core.records.ledger import Ledger, StudentLedger
from core.records.presets import PRESETS
from core.records.program import Grade
from core.records.units import to_units
from core.roadmap.line import YearResults, fit_lines
from core.roadmap.model import GradeSplit, Past, Roadmap
from core.roadmap.training import train_roadmaps
from core.simulate import simulate
from core.trees.tree import Node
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
    return StudentLedger(records_of([("S", *grade) for grade in grades], replace(policy, **changes), COURSES))


def small_roadmap(first, second, year=1, kind="courses", scale="4.0"):
    """`first` leads to 2.5 or on to `second`, which leads to 3.0 or 3.6. Each is (course, text, points)."""
    policy = PRESETS[scale]

    def split(on, text, points, *, below, meets):
        grade = Grade(text, to_units(Decimal(points)))
        return GradeSplit(on, policy.merit(grade.points), below, meets, grade)

    gpas = (2.0, 2.5, 1.7, 2.0, 1.4) if policy.lower_is_better else (3.0, 2.5, 3.3, 3.0, 3.6)
    levels = policy.merit(np.array(gpas))
    splits = {0: split(*first, below=1, meets=2), 2: split(*second, below=3, meets=4)}
    leaf = np.repeat([1, 3, 4], 10)
    met = np.repeat([0b10, 0b1010, 0b11010], 10)
    final = (levels[leaf] + np.tile([-0.3, 0.3], 15)).round(2)
    order = np.argsort(final)
    return Roadmap(
        nodes=tuple(Node(i, n, levels[i], splits.get(i)) for i, n in enumerate((30, 10, 20, 10, 10))),
        year=year,
        kind=kind,
        policy=policy,
        outcome=FINAL,
        by_terms=False,
        lines=fit_lines(YearResults(prior=np.full(30, np.nan), average=levels[leaf], final=final), policy),
        slope=0.0,
        typical_prior_merit=policy.merit(3.0),
        splitting=20,
        stability={},
        past=Past(level=final[order], final_merit=final[order], leaf=leaf[order], met=met[order]),
    )
