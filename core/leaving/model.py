"""The fitted model, as plain data. Asking it for chances needs no scikit-learn."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.leaving.attended import Attended
from core.leaving.calendars import TermCalendar
from core.leaving.card import LeavingCard
from core.leaving.cases import Moment, present_cases
from core.leaving.features import feature_table
from core.leaving.wording import facts
from core.records.ledger import Ledger

LEAF = -1  # In place of a child, as scikit-learn writes it.


@dataclass(frozen=True)
class Tree:
    """One position per node. Node 0 is the root."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats

    def values(self, table: Floats) -> Floats:
        node = np.zeros(len(table), dtype=np.int64)
        while len(walking := np.flatnonzero(self.left[node] != LEAF)):
            at = node[walking]
            # The thresholds were found in single precision.
            goes_left = table[walking, self.feature[at]].astype(np.float32) <= self.threshold[at]
            node[walking] = np.where(goes_left, self.left[at], self.right[at])
        return self.value[node]


@dataclass(frozen=True)
class Scorer:
    """The log odds are a weighted sum of the features, plus what each tree adds."""

    intercept: float
    weights: Floats
    trees: tuple[Tree, ...]

    def log_odds(self, table: Floats) -> Floats:
        total: Floats = self.intercept + table @ self.weights
        for tree in self.trees:
            total += tree.values(table)
        return total

    def chances(self, table: Floats) -> Floats:
        chances: Floats = 1 / (1 + np.exp(-self.log_odds(table)))
        return chances


@dataclass(frozen=True)
class Leaving:
    """One student's chance, for staff only."""

    chance: float
    facts: str  # From their record, such as "Earned 6 of 15 credits in Fall 2024, and the load has halved."
    usual: float  # The share of all students who leave after a term.


@dataclass(frozen=True)
class LeavingModel:
    calendars: dict[str, TermCalendar]  # By program.
    scorers: dict[Moment, Scorer]  # A moment that too few students have met has none.
    card: LeavingCard

    def chances(self, ledger: Ledger) -> Floats:
        """Per student of a whole program. NaN unless they are enrolled and have finished a regular term."""
        chances = np.full(len(ledger.records), np.nan)
        attended = self._attended(ledger)
        if attended is None:
            return chances
        for moment, cases in present_cases(attended).items():
            if moment in self.scorers:
                table = feature_table(attended, cases)
                chances[attended.student[cases.rows]] = self.scorers[moment].chances(table)
        return chances

    def explained(self, ledger: Ledger) -> dict[str, Leaving]:
        """By student ID, for those who have a chance."""
        attended = self._attended(ledger)
        if attended is None:
            return {}
        chances = self.chances(ledger)
        ids = ledger.records.students.id
        found = {}
        for cases in present_cases(attended).values():
            for student, text in zip(attended.student[cases.rows], facts(attended, cases), strict=True):
                if not np.isnan(chances[student]):
                    found[ids[student]] = Leaving(float(chances[student]), text, usual=self.card.usual)
        return found

    def _attended(self, ledger: Ledger) -> Attended | None:
        calendar = self.calendars.get(ledger.records.program.name)
        if calendar is None or not len(ledger.records.attempts):
            return None
        return Attended.of(ledger, calendar)
