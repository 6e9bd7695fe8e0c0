"""The clock of a degree: regular terms since entry, and the credits that the curriculum expects of each."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from core.arrays import Floats, Ints
from core.records.ledger import Ledger
from core.records.policy import Meaning
from core.records.program import Program
from core.records.timeline import entry_times
from core.records.units import UNIT


def term_load(program: Program) -> Fraction:
    """The credits of an average term."""
    return Fraction(program.credits_to_graduate) / (program.years * _terms_a_year(program))


def _terms_a_year(program: Program) -> int:
    return len(program.seasons) or 2


@dataclass(frozen=True)
class Pace:
    """The credits that the curriculum expects by the end of each year, and evenly in between."""

    terms: Floats
    credits: Floats

    @classmethod
    def of(cls, program: Program) -> Self:
        """Each year has its required courses and an equal share of the electives."""
        required, full = program.required_courses, float(program.credits_to_graduate)
        years = np.minimum(program.course_years[required], program.years)
        load = np.bincount(years, program.course_credits[required] / UNIT, program.years + 1).astype(float)
        load[1:] += max(full - load.sum(), 0) / program.years + 1e-9
        return cls(np.arange(program.years + 1.0) * _terms_a_year(program), load.cumsum() * full / load.sum())

    def credits_after(self, terms: Floats | Ints) -> Floats:
        return np.interp(terms, self.terms, self.credits).round(6)

    def terms_for(self, credits: float) -> float:
        return float(np.interp(credits, self.credits, self.terms))


def _numbers(program: Program, times: Floats) -> Floats:
    """Regular terms in a row. A summer session shares the number of the term before it."""
    within = np.searchsorted(program.seasons, times % 1 + 1e-3)
    numbers: Floats = np.floor(times) * len(program.seasons) + within
    return numbers


def terms_since_entry(ledger: Ledger) -> Ints:
    """Per attempt: the student's term in which it was finished, from 1. It is 0 if unfinished or with no term."""
    records, program = ledger.records, ledger.records.program
    entry = _numbers(program, entry_times(records))[records.attempts.student]
    since = _numbers(program, program.term_times)[records.attempts.term] - entry + 1
    return np.where(np.isnan(since) | (ledger.meaning == int(Meaning.BLANK)), 0, since.clip(1)).astype(
        np.int64
    )


def terms_finished(ledger: Ledger, terms: Ints) -> Ints:
    """Per student: the latest of `terms_since_entry`."""
    latest = np.zeros(len(ledger.records), dtype=np.int64)
    np.maximum.at(latest, ledger.records.attempts.student, terms)
    return latest


def term_name(ledger: Ledger, term: int) -> str:
    """The name of one student's nth term. A future term is named after the latest one of its season."""
    program = ledger.records.program
    numbers = _numbers(program, program.term_times[:-1])
    wanted = _numbers(program, entry_times(ledger.records))[0] + term - 1
    regular = np.isin((program.term_times[:-1] % 1).round(4), program.seasons)
    alike = np.flatnonzero(regular & (numbers <= wanted) & ((wanted - numbers) % len(program.seasons) == 0))
    if len(alike):
        latest = alike[numbers[alike].argmax()]
        name = program.terms[int(latest)].name
        years = int(wanted - numbers[latest]) // len(program.seasons)
        if not years:
            return name
        # Only a name with one plain year can be moved on safely: "2024-25 Fall" cannot.
        if plain := re.fullmatch(r"(\D*)((?:19|20)\d\d)(\D*|\.?\d{1,2})", name):
            return f"{plain[1]}{int(plain[2]) + years}{plain[3]}"
    return f"Term {term}"
