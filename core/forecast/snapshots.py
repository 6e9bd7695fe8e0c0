"""Past students' records at many points on their way: the examples that a forecast learns from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.features import Norms, Situations
from core.records.ledger import Ledger
from core.records.timeline import as_of, rewind, study_years

CUTS = 10  # In a record of the usual length.


@dataclass(frozen=True)
class Snapshots:
    student: Ints
    situations: Situations


def snapshots(norms: Norms, ledger: Ledger, year_ends: bool = True) -> Snapshots:
    """Records cut off in time, as a current student's is, and as they stood at the end of each year."""
    everyone = np.arange(len(ledger.records))
    years = range(ledger.records.program.years if year_ends else 1)
    parts = [(everyone, norms.read(as_of(ledger, year))) for year in years]
    parts += [(who, norms.read(cut)) for who, cut in _cuts(ledger)]
    return Snapshots(np.concatenate([who for who, _ in parts]), Situations.joined([s for _, s in parts]))


def _cuts(ledger: Ledger) -> Iterator[tuple[Ints, Ledger]]:
    """Cut after fixed numbers of attempts. Cutting at shares of a record would give away its length."""
    records = ledger.records
    lengths, place = np.diff(records.offsets), _places(ledger)
    if not lengths.any():
        return
    step, offset = max(np.quantile(lengths, 0.75) / CUTS, 1), np.random.default_rng(0).random(len(records))
    for cut in range(2 * CUTS):
        kept = np.ceil((cut + offset) * step)
        reached = kept <= lengths
        if reached.any():
            keep = (place < kept[records.attempts.student])[reached[records.attempts.student]]
            yield np.flatnonzero(reached), rewind(Ledger(records.take(reached)), keep)


def _places(ledger: Ledger) -> Ints:
    """Each attempt's place in its student's record: by term, else by year, and then by course code."""
    records, student = ledger.records, ledger.records.attempts.student
    times: Floats = records.program.term_times[records.attempts.term]
    undated: Bools = records.per_student(np.isnan(times)) > 0
    by_code = np.argsort(np.argsort([course.code for course in records.program.courses]))
    order = np.lexsort(
        (by_code[ledger.course], np.where(undated[student], study_years(ledger), times), student)
    )
    place = np.empty(len(order), dtype=np.int64)
    place[order] = np.arange(len(order)) - records.offsets[student]
    return place
