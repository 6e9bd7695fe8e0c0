"""Fitting a file's terms in among a program's."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question, some
from core.intake.table import TextColumn
from core.records.terms import UNDATED, Term, is_coded, term_time, time_of_today

_FIRST_UNDATED = (
    100.0  # Where terms start that have an order and no date: clear of Semester 1, and of any year.
)
_STEP = 0.5  # Terms that only have an order are taken to be half a year apart.
_TIME_DECIMALS = 6
_FAR_APART = 6  # Years with no term at all.
_FAR_AHEAD = 2  # The same, before a term that is as many years from now.
_STRAY_TERMS = 2
_FEWEST_ROWS_TO_DOUBT = 20  # Among fewer, an early term is as likely to be right as the others.

_GERMAN_SUMMER = re.compile("(?i)sommer|sose")
_WINTER = re.compile(r"(?i)\bwinter\b")
# PeopleSoft writes a century (1 or 2), two digits of the year, and one for the term.
_SURELY_PEOPLESOFT = re.compile(r"2(0[5-9]|[1-9][0-9])[0-9]")  # Too great to be a year.
_PEOPLESOFT_LIKE_A_YEAR = re.compile(r"(19[0-9]|20[0-9])[0-9]")
_CENTURIES = {"1": "19", "2": "20"}
_YEAR_AND_TWO_DIGITS = re.compile(r"([0-9]{4})[-/]([0-9]{2})")

Times = dict[str, float | None]  # By a term's key. None where its name does not tell.


class _Anchor(NamedTuple):
    """A term that keeps its time when others are fitted around it."""

    place: int  # In the admin's order.
    time: float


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
        _ask_if_in_doubt(every, times, names, settled=bool(order or stated))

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
    if order:
        return _in_order(times, order=list(dict.fromkeys(map(_key, order))))
    if list(times.values()) == [None]:
        return dict.fromkeys(times, _FIRST_UNDATED)  # A single term needs no order.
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


def _ask_if_in_doubt(every: list[str], times: Times, names: list[str], *, settled: bool) -> None:
    time_of = {name: times[_key(name)] for name in every}
    doubtful = [name for name in names if time_of[name] is None]
    if not doubtful and not settled:
        doubtful = _of_another_kind({name: time for name, time in time_of.items() if time is not None})
    if doubtful:
        distinct = {_key(name): name for name in every}.values()
        unplaced_last = sorted(distinct, key=lambda name: (time_of[name] is None, time_of[name] or 0))
        raise Question(
            "terms",
            f"The order in time of the terms {some(doubtful)} is not known. Put the terms in order.",
            unplaced_last,
        )


def _of_another_kind(time_of: dict[str, float]) -> list[str]:
    """Nothing says whether 202410 comes before Fall 2024, or Semester 3 before either."""
    undated = [name for name, time in time_of.items() if time < UNDATED]
    if 0 < len(undated) < len(time_of):
        return undated
    years_with_codes = {int(time) for name, time in time_of.items() if is_coded(name)}
    return [name for name, time in time_of.items() if not is_coded(name) and int(time) in years_with_codes]


def _in_order(times: Times, order: list[str]) -> Times:
    """Terms keep their own times where those agree with the order, and the others are fitted in between."""
    anchors = _anchors([times[key] for key in order])
    placed = dict(times)
    for place, key in enumerate(order):
        left = max((anchor for anchor in anchors if anchor.place <= place), default=anchors[0])
        right = min((anchor for anchor in anchors if anchor.place >= place), default=left)
        step = _STEP
        if right != left:
            step = (right.time - left.time) / (right.place - left.place)
        placed[key] = round(left.time + step * (place - left.place), _TIME_DECIMALS)
    return placed


def _anchors(times_in_order: list[float | None]) -> list[_Anchor]:
    """All terms with a time, if those times are of one kind and rise. Otherwise only a start."""
    anchors = [_Anchor(place, time) for place, time in enumerate(times_in_order) if time is not None]
    times = [anchor.time for anchor in anchors]
    dates = [time for time in times if time >= UNDATED]
    of_one_kind = len(dates) in (0, len(times))
    rising = times == sorted(set(times))
    if anchors and of_one_kind and rising:
        return anchors
    return [_Anchor(place=0, time=min(dates, default=_FIRST_UNDATED))]
