"""Where a file's rows go, and who changes program because of it. Nothing is saved here."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.intake.choices import Question
from core.intake.levels import level_of
from core.intake.shelf import Shelf
from core.intake.stays import DEGREE_OUTRANKS, JUST_AFTER, Career, Stay, careers
from core.intake.table import TextColumn
from core.intake.times import RowTimes
from core.records.program import Program
from core.records.records import Status
from core.words import count


class Place(NamedTuple):
    """A student's row in one stored program."""

    program: str
    holds_record: bool  # False where they have moved on, and their grades with them.
    first_term: float | None
    said_at: float | None


@dataclass
class Placement:
    destinations: TextColumn  # Per row, the program that it goes to.
    careers: dict[str, list[Career]] = field(
        default_factory=dict
    )  # Of students with several programs, by ID.


def on_record(
    ids: TextColumn,
    levels: TextColumn | None,
    times: RowTimes,
    places: Mapping[str, Sequence[Place]],
    programs: Mapping[str, Program],
) -> TextColumn:
    """Per row, the program that holds the student's record. Blank where none does, or nothing tells which."""
    records = [[place for place in places.get(student, ()) if place.holds_record] for student in ids.values]
    only = [own[0].program if len(own) == 1 else "" for own in records]
    found = TextColumn.of("program", only, ids.codes, ids.rows)

    several = np.array([len(own) > 1 for own in records])[ids.codes]
    doubtful = several if levels is None else several | levels.filled
    rows = np.flatnonzero(doubtful)
    if not len(rows):
        return found
    # A degree ends a record that had begun before it, and not the one in which the student went on.
    when = np.where(np.isnan(times.degree), times.term, times.degree - JUST_AFTER)
    texts = []
    for row in rows.tolist():
        level = levels.values[levels.codes[row]] if levels else ""
        own = [place for place in records[ids.codes[row]] if level in ("", level_of(programs[place.program]))]
        texts.append(_record_at(own, when[row]))
    codes = np.zeros(len(ids.codes), dtype=np.int32)
    codes[rows] = np.arange(len(rows))
    return found.replaced(doubtful, TextColumn.of("program", texts, codes, ids.rows))


def _record_at(records: list[Place], time: float) -> str:
    """Of a student's records, the one that had begun by this term, or with no term the latest."""
    if len(records) <= 1:
        return records[0].program if records else ""
    keys = [place.said_at if math.isnan(time) else place.first_term for place in records]
    known = [key for key in keys if key is not None]
    if len(set(known)) < len(records):
        return ""
    begun = [key for key in known if not key > time]
    return records[keys.index(max(begun, default=min(known)))].program


def place(
    ids: TextColumn, named: TextColumn, times: RowTimes, places: Mapping[str, Sequence[Place]], shelf: Shelf
) -> Placement:
    """`named` has each row's program where the file or the admin names one."""
    width = len(named.values)
    naming = np.flatnonzero(named.filled & ids.filled)
    pairs, pair_of_row = np.unique(
        ids.codes[naming].astype(np.int64) * width + named.codes[naming], return_inverse=True
    )
    students, programs = (part.tolist() for part in np.divmod(pairs, width))
    programs_in_file = Counter(students)

    # Nearly everyone is in one program. Only the others are looked at one by one.
    in_several = [
        pair
        for pair, (student, program) in enumerate(zip(students, programs, strict=True))
        if programs_in_file[student] > 1
        or any(
            stored.program != named.values[program] or not stored.holds_record
            for stored in places.get(ids.values[student], ())
        )
    ]
    if not in_several:
        return Placement(named)

    claims = _Claims.of(times, naming, pair_of_row, len(pairs))
    by_student: dict[str, dict[str, int]] = defaultdict(dict)
    for pair in in_several:
        by_student[ids.values[students[pair]]][named.values[programs[pair]]] = pair

    placement = Placement(named)
    destination_of_pair = [named.values[program] for program in programs]
    graduates_going_on = Counter[tuple[str, str]]()
    for student, pair_of in by_student.items():
        stays = {stored.program: shelf.stay(student, stored.program) for stored in places.get(student, ())}
        for program, pair in pair_of.items():
            claims.add_to(stays, program, pair)
        vacated = {stored.program for stored in places.get(student, ()) if not stored.holds_record}
        for career in _careers_in_file(stays, set(pair_of), vacated, shelf):
            placement.careers.setdefault(student, []).append(career)
            for stay in career.earlier:
                if stay.program in pair_of:
                    destination_of_pair[pair_of[stay.program]] = career.holder.program
            if step := _after_a_degree(student, career, shelf):
                graduates_going_on[step] += 1
    _ask_about_level(graduates_going_on)

    codes = np.zeros(len(ids.codes), dtype=np.int32)
    codes[naming] = pair_of_row
    destinations = TextColumn.of(named.header, destination_of_pair, codes, ids.rows)
    placement.destinations = named.replaced(named.filled & ids.filled, destinations)
    return placement


@dataclass(frozen=True)
class _Claims:
    """What the file says of each pair of a student and a program."""

    first_term: Floats
    last_term: Floats
    said_at: Floats
    weight: Ints
    undated: bool

    @classmethod
    def of(cls, times: RowTimes, rows: Ints, pair_of_row: Ints, pairs: int) -> "_Claims":
        first, last, said_at = np.full((3, pairs), np.nan)
        np.fmin.at(first, pair_of_row, times.term[rows])
        np.fmax.at(last, pair_of_row, times.term[rows])
        np.fmax.at(said_at, pair_of_row, times.with_degrees[rows])
        latest = times.with_degrees[rows] == said_at[pair_of_row]
        return cls(first, last, said_at, np.bincount(pair_of_row[latest], minlength=pairs), times.undated)

    def add_to(self, stays: dict[str, Stay], program: str, pair: int) -> None:
        stay = stays.setdefault(program, Stay(program))
        said_at = float(self.said_at[pair])
        if self.undated:
            # A roster is the newest word, even beside a term that is yet to begin.
            rivals = (other for other in stays.values() if other is not stay and not other.weight)
            later = [other.said_at for other in rivals if said_at <= other.said_at < DEGREE_OUTRANKS]
            said_at = max(later) + JUST_AFTER if later else said_at
        if not said_at < stay.said_at:
            stay.said_at = said_at
            stay.weight = int(self.weight[pair])
        stay.first_term = float(np.fmin(stay.first_term, self.first_term[pair]))
        stay.last_term = float(np.fmax(stay.last_term, self.last_term[pair]))


def _careers_in_file(
    stays: dict[str, Stay], in_file: set[str], vacated: set[str], shelf: Shelf
) -> list[Career]:
    """At the levels that the file speaks of."""
    found = []
    for level in sorted({shelf.level(program) for program in in_file}):
        at_level = [stay for stay in stays.values() if shelf.level(stay.program) == level]
        # With only a program that they had left, the one that they went to has been removed. They return.
        if len(at_level) > 1 or at_level[0].program in vacated:
            found += careers(at_level, shelf.can_join)
    return found


def _after_a_degree(student: str, career: Career, shelf: Shelf) -> tuple[str, str] | None:
    """The program that a graduate finished and the one in which they went on, where no level tells them apart."""
    stays = [career.holder, *career.earlier]
    for finished in stays:
        if not finished.stored_record or shelf.status(student, finished.program) != Status.GRADUATED:
            continue
        ended = shelf.last_attempt(student, finished.program)
        for other in stays:
            if other is not finished and other.first_term > ended and not shelf.level_stated(other.program):
                return finished.program, other.program
    return None


def _ask_about_level(graduates_going_on: Counter[tuple[str, str]]) -> None:
    for (finished, following), number in graduates_going_on.most_common(1):
        raise Question(
            "level",
            f"{count(number, 'graduate')} of {finished} went on in {following}. Is {following} at another level, "
            "with a GPA of its own, or does one record carry on?",
            [following],
        )
