"""Regular terms, numbered in a row, and named even where they lie in the future."""

import re

import numpy as np

from core.arrays import Floats, Ints
from core.records.program import Program
from core.records.terms import SEASON_DECIMALS, term_time

USUAL_TERMS_A_YEAR = 2  # Where the records do not show how many there are.
_SEASON_ERROR = 1e-3  # In years: a time's fraction may fall a hair short of its own season.
_SAME_TIME = 0.004  # In years: a leap day moves a date this little, and a term's code moves further.
# Where a name may hold its years. The first that moves the name to the right time is taken.
_YEAR_PATTERNS = (
    re.compile(r"(?<![0-9])(?:(?:19|20)[0-9]{2}|[0-9]{2}(?![0-9]))"),  # Fall 2024, 2024-25, FA24, 202410.
    re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}"),  # 2024-09-01.
    re.compile(r"^[12][0-9]{2}"),  # PeopleSoft's 2247.
)


def seasons_of(program: Program) -> tuple[float, ...]:
    """The regular seasons. Records that have seen only one, in under a year, are taken to have a second."""
    times = [term.time for term in program.terms]
    if len(program.seasons) != 1 or max(times) - min(times) > 1 - _SEASON_ERROR:
        return program.seasons
    [seen] = program.seasons
    return tuple(sorted((seen, (seen + 1 / USUAL_TERMS_A_YEAR) % 1)))


def terms_a_year(program: Program) -> int:
    return len(seasons_of(program)) or USUAL_TERMS_A_YEAR


def term_numbers(program: Program, times: Floats) -> Floats:
    """Regular terms in a row. A summer session shares the number of the term before it. NaN stays NaN."""
    seasons = seasons_of(program)
    within = np.searchsorted(seasons, times % 1 + _SEASON_ERROR)
    numbers: Floats = np.floor(times) * len(seasons) + within
    return numbers


def season_of(program: Program, numbers: Ints) -> Ints:
    """Positions in `seasons_of`."""
    return (numbers - 1) % terms_a_year(program)


def latest_closed(program: Program) -> int | None:
    """The number of the last regular term before any that is open. None where there are no terms."""
    if not program.seasons or program.latest_term < 0:
        return None
    latest = program.terms[program.latest_term]
    seasons = seasons_of(program)
    opened = [t.time for t in program.terms if t.open and round(t.time % 1, SEASON_DECIMALS) in seasons]
    if opened:
        return term_number(program, min(opened)) - 1
    return term_number(program, latest.time)


def name_of(program: Program, number: int) -> str | None:
    """A future term is named after the latest one of its season. None where that would be a guess."""
    seasons = seasons_of(program)
    year, season = divmod(number - 1, len(seasons))
    time = year + seasons[season]
    alike = [term for term in program.terms if round(term.time % 1, SEASON_DECIMALS) == seasons[season]]
    if not alike:
        return None
    nearest = min(alike, key=lambda term: abs(term.time - time))
    years_later = round(time - nearest.time)
    if not years_later:
        return nearest.name
    for pattern in _YEAR_PATTERNS:
        name = pattern.sub(lambda found: f"{int(found[0]) + years_later:0{len(found[0])}}", nearest.name)
        if abs((term_time(name) or 0) - time) < _SAME_TIME:
            return name
    return None


def term_number(program: Program, time: float) -> int:
    return int(term_numbers(program, np.array(float(time))))
