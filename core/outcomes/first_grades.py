"""How students ended, by their first grade in a course: the evidence for a higher minimum passing grade."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Ints
from core.outcomes.cohorts import Rate, median_gpa
from core.outcomes.courses import rows_by_course
from core.outcomes.privacy import about, rough_percent
from core.records.confirming import presumed_graduates
from core.records.graduates import SMALLEST_GROUP, final_gpas
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import Status

# Shares of the passes. Bands double in width from the one to the other, since a minimum would lie near the bottom.
NARROWEST_BAND = 1 / 32
WIDEST_BAND = 1 / 4
TIMES_AS_OFTEN = 2  # Those under a suggested minimum left at least so much more often than those over it.


@dataclass(frozen=True)
class Band:
    """Neighbouring first grades. Its figures are rounded, since the same students are in other tables too."""

    lowest: str
    highest: str
    passing: bool
    students: int
    graduated: int  # Per cent, as are the next two.
    left: int
    enrolled: int
    final_gpa: float | None
    touches: int  # Current students whose pass would no longer do, were `lowest` the minimum.
    unseats_graduates: bool = False  # So would that of someone who is only presumed to have graduated.

    @property
    def label(self) -> str:
        return self.lowest if self.lowest == self.highest else f"{self.lowest} to {self.highest}"


@dataclass(frozen=True)
class FirstGrades:
    bands: tuple[Band, ...]  # The worst first.
    suggested: str | None  # A minimum that the records speak for.

    @property
    def minimums(self) -> tuple[Band, ...]:
        """The bands whose lowest grade would ask for more than a pass."""
        return tuple(band for band in self.bands if band.passing)[1:]


def first_grades(ledger: Ledger) -> dict[str, FirstGrades]:
    """By course code, for the program's own courses."""
    records = ledger.records
    program = records.program
    graded = ledger.graded & ~records.is_term_result
    first = graded & ~ledger.in_open_term & ~ledger.after_another(graded)
    status = records.students.status[records.attempts.student]
    passes = dict(rows_by_course(ledger, ledger.stands & ledger.passed & (status == Status.ENROLLED)))
    is_presumed = presumed_graduates(records)[records.attempts.student]
    past_passes = dict(rows_by_course(ledger, ledger.stands & ledger.passed & is_presumed))
    finals = final_gpas(ledger)

    found = {}
    for position, rows in rows_by_course(ledger, first & (status != Status.MOVED)):
        if len(rows) < SMALLEST_GROUP or not program.is_own(program.courses[position]):
            continue
        # A course that may be taken many times has a first attempt for each.
        rows = rows[np.unique(records.attempts.student[rows], return_index=True)[1]]
        rung = _rungs(program, ledger.merit[rows])
        standing = _rungs(program, ledger.merit[passes.get(position, rows[:0])])
        graduated_with = _rungs(program, ledger.merit[past_passes.get(position, rows[:0])])
        ended = status[rows]
        final = np.where(ended == Status.GRADUATED, finals[records.attempts.student[rows]], np.nan)
        passed = ledger.passed[rows]

        bands = []
        suggested = None
        for inside in _bands(rung, passed):
            lowest = int(rung[inside].min())
            band = Band(
                lowest=program.ladder[lowest].text,
                highest=program.ladder[int(rung[inside].max())].text,
                passing=bool(passed[inside].any()),
                students=about(int(inside.sum())),
                graduated=rough_percent(ended[inside] == Status.GRADUATED),
                left=rough_percent(ended[inside] == Status.LEFT),
                enrolled=rough_percent(ended[inside] == Status.ENROLLED),
                final_gpa=median_gpa(final[inside]),
                touches=about(int((standing < lowest).sum())),
                unseats_graduates=bool((graduated_with < lowest).any()),
            )
            bands.append(band)
            left = ended == Status.LEFT
            if suggested is None and _left_far_more(left[passed & (rung < lowest)], left[rung >= lowest]):
                suggested = band.lowest
        if bands:
            found[program.courses[position].code] = FirstGrades(tuple(bands), suggested)
    return found


def _rungs(program: Program, merits: Ints) -> Ints:
    """The highest grade of the ladder that each has reached."""
    return np.maximum(np.searchsorted(program.ladder_merits, merits, side="right") - 1, 0)


def _bands(rung: Ints, passed: Bools) -> list[Bools]:
    """Fails, then passes. Each has ten students, or joins its neighbour."""
    width = NARROWEST_BAND
    bands = []
    growing = ~passed
    if growing.sum() >= SMALLEST_GROUP:
        bands.append(growing)
        growing = np.zeros_like(passed)
    for each in np.unique(rung[passed]):
        growing = growing | (passed & (rung == each))
        if growing.sum() >= max(SMALLEST_GROUP, width * passed.sum()):
            width = min(2 * width, WIDEST_BAND)
            bands.append(growing)
            growing = np.zeros_like(passed)
    if growing.sum() >= SMALLEST_GROUP:
        bands.append(growing)
    elif bands:
        bands[-1] = bands[-1] | growing
    return bands


def _left_far_more(under: Bools, over: Bools) -> bool:
    if min(len(under), len(over)) < SMALLEST_GROUP or under.mean() < TIMES_AS_OFTEN * over.mean():
        return False
    return Rate(int(under.sum()), len(under)).differs_from(Rate(int(over.sum()), len(over)))
