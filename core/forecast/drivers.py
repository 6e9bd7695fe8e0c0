"""Which of a student's grades move their forecast most."""

from dataclasses import dataclass, replace

import numpy as np

from core.forecast.model import SHOWS, Forecaster
from core.records.ledger import Ledger, StudentLedger
from core.records.records import NOT_GIVEN


@dataclass(frozen=True)
class Driver:
    where: str  # A course's code and title, or the name of a term that has only a GPA.
    grades: tuple[str, ...]  # Several, where a course was failed more than once.
    effect: float  # The forecast's merit, less what it would be with the student's usual grade there.


def drivers(forecaster: Forecaster, ledger: StudentLedger, most: int = 3) -> list[Driver]:
    """Each grade is set against the student's usual one, so a good retake never takes the blame for a fail."""
    if not ledger.stands.any():
        return []
    program = ledger.records.program
    usual = _median_attempt(ledger)
    groups: dict[tuple[str, bool], list[int]] = {}
    for row in np.flatnonzero(ledger.graded).tolist():
        is_better = bool(ledger.merit[row] > ledger.merit[usual])
        groups.setdefault((_where(ledger, row), is_better), []).append(row)

    # One copy of the student for each group, and a last one that stays as it is.
    copies = ledger.copies(len(groups) + 1).records
    marks = copies.attempts.mark.reshape(len(copies), -1).copy()
    for copy, rows in enumerate(groups.values()):
        marks[copy, rows] = ledger.records.attempts.mark[usual]
    changed = replace(copies, attempts=replace(copies.attempts, mark=marks.ravel()))
    centres = forecaster.predict(Ledger(changed)).centre

    found = [
        Driver(where, tuple(program.mark_text(mark) for mark in marks[-1, rows]), float(centres[-1] - centre))
        for ((where, _), rows), centre in zip(groups.items(), centres[:-1], strict=True)
    ]
    found.sort(key=lambda driver: -abs(driver.effect))
    return [driver for driver in found[:most] if abs(driver.effect) >= SHOWS]


def _median_attempt(ledger: StudentLedger) -> int:
    """A real one, since a term's GPA lies between the scale's grades and would differ from the nearest."""
    rows = np.flatnonzero(ledger.stands)
    worst_first = rows[np.argsort(ledger.merit[rows], kind="stable")]
    return int(worst_first[len(rows) // 2])


def _where(ledger: StudentLedger, row: int) -> str:
    records = ledger.records
    term = int(records.attempts.term[row])
    if records.is_term_result[row] and term != NOT_GIVEN:
        return records.program.terms[term].name
    return records.program.courses[int(ledger.course[row])].label
