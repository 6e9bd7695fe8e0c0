"""Fitting a file's terms in among a program's."""

import re

from core.errors import GradepathError
from core.intake import limits
from core.intake.choices import Question, some
from core.records.terms import UNDATED, Term, is_coded, term_time

_FIRST_UNDATED = 100.0
_STEP = 0.5  # Terms that only have an order are taken to be half a year apart.


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def place_terms(
    known: tuple[Term, ...], names: list[str], order: tuple[str, ...], stated: dict[str, float]
) -> tuple[tuple[Term, ...], list[int]]:
    """The program's terms with the new ones added, and each name's position. Fall 2024 and 2024FA are one."""
    stored = {_key(term.name): term.time for term in known}
    every = [*(term.name for term in known), *names]
    read = {
        name: stated.get(name, term_time(plain))
        for name, plain in zip(names, _in_context(names, every), strict=True)
    }
    times = {_key(name): time for name, time in read.items()} | stored
    if order:
        times = _in_order(times, list(dict.fromkeys(map(_key, order))))
    elif len(times) == 1:
        times = {key: _FIRST_UNDATED if time is None else time for key, time in times.items()}
    if times.keys() - stored.keys():
        _ask_if_in_doubt(every, times, names, settled=bool(order or stated))
    terms = [Term(term.name, times[_key(term.name)] or 0) for term in known]
    position = {term.time: index for index, term in enumerate(terms)}
    for time, name in sorted((times[_key(name)] or 0, name) for name in names):
        if position.setdefault(time, len(terms)) == len(terms):
            terms.append(Term(name, time))
    limits.within(len(terms), limits.MOST_TERMS, "terms in one program")
    return tuple(terms), [position[times[_key(name)] or 0] for name in names]


def _in_context(names: list[str], every: list[str]) -> list[str]:
    """Beside a Sommer, Winter 2024 begins in October. Beside PeopleSoft's 2108, 2098 is a term of 2009.

    Beside 2011-09, 2011-12 is December and no academic year.
    """
    if any(re.search("(?i)sommer|sose", name) for name in every):
        names = [re.sub(r"(?i)\bwinter\b", "wise", name) for name in names]
    if any(re.fullmatch(r"2(0[5-9]|[1-9][0-9])[0-9]", name) for name in every):
        names = [
            re.sub(
                r"^(?:1(9[0-9])|2(0[0-9]))([0-9])$",
                lambda m: f"{'19' + m[1] if m[1] else '20' + m[2]}.{m[3]}",
                name,
            )
            for name in names
        ]
    months = (re.fullmatch(r"[0-9]{2}([0-9]{2})[-/]([0-9]{2})", name) for name in every)
    if any(month and (int(month[1]) + 1) % 100 != int(month[2]) for month in months):
        names = [re.sub(r"^([0-9]{4})[-/]([0-9]{2})$", r"\1.\2", name) for name in names]
    return names


def _ask_if_in_doubt(
    every: list[str], times: dict[str, float | None], names: list[str], settled: bool
) -> None:
    time_of = {name: times[_key(name)] for name in every}
    unknown = [name for name in names if time_of[name] is None]
    placed = {name: time for name, time in time_of.items() if time is not None}
    if not unknown and not settled:
        # Nothing says whether 202410 comes before Fall 2024, or Semester 3 before either.
        coded = {int(time) for name, time in placed.items() if is_coded(name)}
        worded = [name for name, time in placed.items() if not is_coded(name)]
        undated = [name for name, time in placed.items() if time < UNDATED]
        unknown = undated if len(undated) < len(placed) else []
        unknown = unknown or [name for name in worded if int(placed[name]) in coded]
    if unknown:
        in_order = sorted(
            {_key(name): name for name in every}.values(), key=lambda n: (time_of[n] is None, time_of[n] or 0)
        )
        raise Question(
            "terms",
            f"The order in time of the terms {some(unknown)} is not known. Put the terms in order.",
            in_order,
        )


def _in_order(times: dict[str, float | None], order: list[str]) -> dict[str, float | None]:
    """Terms keep their own times where those agree with the order, and the others are fitted in between."""
    if strangers := [key for key in order if key not in times]:
        raise GradepathError(
            f"The order of terms names {some(strangers)}, which neither the file nor the program has."
        )
    anchors = [(index, time) for index, key in enumerate(order) if (time := times[key]) is not None]
    anchored = [time for _, time in anchors]
    mixed = anchored and min(anchored) < UNDATED <= max(anchored)
    if not anchors or mixed or anchored != sorted(set(anchored)):
        anchors = [(0, min((time for time in anchored if time >= UNDATED), default=_FIRST_UNDATED))]
    placed = {}
    for index, key in enumerate(order):
        left = max((anchor for anchor in anchors if anchor[0] <= index), default=anchors[0])
        right = min((anchor for anchor in anchors if anchor[0] >= index), default=left)
        step = (right[1] - left[1]) / (right[0] - left[0]) if right != left else _STEP
        placed[key] = round(left[1] + step * (index - left[0]), 6)
    return times | placed
