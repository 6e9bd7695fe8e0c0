"""Terms, and where they lie in time."""

import re
from dataclasses import dataclass

_SEASONS = {
    0.05: "winter wi win wn inverno invierno",
    0.2: "spring sp spr primavera",
    0.45: "summer su sum sm sose ss sommer sommersemester verao verano",
    0.7: "fall fa fal fl autumn wise ws wintersemester outono otono",
}
_PART_OF_YEAR = {word: part for part, words in _SEASONS.items() for word in words.split()}
_YEAR = r"(?:19|20)[0-9]{2}"


@dataclass(frozen=True)
class Term:
    name: str
    time: float  # In years. It orders terms, and a difference of 1 is one year of study.


def term_time(name: str) -> float | None:
    """Place a term in time, or give None where its order would be a guess."""
    text = re.sub(r"\(.*\)", "", name).strip().lower()
    if coded := re.fullmatch(rf"({_YEAR})(?:[ ./_-]*(?:s|t|q|sem|semester|term)? ?([0-9]{{1,2}}))?", text):
        # A numeric code sorts, but its season is unknown; the digits after the year only order that year.
        return int(coded[1]) + int(coded[2] or 0) / 100
    if strm := re.fullmatch(r"([12])([0-9]{2})([0-9])", text):
        return 1800 + 100 * int(strm[1]) + int(strm[2]) + int(strm[3]) / 100
    parts = {_PART_OF_YEAR[word] for word in re.findall(r"[^\W\d]+", text) if word in _PART_OF_YEAR}
    year = re.search(rf"(?<![0-9])({_YEAR}|[0-9]{{2}})(?: ?[-/] ?({_YEAR}|[0-9]{{2}}))?(?![0-9])", text)
    if len(parts) != 1 or year is None:
        return None
    part, first = parts.pop(), int(year[1])
    if first < 100:
        first += 2000 if first < 70 else 1900
    # An academic year such as 2018-19 opens with the fall and closes with the summer.
    return first + part + (1 if year[2] and part < 0.7 else 0)
