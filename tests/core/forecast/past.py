"""Simulated histories that several tests share, each made once."""

from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np

from core.forecast.training import fit_forecaster
from core.records.graduates import graduates
from core.records.ledger import Ledger, StudentLedger
from core.records.presets import PRESETS
from core.records.records import Attempts, Records, Status, Students
from core.records.units import UNIT
from core.simulate import simulate

POLICIES = {
    "letters": PRESETS["4.0"],
    "german": PRESETS["german"],
    "weighted": replace(PRESETS["0-100"], repeats="all", year_weights=tuple(map(Decimal, (0, 20, 30, 50)))),
    "capped": replace(PRESETS["4.3"], cap=Decimal(4)),
}
SEEN = 400


@cache
def history(policy="letters"):
    """A program's records, its graduates, a forecaster fitted on some of them, and the positions of the rest."""
    records = simulate("Simulated", 2400, 7, policy=POLICIES[policy])
    past = graduates(Ledger(records))
    order = np.random.default_rng(1).permutation(len(past))
    return records, past, fit_forecaster(past.take(order[:SEEN])), order[SEEN:]


def enrolled(records):
    return Ledger(records.take(records.students.status == Status.ENROLLED))


def with_grades(records, grade, courses):
    """One enrolled student with this grade in the program's first courses, and no scores."""
    program, rows = records.program, np.arange(courses)
    mark = np.full(courses, program.marks.index(grade))
    attempts = Attempts.of(student=rows * 0, course=rows, mark=mark, term=rows // 4)
    return StudentLedger(Records(program, Students.named(["X"]), attempts))


def scores_only(program, scores, final):
    count = len(final)
    students = Students.named(
        [f"{n:05}" for n in range(count)],
        status=np.full(count, Status.GRADUATED),
        recorded_gpa=np.round(final * UNIT).astype(int),
        scores=scores,
    )
    return Records(program, students, Attempts.none())


def without_graduates(records):
    """Only those who are still enrolled, in a degree whose length is stated."""
    program = replace(records.program, given=frozenset({"years", "credits_to_graduate"}))
    return replace(enrolled(records).records, program=program)
