"""Terms, and where they lie in time."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from core.words import searchable

UNDATED = 1000  # Times below this only give an order: “Semester 3” is in no calendar year.
SEASON_DECIMALS = 4  # Times are rounded to these, so that the same season is equal in every year.

_LONGEST_NAME = 100  # Characters that are read. It bounds the patterns' work on a cell that is no term.
_DAYS = 367  # One more than any year has, so that 31 December stays inside its year.
_CODE_STEPS = 100  # The digits that follow the year in a code are hundredths of it.
_SESSION_STEPS = 1000  # “Summer II” follows “Summer I” by a thousandth of a year.
_TERM_STARTS = (0, 0.5, 0.7, 0.85)  # Where the first to the fourth term of a year of study begin.
_CENTURY_PIVOT = 70  # A year of two digits is 1970 to 2069.
_ACADEMIC_NEW_YEAR = 0.6  # An academic year such as 2018-19 opens in August and closes with the summer.

_MOST_SEMESTERS = 12  # S3 is a third semester, and S24 a spring.

WINTER = 0.05
SPRING = 0.2
SUMMER = 0.45
FALL = 0.7
_LETTERS = {"f": "fall", "w": "winter", "s": "spring", "u": "summer"}
_SEASONS = {
    0.02: "wintermester",
    WINTER: "winter wi win wn inverno invierno january jan janterm jterm",
    SPRING: "spring sp spr primavera",
    SUMMER: "summer su sum sm sose ss sommer sommersemester verao verano",
    FALL: "fall fa fal fl autumn wise ws wintersemester outono otono",
    0.1: "february feb",
    0.18: "march mar",
    0.27: "april apr",
    0.35: "may maymester",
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

_JULY = 7


@dataclass(frozen=True)
class Term:
    name: str
    time: float  # In years. It orders terms, and a difference of 1 is one year of study.
    open: bool = False  # Its grades are not all in yet.
    held_open: bool = False  # An admin said so, whatever the grades suggest.


@lru_cache(maxsize=4096)  # Each student's plan reads the same few names again.
def term_time(name: str) -> float | None:
    """Place a term in time, or give None where its order would be a guess."""
    text = _plain(name)
    for read in (_dated, _coded, _counted, _seasonal):
        if (time := read(text)) is not None:
            return round(time, SEASON_DECIMALS)
    return None


def season_of(name: str) -> float | None:
    """The part of the year, where the name has one season or month in it."""
    parts = {_PART_OF_YEAR[word] for word in re.findall(r"[^\W\d]+", _plain(name)) if word in _PART_OF_YEAR}
    return parts.pop() if len(parts) == 1 else None


def _plain(name: str) -> str:
    """In small letters, with no remark in brackets, and with F23 and 2024S spelled out."""
    text = re.sub(r"\([^()]*\)", "", searchable(name[:_LONGEST_NAME])).strip()
    year = rf"(?P<year>{_YEAR}|[0-9]{{2}})"
    letter = "(?P<letter>[fwsu])"
    short = re.fullmatch(f"{letter}[ '/-]?{year}", text) or re.fullmatch(f"{year}[ /-]?{letter}", text)
    if not short or (
        short["letter"] == "s" and int(short["year"]) <= _MOST_SEMESTERS and "0" not in text[:2]
    ):
        return text
    return f"{_LETTERS[short['letter']]} {short['year']}"


def is_coded(name: str) -> bool:
    """A code such as 202410 sorts among its like, but its season is unknown."""
    text = searchable(name).strip()
    return _dated(text) is None and _coded(text) is not None


def _dated(text: str) -> float | None:
    if not re.match(rf"{_YEAR}-[0-9]{{2}}-[0-9]{{2}}($|[ t])", text):
        return None
    try:
        day = date.fromisoformat(text[:10])
    except ValueError:
        return None
    return time_of_day(day)


def _coded(text: str) -> float | None:
    """The digits after the year only order that year. An academic year, 2018-19, counts as its first."""
    # 2018-19 or 2018/2019, at the start.
    if span := re.match(rf"({_YEAR}) ?[-/] ?(?:19|20)?([0-9]{{2}})(?![0-9])", text):
        consecutive = (int(span[1]) + 1) % 100 == int(span[2])
        if consecutive:
            text = span[1] + text[span.end() :]
    # Semester 1, 2018.
    if term_first := re.fullmatch(rf"{_TERM_WORD}? ?([0-9])[ ,./_-]+({_YEAR})(?:[-/][0-9]{{2,4}})?", text):
        term, year = term_first.groups()
        return int(year) + int(term) / _CODE_STEPS
    # 2018, 2018.1, 201810 or 2018 T2.
    if year_first := re.fullmatch(rf"({_YEAR})(?:[ ,./_-]*{_TERM_WORD}? ?([0-9]{{1,2}})(?:\.0)?)?", text):
        year, term = year_first.groups(default="0")
        return int(year) + int(term) / _CODE_STEPS
    # PeopleSoft's 2187: the century, the year in it, and the term.
    if peoplesoft := re.fullmatch(r"([12])([0-9]{2})([0-9])", text):
        century, year, term = peoplesoft.groups()
        century_start = 1900 if century == "1" else 2000
        return century_start + int(year) + int(term) / _CODE_STEPS
    return None


def _counted(text: str) -> float | None:
    """Counted from a student's entry, at two to a year."""
    # Year 2, or Y2 S1.
    if year_and_term := re.fullmatch(rf"(?:y|year) ?([1-9])(?:[ ,/-]*{_TERM_WORD} ?([1-4]))?", text):
        year, term = year_and_term.groups(default="1")
        return int(year) + _TERM_STARTS[int(term) - 1]
    # Year 2 Spring.
    if year_and_season := re.fullmatch(r"(?:y|year) ?([1-9])[ ,/-]*(\w+)", text):
        year, season = year_and_season.groups()
        if season in _PART_OF_YEAR:
            return int(year) + (_PART_OF_YEAR[season] - FALL) % 1
    # Semester 3, or 3rd term.
    if nth := re.fullmatch(rf"{_TERM_WORD}?[ -]?([0-9]{{1,2}})(?:st|nd|rd|th|\.0?)? ?{_TERM_WORD}?", text):
        return 1 + (int(nth[1]) - 1) / 2
    return None


def _seasonal(text: str) -> float | None:
    """One season or month with one year, such as Fall 2018, SP19 or Summer II 2018-19."""
    part = season_of(text)
    found = list(re.finditer(_YEARS, text))
    if part is None or len(found) != 1:
        return None
    [years] = found
    first_year, second_year = years.groups()
    year = int(first_year)
    if year < 100:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    if second_year and part < _ACADEMIC_NEW_YEAR:
        year += 1
    other_words = re.findall(r"[^\W\d]+|[0-9]+", text.replace(years.group(), " "))
    session = sum(_SESSIONS.get(word, 0) for word in other_words)
    return year + part + session / _SESSION_STEPS


def time_of_day(day: date) -> float:
    return round(day.year + day.timetuple().tm_yday / _DAYS, SEASON_DECIMALS)


def time_of_today() -> float:
    """The time that a statement with no term is for, such as a roster's. Only a term yet to end overrules it.

    It moves twice a year, so that sending the same roster every night changes nothing.
    """
    today = date.today()
    return today.year + (0.5 if today.month >= _JULY else 0.0)
