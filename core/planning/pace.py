"""The clock of a degree: regular terms since entry, and the credits that the curriculum expects of each."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.records.ledger import Ledger, StudentLedger
from core.records.policy import Meaning
from core.records.program import Program
from core.records.timeline import entry_times, term_seasons
from core.records.units import UNIT

USUAL_TERMS_A_YEAR = 2  # Where the records have no terms.
_LEAST_LOAD = 1e-9  # Credits in a year. With none, a number of credits would not name one term.
_SEASON_ERROR = 1e-3  # In years: a time's fraction may fall a hair short of its own season.
_ONE_PLAIN_YEAR = re.compile(r"(\D*)((?:19|20)\d\d)(\D*|\.?\d{1,2})")


def term_load(program: Program) -> Fraction:
    """The credits of an average term."""
    return Fraction(program.credits_to_graduate) / (program.years * _terms_a_year(program))


def _terms_a_year(program: Program) -> int:
    return len(program.seasons) or USUAL_TERMS_A_YEAR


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
            terms=np.arange(program.years + 1.0) * _terms_a_year(program),
            credits=load.cumsum() * degree_credits / load.sum(),
        )

    def credits_after(self, terms: Floats | Ints) -> Floats:
        return np.interp(terms, self.terms, self.credits).round(6)

    def terms_for(self, credits: float) -> float:
        return float(np.interp(credits, self.credits, self.terms))


def _term_numbers(program: Program, times: Floats) -> Floats:
    """Regular terms in a row. A summer session shares the number of the term before it."""
    within = np.searchsorted(program.seasons, times % 1 + _SEASON_ERROR)
    numbers: Floats = np.floor(times) * len(program.seasons) + within
    return numbers


def terms_since_entry(ledger: Ledger) -> Ints:
    """Per attempt: the student's term in which it was finished, from 1. It is 0 if unfinished or with no term."""
    records = ledger.records
    program = records.program
    entered = _term_numbers(program, entry_times(records))[records.attempts.student]
    taken = _term_numbers(program, program.term_times)[records.attempts.term]
    nth = (taken - entered + 1).clip(min=1)
    unfinished = ledger.meaning == int(Meaning.BLANK)
    return np.where(np.isnan(nth) | unfinished, 0, nth).astype(np.int64)


def terms_finished(ledger: Ledger, terms: Ints) -> Ints:
    """Per student: the latest of `terms_since_entry`."""
    latest = np.zeros(len(ledger.records), dtype=np.int64)
    np.maximum.at(latest, ledger.records.attempts.student, terms)
    return latest


def student_terms_finished(ledger: StudentLedger) -> int:
    return int(terms_since_entry(ledger).max(initial=0))


def term_name(ledger: StudentLedger, term: int) -> str:
    """The name of the student's nth term. A future term is named after the latest one of its season."""
    program = ledger.records.program
    unnamed = f"Term {term}"
    numbers = _term_numbers(program, program.term_times[:-1])
    wanted = _term_numbers(program, entry_times(ledger.records)).item() + term - 1
    regular = np.isin(term_seasons(program), program.seasons)
    same_season = (wanted - numbers) % _terms_a_year(program) == 0
    alike = np.flatnonzero(regular & same_season & (numbers <= wanted))
    if not len(alike):
        return unnamed
    latest = int(alike[numbers[alike].argmax()])
    name = program.terms[latest].name
    years_later = int(wanted - numbers[latest]) // _terms_a_year(program)
    if not years_later:
        return name
    # Only a name with one plain year can be moved on safely: "2024-25 Fall" cannot.
    if plain := _ONE_PLAIN_YEAR.fullmatch(name):
        before, year, after = plain.groups()
        return f"{before}{int(year) + years_later}{after}"
    return unnamed
