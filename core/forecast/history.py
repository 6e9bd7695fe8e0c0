"""The past students of one program, or of several, with what a forecast should make of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.forecast.norms import clears_fails
from core.forecast.settled import credits_behind
from core.records.graduates import Graduates
from core.records.joining import joined
from core.records.ledger import Ledger
from core.records.program import Program
from core.records.records import Records
from core.records.units import UNIT

MOST_STUDENTS = 2000  # More would cost time and memory, and gain nothing that shows in a printed GPA.
PRESUMED_WALKED = (
    0.75  # The share of a degree of unknown length that those furthest along are taken to have done.
)


@dataclass(frozen=True)
class History:
    past: Graduates
    final: Floats  # The merit of the GPA to foresee.
    degree_credits: Floats  # Of each student's own program.

    def __len__(self) -> int:
        return len(self.past)

    @property
    def ledger(self) -> Ledger:
        return self.past.ledger

    def take(self, which: Ints | Bools) -> Self:
        return type(self)(self.past.take(which), self.final[which], self.degree_credits[which])

    def sample(self) -> Self:
        return self if len(self) <= MOST_STUDENTS else self.take(some_of(len(self)))


def some_of(students: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(students)[:MOST_STUDENTS])


def history_of(past: Graduates) -> History:
    ledger = past.ledger
    gpas = past.final_gpa
    if clears_fails(past):
        # Their fails are still in their GPAs, but will have been retaken by the time that they graduate.
        without_fails = Ledger(replace(ledger.records, program=_passes_only(ledger.records.program)))
        gpas = np.where(np.isnan(without_fails.gpas), gpas, without_fails.gpas)
    return History(past, ledger.policy.merit(gpas), np.full(len(past), _degree_credits(past)))


def _passes_only(program: Program) -> Program:
    return replace(program, policy=replace(program.policy, passed_only=True))


def _degree_credits(past: Graduates) -> float:
    known = past.ledger.records.program.known_credits
    if known is not None or not len(past):
        return float(known or 0)
    walked = float(np.median(credits_behind(past.ledger))) / UNIT
    return walked if past.outcome.is_final else walked / PRESUMED_WALKED


def pooled(histories: Sequence[History]) -> History:
    """Several programs' students as one program's. Courses with the same code are the same course."""
    programs = [history.ledger.records.program for history in histories]
    largest = programs[int(np.argmax([len(history) for history in histories]))]
    blank = Program("The university", largest.policy, years=largest.years)
    parts = [_self_contained(history.ledger) for history in histories]
    order = np.argsort(np.concatenate([part.students.id for part in parts]), kind="stable")
    earliest = min((history.past.outcome for history in histories), key=lambda outcome: outcome.credits or 0)
    gpas = np.concatenate([history.past.final_gpa for history in histories])
    return History(
        past=Graduates(Ledger(joined(blank, parts)), gpas[order], earliest),
        final=np.concatenate([history.final for history in histories])[order],
        degree_credits=np.concatenate([history.degree_credits for history in histories])[order],
    )


def _self_contained(ledger: Ledger) -> Records:
    """Records whose attempts need nothing of their own curriculum: no old codes, and no credits left unsaid."""
    attempts = replace(ledger.records.attempts, course=ledger.course, credits=ledger.credits)
    return replace(ledger.records, attempts=attempts.take(~ledger.left_behind))
