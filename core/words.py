"""Small pieces of wording that pages, commands and reports share."""

import unicodedata
from collections.abc import Sequence
from datetime import date
from decimal import Decimal


def count(number: int | Decimal, noun: str) -> str:
    """1 credit, 1,204 credits."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    """A, B and C."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def gpa_text(gpa: Decimal) -> str:
    """A target or a line, with two decimals unless it has more: 3.30, 3.333."""
    return f"{gpa:.2f}" if gpa == round(gpa, 2) else f"{gpa.normalize():f}"


def chance(share: float) -> str:
    """A chance in words. No model can promise 0% or 100%."""
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


def searchable(text: str) -> str:
    """Without case or accents, for matching what people type."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
