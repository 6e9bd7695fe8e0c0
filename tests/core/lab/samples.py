"""Studies whose right answer is known."""

from dataclasses import replace
from functools import cache

import numpy as np

from core.lab.sample import draw_sample
from core.lab.setup import Setup
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import Status, Students
from core.records.units import UNIT
from core.simulate import simulate
from tests.build import records_of

QUICK = {"trees": 10, "iterations": 5, "folds": 3}


@cache
def simulated(students=400, scale="4.0"):
    return Ledger(simulate("Test", students, policy=PRESETS[scale]))


def scored(gpas, scale="4.0", cohort=None, **scores):
    """Graduates with scores and a final GPA, and no courses."""
    count = len(gpas)
    people = Students.named(
        [f"{number:05}" for number in range(count)],
        status=np.full(count, Status.GRADUATED, dtype=np.int8),
        status_given=np.ones(count, dtype=bool),
        recorded_gpa=np.round(np.array(gpas) * UNIT).astype(np.int64),
        cohort=np.array([""] * count if cohort is None else cohort, dtype=object),
        scores={name: np.array(values, dtype=float) for name, values in scores.items()},
    )
    return Ledger(replace(records_of([], PRESETS[scale]), students=people))


def filled(ledger, year=2, **choices):
    sample, _ = draw_sample(ledger, Setup(year, **choices))
    return sample.filled_from(sample)


def table(run, title, model=""):
    return next(table for table in run.tables if (table.title, table.model) == (title, model))
