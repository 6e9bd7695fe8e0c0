"""Where people have written of a student in text that is about something else, such as a classmate's note."""

import hashlib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import Column, Connection, or_, select, update

from core.words import searchable
from db.accounts import accounts
from db.audit import ERASED
from db.schema import FREE_TEXT, columns_marked
from db.students import students

# Anything shorter could as well be a grade, a year or a course number.
_SHORTEST_SURE = 5
_SHORTEST_NAME = 2
_KEY_LENGTH = 8
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u2e80-\ud7af]")  # Thai, Chinese, Japanese and Korean.


@dataclass(frozen=True)
class Names:
    """What a student may be called."""

    sure: frozenset[str]  # These mean nobody else, and are always struck out.
    possible: frozenset[str]  # A short ID, a first name or a surname alone, or what a namesake shares.


@dataclass(frozen=True)
class Mention:
    key: str  # Made from the text, so it is the same in every copy of the database.
    text: str
    words: tuple[str, ...]


def names_of(connection: Connection, student_id: str) -> Names:
    own = connection.execute(
        select(students.c.name, students.c.email).where(students.c.id == student_id)
    ).all()
    usernames = connection.scalars(select(accounts.c.username).where(accounts.c.student_id == student_id))
    whole = {student_id, *usernames, *(text for row in own for text in row)} - {""}
    others = select(students.c.name, students.c.email).where(
        students.c.id != student_id, or_(students.c.name.in_(whole), students.c.email.in_(whole))
    )
    shared = {text for row in connection.execute(others) for text in row}
    sure = {text for text in whole - shared if len(text) >= _SHORTEST_SURE}
    parts = {part for row in own for part in re.findall(r"\w+", row.name) if len(part) >= _SHORTEST_NAME}
    unaccented = {searchable(part) for part in parts}
    return Names(frozenset(sure), frozenset((whole | parts | unaccented) - sure))


def possible(connection: Connection, student_id: str, names: Names) -> list[Mention]:
    """In the text that an erasure of this student would leave."""
    sure = _pattern(names.sure)
    maybe = _pattern(names.possible)
    found = {}
    for _column, text in _texts(connection, besides=student_id):
        if words := maybe.findall(sure.sub("", text)):
            found[text] = Mention(_key(text), text, tuple(dict.fromkeys(words)))
    return [found[text] for text in sorted(found)]


def strike_out(connection: Connection, names: Names, chosen: Collection[str]) -> None:
    """The sure names everywhere, and the possible ones in the mentions whose keys are chosen."""
    sure = _pattern(names.sure)
    every = _pattern(names.sure | names.possible)
    for column, text in list(_texts(connection)):
        struck = (every if _key(text) in chosen else sure).sub(ERASED, text)
        if struck != text:
            connection.execute(update(column.table).where(column == text).values({column: struck}))


def strike_again(connection: Connection, erased: Collection[Names], *, as_in: Connection) -> None:
    """In a backup, the possible mentions that an admin has struck out since. Their text shows which they were."""
    every = _pattern({name for names in erased for name in names.sure | names.possible})
    present = {text for _column, text in _texts(as_in)}
    by_the_rest = {every.sub(ERASED, text): text for text in sorted(present) if ERASED in text}
    for column, text in list(_texts(connection)):
        struck = by_the_rest.get(every.sub(ERASED, text))
        if struck and text not in present:
            connection.execute(update(column.table).where(column == text).values({column: struck}))


def _texts(connection: Connection, besides: str | None = None) -> Iterator[tuple[Column[str], str]]:
    for column in columns_marked(FREE_TEXT):
        query = select(column).where(column != "").distinct()
        if besides is not None and "student_id" in column.table.c:
            query = query.where(column.table.c.student_id != besides)
        yield from ((column, text) for text in connection.scalars(query).all())


def _pattern(names: Collection[str]) -> re.Pattern[str]:
    """Matches any of the names as a whole word, the longest first. With no names it matches nothing."""
    each = [
        re.escape(name) if _UNSPACED_SCRIPT.search(name) else rf"(?<![^\W_]){re.escape(name)}(?![^\W_])"
        for name in sorted(names, key=len, reverse=True)
    ]
    return re.compile("|".join(each) or "(?!)", re.IGNORECASE)


def _key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_KEY_LENGTH]
