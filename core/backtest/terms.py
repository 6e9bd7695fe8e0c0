"""The terms that records can be rewound to."""

from collections import Counter
from collections.abc import Iterable

from core.errors import GradepathError, NotEnoughHistory
from core.records.program import Program
from core.records.terms import SEASON_DECIMALS, UNDATED, Term, term_time
from core.words import searchable

MOST_OFFERED = 6  # In a message.


def past_terms(programs: Iterable[Program]) -> list[Term]:
    """The latest first: dated, closed in some program, and regular in most of those that have it."""
    named: dict[float, Term] = {}
    regular = Counter[float]()
    for program in programs:
        for term in program.terms:
            is_regular = round(term.time % 1, SEASON_DECIMALS) in program.seasons
            regular[term.time] += 1 if is_regular else -1
            if term.time >= UNDATED and not term.open:
                named.setdefault(term.time, term)
    return [named[time] for time in sorted(named, reverse=True) if regular[time] > 0]


def find_term(programs: Iterable[Program], name: str) -> Term:
    """By its name, or by another way of writing it. A summer may be named, though none is offered."""
    programs = list(programs)
    offered = past_terms(programs)
    if not offered:
        raise NotEnoughHistory("A track record needs records with dated terms, such as Fall 2022 or 20221.")
    time = term_time(name)
    matching = [
        term
        for program in programs
        for term in program.terms
        if term.time >= UNDATED and (searchable(term.name) == searchable(name.strip()) or term.time == time)
    ]
    if not matching:
        choices = ", ".join(term.name for term in offered[:MOST_OFFERED])
        raise GradepathError(f"No term on record is called “{name}”. The latest are {choices}.")
    return matching[0]
