"""Levels of study that stand for years: 4, 5 and 6 in most of the UK, 7 to 10 in Scotland, or 100 to 400."""

import re

from core.intake.headers import words
from core.intake.table import TextColumn

_LEVEL = re.compile(r"(?i)(?:(?:fheq|scqf) ?)?(level ?|l)?([0-9]{1,3})(?:\.0)?")
_SAYS_LEVEL = re.compile(r"\b(level|fheq|scqf)\b")
# Each level's year. A foundation year, at level 3, counts with the first.
_ENGLISH = {3: 1, 4: 1, 5: 2, 6: 3, 7: 4}
_SCOTTISH = {level: level - 6 for level in range(7, 12)}
_HUNDREDS = {100 * year: year for year in range(1, 8)}
_ALSO_YEARS = ({3}, {3, 4})  # Some universities call their years levels 1 to 4.


def holds_uk_levels(column: TextColumn) -> bool:
    return _system(column) in (_ENGLISH, _SCOTTISH)


def levels_as_years(column: TextColumn) -> TextColumn:
    """A column that holds years already stays as it is."""
    years = _system(column)
    if years is None:
        return column
    return column.cleaned(lambda text: str(years[int(found[2])]) if (found := _LEVEL.fullmatch(text)) else "")


def _system(column: TextColumn) -> dict[int, int] | None:
    found = [level for level in map(_LEVEL.fullmatch, column.texts) if level]
    if not found or len(found) < len(column.texts):
        return None
    says_level = _SAYS_LEVEL.search(words(column.header)) or all(level[1] for level in found)
    levels = {int(level[2]) for level in found}
    if not says_level or levels in _ALSO_YEARS:
        return None
    return next((years for years in (_ENGLISH, _SCOTTISH, _HUNDREDS) if levels <= years.keys()), None)
