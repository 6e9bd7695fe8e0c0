"""Terms, and where they lie in time."""

import re
from dataclasses import dataclass
from datetime import date

from core.words import searchable

UNDATED = 1000  # Times below this only give an order: “Semester 3” is in no calendar year.

_FALL = 0.7
_SEASONS = {
    0.05: "winter wi win wn inverno invierno january jan",
    0.2: "spring sp spr primavera",
    0.45: "summer su sum sm sose ss sommer sommersemester verao verano",
    _FALL: "fall fa fal fl autumn wise ws wintersemester outono otono",
    0.1: "february feb",
    0.18: "march mar",
    0.27: "april apr",
    0.35: "may",
    0.43: "june jun",
    0.52: "july jul",
    0.6: "august aug",
    0.68: "september sep sept",
    0.77: "october oct",
    0.85: "november nov",
    0.93: "december dec",
}
_PART_OF_YEAR = {word: part for part, words in _SEASONS.items() for word in words.split()}
_SESSIONS = {word: n for n, words in enumerate(("1 i a", "2 ii b", "3 iii c"), 1) for word in words.split()}
_YEAR = r"(?:19|20)[0-9]{2}"
_YEARS = rf"(?<![0-9])({_YEAR}|[0-9]{{2}})(?: ?[-/] ?({_YEAR}|[0-9]{{2}}))?(?![0-9])"
_TERM_WORD = r"(?:s|t|q|sem|semester|semestre|term|trimester|quarter)"


@dataclass(frozen=True)
class Term:
    name: str
    time: float  # In years. It orders terms, and a difference of 1 is one year of study.


def term_time(name: str) -> float | None:
    """Place a term in time, or give None where its order would be a guess."""
    text = re.sub(r"\([^()]*\)", "", searchable(name[:100])).strip()
    for read in (_dated, _coded, _counted, _seasonal):
        if (time := read(text)) is not None:
            return round(time, 4)
    return None


def is_coded(name: str) -> bool:
    """A code such as 202410 sorts among its like, but its season is unknown."""
    return _coded(searchable(name).strip()) is not None


def _dated(text: str) -> float | None:
    if not re.match(rf"{_YEAR}-[0-9]{{2}}-[0-9]{{2}}($|[ t])", text):
        return None
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        return None
    return day.year + day.timetuple().tm_yday / 367


def _coded(text: str) -> float | None:
    """The digits after the year only order that year. An academic year, 2018-19, counts as its first."""
    if years := re.match(rf"({_YEAR}) ?[-/] ?(?:19|20)?([0-9]{{2}})(?![0-9])", text):
        text = years[1] + text[years.end() :] if (int(years[1]) + 1) % 100 == int(years[2]) else text
    if first := re.fullmatch(rf"{_TERM_WORD}? ?([0-9])[ ,./_-]+({_YEAR})(?:[-/][0-9]{{2,4}})?", text):
        text = f"{first[2]}.{first[1]}"
    if coded := re.fullmatch(rf"({_YEAR})(?:[ ,./_-]*{_TERM_WORD}? ?([0-9]{{1,2}})(?:\.0)?)?", text):
        return int(coded[1]) + int(coded[2] or 0) / 100
    if strm := re.fullmatch(r"([12])([0-9]{2})([0-9])", text):
        return 1800 + 100 * int(strm[1]) + int(strm[2]) + int(strm[3]) / 100
    return None


def _counted(text: str) -> float | None:
    """Counted from a student's entry, at two to a year."""
    if both := re.fullmatch(rf"(?:y|year) ?([1-9])(?:[ ,/-]*{_TERM_WORD} ?([1-4]))?", text):
        return int(both[1]) + (0, 0.5, 0.7, 0.85)[int(both[2] or 1) - 1]
    if (both := re.fullmatch(r"(?:y|year) ?([1-9])[ ,/-]*(\w+)", text)) and both[2] in _PART_OF_YEAR:
        return int(both[1]) + (_PART_OF_YEAR[both[2]] - _FALL) % 1
    nth = re.fullmatch(rf"{_TERM_WORD}?[ -]?([0-9]{{1,2}})(?:st|nd|rd|th|\.0?)? ?{_TERM_WORD}?", text)
    return 1 + (int(nth[1]) - 1) / 2 if nth else None


def _seasonal(text: str) -> float | None:
    parts = {_PART_OF_YEAR[word] for word in re.findall(r"[^\W\d]+", text) if word in _PART_OF_YEAR}
    years = list(re.finditer(_YEARS, text))
    if len(parts) != 1 or len(years) != 1:
        return None
    part, first = parts.pop(), int(years[0][1])
    if first < 100:
        first += 2000 if first < 70 else 1900
    rest = re.findall(r"[^\W\d]+|[0-9]+", text.replace(years[0][0], " "))
    session = sum(_SESSIONS.get(word, 0) for word in rest) / 1000
    # An academic year such as 2018-19 opens with the fall and closes with the summer.
    return first + part + session + (1 if years[0][2] and part < 0.6 else 0)
