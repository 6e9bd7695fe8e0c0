"""What a section's name and a title say about whether two attempts are at the same thing."""

import re
from enum import Enum, auto
from functools import lru_cache

from core.intake.headers import words

LECTURE = "lecture"
_COMPONENTS = {
    LECTURE: "lec lect lecture theory",
    "lab": "lab labs laboratory laboratorio pra prac practical praktikum",
    "tutorial": "tut tutorial dis disc discussion rec recitation ubung",
}
_COMPONENT_OF = {word: name for name, spellings in _COMPONENTS.items() for word in spellings.split()}
_TOPICAL = re.compile(r"\b(topics?|tpcs?|tps|topicos|temas)\b")
_BEFORE_A_TOPIC = re.compile(r":| [-–—] ")
_FILLERS = frozenset({"a", "an", "and", "da", "de", "do", "for", "in", "of", "the", "to"})
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_REMEMBERED = 4096  # Texts, of which a file has few and repeats them often.


class Likeness(Enum):
    SAME = auto()  # Or one is the other cut short, or is missing.
    RELATED = auto()  # They share a word, as after a change of name.
    UNRELATED = auto()
    OTHER_TOPIC = auto()  # They plainly name different things.


@lru_cache(maxsize=_REMEMBERED)
def component(text: str) -> str:
    """Lecture, lab or tutorial, where a section or a title says so."""
    return next((_COMPONENT_OF[word] for word in words(text).split() if word in _COMPONENT_OF), "")


def names_a_topic(title: str) -> bool:
    return bool(_TOPICAL.search(words(title)) or _BEFORE_A_TOPIC.search(title))


@lru_cache(maxsize=_REMEMBERED)
def likeness(one: str, other: str) -> Likeness:
    first = _telling_words(one)
    second = _telling_words(other)
    if not first or not second or first == second:
        return Likeness.SAME
    if (component(one) == "lab") != (component(other) == "lab"):
        return Likeness.OTHER_TOPIC
    shared = max(_found_in(first, second), _found_in(second, first))
    shorter, longer = sorted((len(first), len(second)))
    if names_a_topic(one) and names_a_topic(other):
        return Likeness.SAME if shared == longer else Likeness.OTHER_TOPIC
    if shared >= shorter:
        return Likeness.SAME
    return Likeness.RELATED if shared else Likeness.UNRELATED


def _telling_words(title: str) -> list[str]:
    return [_NUMERALS.get(word, word) for word in words(title).split() if word not in _FILLERS]


def _found_in(these: list[str], those: list[str]) -> int:
    return sum(any(_abbreviates(*sorted((word, other), key=len)) for other in those) for word in these)


def _abbreviates(short: str, long: str) -> bool:
    """As intro does introduction, and mgmt management."""
    if short.isdigit() or short[0] != long[0]:
        return short == long
    letters = iter(long)
    return all(letter in letters for letter in short)
