"""The clock of a degree: regular terms since entry, and the credits that the curriculum expects of each."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.planning.calendar import Calendar
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Meaning
from core.records.program import Program
from core.records.term_numbers import latest_closed, term_numbers, terms_a_year
from core.records.terms import UNDATED
from core.records.timeline import entry_times
from core.records.units import UNIT

_LEAST_LOAD = 1e-9  # Credits in a year. With none, a number of credits would not name one term.


def term_load(program: Program) -> Fraction:
    """The credits of an average term."""
    return Fraction(program.credits_to_graduate) / (program.years * terms_a_year(program))


@dataclass(frozen=True)
class Pace:
    """The credits that the curriculum expects by the end of each year, and evenly in between."""

    terms: Floats
    credits: Floats

    @classmethod
    def of(cls, program: Program) -> Self:
        """Each year has its required courses and an equal share of the electives."""
        required = program.required_courses
        degree_credits = float(program.credits_to_graduate)
        years = np.minimum(program.course_years[required], program.years)
        credits = program.course_credits[required] / UNIT
        # Position 0 is the start of the degree, with no credits.
        load = np.bincount(years, weights=credits, minlength=program.years + 1).astype(float)
        electives = max(degree_credits - load.sum(), 0)
        load[1:] += electives / program.years + _LEAST_LOAD
        return cls(
            terms=np.arange(program.years + 1.0) * terms_a_year(program),
            credits=load.cumsum() * degree_credits / load.sum(),
        )

    def credits_after(self, terms: Floats | Ints) -> Floats:
        return np.interp(terms, self.terms, self.credits).round(6)


def terms_since_entry(ledger: Ledger) -> Ints:
    """Per attempt: the student's term in which it was finished, from 1.

    It is 0 with no term, if unfinished, and while its term is open: half a term's grades show no pace.
    """
    records = ledger.records
    program = records.program
    entered = term_numbers(program, entry_times(records))[records.attempts.student]
    taken = term_numbers(program, program.term_times)[records.attempts.term]
    nth = (taken - entered + 1).clip(min=1)
    unfinished = ledger.meaning == int(Meaning.BLANK)
    if (closed := latest_closed(program)) is not None:
        unfinished |= taken > closed
    return np.where(np.isnan(nth) | unfinished, 0, nth).astype(np.int64)


def terms_finished(ledger: Ledger, terms: Ints) -> Ints:
    """Per student: the latest of `terms_since_entry`."""
    latest = np.zeros(len(ledger.records), dtype=np.int64)
    np.maximum.at(latest, ledger.records.attempts.student, terms)
    return latest


def student_terms_finished(ledger: StudentLedger) -> int:
    return int(terms_since_entry(ledger).max(initial=0))


def terms_closed(ledger: StudentLedger) -> int | None:
    """How many of the student's terms have closed, whether or not they took them. None with no terms."""
    program = ledger.records.program
    closed = latest_closed(program)
    if closed is None:
        return None
    if program.terms[program.latest_term].time < UNDATED:
        # “Semester 3” is a different day for each student, so only their own record tells the time.
        return student_terms_finished(ledger)
    return Calendar.of(ledger).nth(closed)


def term_name(ledger: StudentLedger, term: int) -> str:
    """The name of the student's nth term."""
    calendar = Calendar.of(ledger)
    return calendar.name(calendar.entry + term - 1) or f"Term {term}"
