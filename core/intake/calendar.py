"""Fitting a file's terms in among a program's."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question, some
from core.intake.ordering import FIRST_UNDATED, Times, in_order
from core.intake.table import TextColumn
from core.records.terms import (
    FALL,
    SUMMER,
    UNDATED,
    WINTER,
    Term,
    is_coded,
    season_of,
    term_time,
    time_of_today,
)

_FAR_APART = 6  # Years with no term at all.
_FAR_AHEAD = 2  # The same, before a term that is as many years from now.
_STRAY_TERMS = 2
_FEWEST_ROWS_TO_DOUBT = 20  # Among fewer, an early term is as likely to be right as the others.

_GERMAN_SUMMER = re.compile("(?i)sommer|sose")
_LONE_S = re.compile(r"(?i)s\W?[0-9]+|[0-9]+\W?s")  # Spring, or summer.
_WINTER = re.compile(r"(?i)\bwinter\b")
# PeopleSoft writes a century (1 or 2), two digits of the year, and one for the term.
_SURELY_PEOPLESOFT = re.compile(r"2(0[5-9]|[1-9][0-9])[0-9]")  # Too great to be a year.
_PEOPLESOFT_LIKE_A_YEAR = re.compile(r"(19[0-9]|20[0-9])[0-9]")
_CENTURIES = {"1": "19", "2": "20"}
_YEAR_AND_TWO_DIGITS = re.compile(r"([0-9]{4})[-/]([0-9]{2})")


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def place_terms(
    known: tuple[Term, ...], names: list[str], *, order: tuple[str, ...], stated: dict[str, float]
) -> tuple[tuple[Term, ...], list[int]]:
    """The program's terms with the new ones added, and each name's position. Fall 2024 and 2024FA are one."""
    every = [term.name for term in known] + names
    times = _times(known, names, order=order, stated=stated)
    stored = {_key(term.name) for term in known}
    if set(map(_key, names)) - stored:
        if not stated:
            _ask_about_winter(known, every, times, order=order)
        _ask_if_in_doubt(every, times, names, ordered=bool(order), stated=bool(stated))

    def time_of(name: str) -> float:
        return times[_key(name)] or 0

    terms = [replace(term, time=time_of(term.name)) for term in known]
    position = {term.time: index for index, term in enumerate(terms)}
    for name in sorted(names, key=lambda name: (time_of(name), name)):
        time = time_of(name)
        if time not in position:
            position[time] = len(terms)
            terms.append(Term(name, time))
    limits.within(len(terms), limits.MOST_TERMS, "terms in one program")
    return tuple(terms), [position[time_of(name)] for name in names]


def times_of(
    known: tuple[Term, ...], names: list[str], *, order: tuple[str, ...], stated: dict[str, float]
) -> dict[str, float]:
    """For those of these terms whose time can be told. `place_terms` asks about the others."""
    times = _times(known, names, order=order, stated=stated)
    return {name: time for name in names if (time := times[_key(name)]) is not None}


def _times(
    known: tuple[Term, ...], names: list[str], *, order: tuple[str, ...], stated: dict[str, float]
) -> Times:
    # An order is for a whole file, and may name terms that only its other programs have.
    names = [*order, *names]
    every = [term.name for term in known] + names
    times: Times = {}
    for name, plain in zip(names, _in_context(names, every), strict=True):
        times[_key(name)] = stated.get(name, term_time(plain))
    times.update({_key(term.name): term.time for term in known})
    keys = list(dict.fromkeys(map(_key, order)))
    if not stated and _winter_begins_in_autumn(known, times, keys):
        times |= {key: round(int(time) + FALL, 1) for key, time in _winters(times).items()}
    if order:
        return in_order(times, keys)
    if list(times.values()) == [None]:
        return dict.fromkeys(times, FIRST_UNDATED)  # A single term needs no order.
    return times


def check_named(
    known: tuple[Term, ...], names: list[str], *, order: tuple[str, ...], open_terms: tuple[str, ...]
) -> None:
    every = {_key(name) for name in (*(term.name for term in known), *names)}
    if strangers := [name for name in order if _key(name) not in every]:
        raise GradepathError(
            f"The order of terms names {some(strangers)}, which neither the file nor the program has."
        )
    times = {term.time for term in known} | set(map(term_time, names))
    for name in open_terms:
        if _key(name) not in every and term_time(name) not in times - {None}:
            raise GradepathError(f"“{name}” cannot be open: neither the file nor the program has that term.")


def with_open_terms(
    terms: tuple[Term, ...], in_file: set[int], open_terms: tuple[str, ...]
) -> tuple[Term, ...]:
    """A term is held open until a file has grades for it and does not say so."""
    keys = set(map(_key, open_terms))
    times = set(map(term_time, open_terms))

    def held_open(position: int, term: Term) -> bool:
        return _key(term.name) in keys or term.time in times or (term.held_open and position not in in_file)

    return tuple(replace(term, held_open=held_open(position, term)) for position, term in enumerate(terms))


def ask_about_far_terms(
    known: tuple[Term, ...], column: TextColumn, time_of: dict[str, float], *, accepted: tuple[str, ...]
) -> None:
    """One slip such as 2062 for 2026 would make everybody else seem to have left long ago."""
    trusted = {term.time for term in known} | {
        time for name, time in time_of.items() if _key(name) in map(_key, accepted)
    }
    rows = Counter[float]()
    for name, number in zip(column.values, column.counts.tolist(), strict=True):
        rows[time_of.get(name, 0)] += number
    times = np.array(sorted(time for time in trusted | rows.keys() if time >= UNDATED))
    far_apart = np.diff(times) > np.where(times[1:] > time_of_today() + _FAR_AHEAD, _FAR_AHEAD, _FAR_APART)
    eras = [set(era.tolist()) for era in np.split(times, np.flatnonzero(far_apart) + 1)]
    stored_eras = [era for era in eras if era & {term.time for term in known}]
    usual = stored_eras or [
        max(eras, key=lambda era: (sum(rows[time] for time in era), -min(era, default=0)))
    ]
    # An era of many terms is an old history, and no slip.
    far = {time for era in eras if era not in usual and len(era) <= _STRAY_TERMS for time in era} - trusted
    if not known and len(column.codes) < _FEWEST_ROWS_TO_DOUBT:
        far = {time for time in far if time > time_of_today()}
    if names := [name for name in column.texts if time_of.get(name) in far]:
        raise Question(
            "far-terms",
            f"{some(names)} lies years away from all other terms; see {column.place(names[0])}. "
            "If that is a slip, mend the file.",
            names,
        )


def _in_context(names: list[str], every: list[str]) -> list[str]:
    """Names that could mean two times, respelled as the program's other terms suggest."""
    if any(map(_GERMAN_SUMMER.search, every)):
        # Beside a Sommer, Winter 2024 begins in October.
        names = [_WINTER.sub("wise", name) for name in names]
    if any(map(_SURELY_PEOPLESOFT.fullmatch, every)):
        # Beside 2108, 2098 is a term of 2009.
        names = list(map(_as_peoplesoft, names))
    if any(map(_is_surely_a_month, every)):
        # Beside 2011-09, 2011-12 is December and no academic year.
        names = list(map(_as_month, names))
    return names


def _as_peoplesoft(name: str) -> str:
    if not _PEOPLESOFT_LIKE_A_YEAR.fullmatch(name):
        return name
    year = _CENTURIES[name[0]] + name[1:3]
    return f"{year}.{name[3]}"


def _is_surely_a_month(name: str) -> bool:
    parts = _YEAR_AND_TWO_DIGITS.fullmatch(name)
    if not parts:
        return False
    next_year = int(parts[1]) + 1
    return int(parts[2]) != next_year % 100


def _as_month(name: str) -> str:
    parts = _YEAR_AND_TWO_DIGITS.fullmatch(name)
    return f"{parts[1]}.{parts[2]}" if parts else name


def _winters(times: Times) -> dict[str, float]:
    """Those that name one calendar year, and so could be at either end of it."""
    return {
        key: time
        for key, time in times.items()
        if time and time >= UNDATED and season_of(key) == WINTER and _is_plain_winter(key)
    }


def _is_plain_winter(key: str) -> bool:
    return "j" not in key and len(re.findall("[0-9]+", key)) == 1  # January and J-terms leave no doubt.


def _winters_and_summers(times: Times) -> list[tuple[str, str]]:
    """Of one year, where no fall shows that winter comes after New Year."""
    if any(season_of(key) == FALL for key in times):
        return []
    summers = {
        int(time): key
        for key, time in times.items()
        if time and (season_of(key) == SUMMER or _LONE_S.fullmatch(key))
    }
    return [(key, summers[int(time)]) for key, time in _winters(times).items() if int(time) in summers]


def _winter_begins_in_autumn(known: tuple[Term, ...], times: Times, order: list[str]) -> bool:
    """As the admin's order says, or else as it was settled before."""
    for winter, summer in _winters_and_summers(times):
        if winter in order and summer in order:
            return order.index(summer) < order.index(winter)
    stored = _winters({_key(term.name): term.time for term in known})
    no_fall = not any(season_of(key) == FALL for key in times)
    return no_fall and any(math.isclose(time % 1, FALL) for time in stored.values())


def _ask_about_winter(
    known: tuple[Term, ...], every: list[str], times: Times, *, order: tuple[str, ...]
) -> None:
    pairs = _winters_and_summers(times)
    ordered = set(map(_key, order))
    stored = {_key(term.name) for term in known}
    settled = any(ordered.issuperset(pair) or stored.issuperset(pair) for pair in pairs)
    in_autumn = any(math.isclose(time % 1, FALL) for time in _winters(times).values())
    if not pairs or settled or in_autumn:
        return
    name_of = {_key(name): name for name in every}
    winter, summer = pairs[0]
    # With no fall at all, the autumn is the likelier, so that order is the one offered.
    likely = times | {key: int(time) + FALL for key, time in _winters(times).items()}
    raise Question(
        "terms",
        f"Does “{name_of[winter]}” begin in January, before “{name_of[summer]}”, or in the autumn, after it? "
        "Put the terms in order.",
        [name_of[key] for key in sorted(name_of, key=lambda key: likely[key] or math.inf)],
    )


def _ask_if_in_doubt(
    every: list[str], times: Times, names: list[str], *, ordered: bool, stated: bool
) -> None:
    time_of = {name: times[_key(name)] for name in every}
    doubtful = [name for name in names if time_of[name] is None]
    if not doubtful and not stated:
        placed = {name: time for name, time in time_of.items() if time is not None}
        doubtful = _undated_among_dated(placed) or ([] if ordered else _named_among_codes(placed))
    if doubtful:
        distinct = {_key(name): name for name in every}.values()
        unplaced_last = sorted(distinct, key=lambda name: (time_of[name] is None, time_of[name] or 0))
        raise Question(
            "terms",
            f"The order in time of the terms {some(doubtful)} is not known. "
            "Put them in order among the others.",
            unplaced_last,
        )


def _undated_among_dated(time_of: dict[str, float]) -> list[str]:
    """Nothing says whether Semester 3 comes before Fall 2024."""
    undated = [name for name, time in time_of.items() if time < UNDATED]
    return undated if len(undated) < len(time_of) else []


def _named_among_codes(time_of: dict[str, float]) -> list[str]:
    """Nothing says whether 202410 comes before Fall 2024."""
    years_with_codes = {int(time) for name, time in time_of.items() if is_coded(name)}
    return [name for name, time in time_of.items() if not is_coded(name) and int(time) in years_with_codes]
