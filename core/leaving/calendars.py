"""A university's regular terms. A program of five students is too small to show which seasons those are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import NOT_GIVEN, Records
from core.records.term_numbers import latest_closed, term_number
from core.records.terms import UNDATED
from core.records.timeline import term_seasons

REGULAR_SHARE = 0.25  # Of the busiest season's credits. Nobody has left for missing a lighter season.


@dataclass(frozen=True)
class TermCalendar:
    seasons: tuple[float, ...]  # Where in a year the regular terms fall.

    def applied_to(self, program: Program) -> Program:
        return replace(program, seasons=self.seasons)

    def closed(self, records: Records) -> int:
        """The number of the latest regular term whose grades are in."""
        program = self.applied_to(records.program)
        own = latest_closed(program)
        assert own is not None, "a program with no terms gets no calendar"
        # A tiny program's last few rows are no clock: the university may have gone on for years.
        in_latest = np.unique(records.attempts.student[records.attempts.term == program.latest_term])
        is_open = any(term.open for term in program.terms)
        if program.university_time is None or is_open or len(in_latest) >= SMALLEST_GROUP:
            return own
        return max(own, term_number(program, program.university_time))


def calendars(ledgers: Sequence[Ledger]) -> dict[str, TermCalendar]:
    """By program, for those with dated terms. Each goes by all programs that teach in its busiest season."""
    loads = {ledger.records.program.name: _credits_by_season(ledger) for ledger in ledgers}
    found = {}
    for name, own in loads.items():
        if not own:
            continue
        [(busiest, _)] = own.most_common(1)
        pooled = sum((load for load in loads.values() if busiest in load), Counter[float]())
        enough = REGULAR_SHARE * max(pooled.values())
        found[name] = TermCalendar(tuple(sorted(season for season in pooled if pooled[season] >= enough)))
    return found


def _credits_by_season(ledger: Ledger) -> Counter[float]:
    program = ledger.records.program
    term = ledger.records.attempts.term
    has_term = term != NOT_GIVEN
    credits = np.bincount(term[has_term], weights=ledger.credits[has_term], minlength=len(program.terms))
    by_season = Counter[float]()
    for index, season in enumerate(term_seasons(program).tolist()):
        if credits[index] and program.terms[index].time >= UNDATED:
            by_season[season] += int(credits[index])
    return by_season
