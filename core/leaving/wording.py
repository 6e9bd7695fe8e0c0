"""The facts of a record that go with a chance. They describe the record, and claim no cause."""

import numpy as np

from core.arrays import Bools, Floats
from core.leaving.attended import Attended
from core.leaving.cases import Cases
from core.records.term_numbers import name_of
from core.words import count

MOST_FACTS = 3
HALF = 0.5
LIGHTER = 0.75  # Of the load before: more than one course fewer.
LIGHT = 0.6  # Of the program's median load.
WEAK = 0.25  # The program's weakest terms and GPAs, by their share.
FALL = 0.125  # Of the scale: half a point of four.


def facts(attended: Attended, cases: Cases) -> list[str]:
    """One sentence for each case."""
    if not len(cases.rows):
        return []
    reader = _Reader(attended)
    return [reader.sentence(row) for row in cases.rows.tolist()]


class _Reader:
    def __init__(self, attended: Attended) -> None:
        self.attended = attended
        self.program = attended.calendar.applied_to(attended.ledger.records.program)
        self.unit = "course" if self.program.credits_assumed else "credit"
        self.names = {number: name_of(self.program, number) for number in np.unique(attended.number).tolist()}
        self.usual_load = float(np.median(attended.in_term.attempted))
        self.previous_load = attended.before(attended.in_term.attempted)
        self.missed_before = attended.number - attended.before(attended.number) - 1
        self.term_gpa = attended.in_term.gpa
        self.weak_term = self._are_weak(self.term_gpa)
        self.weak_gpa = self._are_weak(attended.so_far.gpa)
        self.gpa_before = attended.before(attended.so_far.gpa)

    def _are_weak(self, gpas: Floats) -> Bools:
        merits = self.program.policy.merit(gpas)
        known = merits[~np.isnan(merits)]
        return np.less(merits, np.quantile(known, WEAK) if len(known) else -np.inf)

    def sentence(self, row: int) -> str:
        others = (self._absence(row), self._load(row), self._grades(row))
        *first, last = [self._latest_term(row), *filter(None, others)][:MOST_FACTS]
        return f"{', '.join(first)}, and {last}." if first else f"{last}."

    def _latest_term(self, row: int) -> str:
        term = self.attended.in_term
        name = self.names[int(self.attended.number[row])] or "the latest term"
        return f"Earned {term.earned[row]:g} of {term.attempted[row]:g} {self.unit}s in {name}"

    def _absence(self, row: int) -> str:
        if self.attended.is_last[row] and self.attended.number[row] < self.attended.closed:
            return "no course has followed"
        missed_since = self.attended.next_number[row] - self.attended.number[row] - 1
        if 0 < missed_since < np.inf:
            return f"is now back after {count(int(missed_since), 'term')} away"
        if self.missed_before[row] > 0:
            return f"that was after {count(int(self.missed_before[row]), 'term')} away"
        return "that was the first term" if self.attended.is_first[row] else ""

    def _load(self, row: int) -> str:
        load = self.attended.in_term.attempted[row]
        before = self.previous_load[row]
        if load <= HALF * before:
            return f"the load has halved from {before:g}"
        if load <= LIGHTER * before:
            return f"the load is down from {before:g}"
        return f"the usual load is {self.usual_load:g}" if load <= LIGHT * self.usual_load else ""

    def _grades(self, row: int) -> str:
        policy = self.program.policy
        lowest, highest = policy.span
        gpa = self.term_gpa[row]
        if policy.merit(self.gpa_before[row] - gpa) >= FALL * float(highest - lowest):
            return f"the term's average fell to {gpa:.2f} from a GPA of {self.gpa_before[row]:.2f}"
        if self.weak_term[row]:
            return f"the term's average was {gpa:.2f}"
        return "the GPA is in the program's weakest quarter" if self.weak_gpa[row] else ""
