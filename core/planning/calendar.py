"""One student's terms, from their entry to the end of any plan."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.records.ledger import StudentLedger
from core.records.policy import Meaning
from core.records.program import Program
from core.records.records import Status
from core.records.remaining import current_year
from core.records.term_numbers import latest_closed, name_of, term_number, term_numbers, terms_a_year
from core.records.terms import UNDATED
from core.records.timeline import entry_times


@dataclass(frozen=True)
class Calendar:
    """One student's terms. Where the records have none, a year of study stands for a term."""

    program: Program
    entry: int  # The number of their first term.
    first: int  # The number of the first term in which they can still earn a grade.

    @classmethod
    def of(cls, ledger: StudentLedger) -> Self:
        program = ledger.records.program
        closed = latest_closed(program)
        if closed is None:
            return cls(program, entry=1, first=current_year(ledger))
        numbers = term_numbers(program, program.term_times)[ledger.records.attempts.term]
        entry = term_numbers(program, entry_times(ledger.records)).item()
        first = closed + 1
        if program.terms[program.latest_term].time < UNDATED:
            # “Semester 3” is a different day for each student, so each goes on from their own latest.
            finished = numbers[ledger.meaning != int(Meaning.BLANK)]
            first = int(np.nanmax(finished, initial=term_number(program, 1) - 1)) + 1
        elif ledger.status == Status.LEFT:
            # It is too late to come back for a term that has begun.
            first = max(first, term_number(program, program.terms[program.latest_term].time) + 1)
        if np.isnan(entry):
            return cls(program, entry=first, first=first)
        first = max(first, int(entry))
        return cls(
            program, entry=int(entry), first=int(np.nanmin(numbers[ledger.in_progress], initial=first))
        )

    @property
    def dated(self) -> bool:
        return bool(self.program.seasons)

    @cached_property
    def per_year(self) -> int:
        return terms_a_year(self.program) if self.dated else 1

    def nth(self, number: int) -> int:
        """Which of the student's terms it is, from 1."""
        return number - self.entry + 1

    def year(self, number: int) -> int:
        """Of study, from 1."""
        return max(number - self.entry, 0) // self.per_year + 1

    def name(self, number: int) -> str | None:
        """None where the records have no terms."""
        if not self.dated:
            return None
        return name_of(self.program, number) or f"Term {self.nth(number)}"
