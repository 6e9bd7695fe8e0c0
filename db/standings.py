"""The caseload: one narrow row per student, rewritten by each training, and the flags marked as handled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Float,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    String,
    Table,
    delete,
    func,
    insert,
    or_,
    select,
    true,
    tuple_,
)

from core.caseload.standing import Filter, Flag, Standing
from core.plain import from_json, to_json
from core.users import Role, User
from core.words import searchable
from db import programs, settings
from db.bulk import as_rows, upsert
from db.schema import USERNAME, metadata, of_student
from db.students import students
from db.visibility import own_students, programs_open_to, whole_programs

standings = Table(
    "standings",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("search", String, nullable=False),
    Column("cohort", String, nullable=False),
    Column("year", SmallInteger, nullable=False),
    Column("changed", Boolean, nullable=False),
    Column("reasons", Integer, nullable=False),  # The bits of those not yet handled.
    Column("rank", Float, nullable=False),  # The lowest is listed first.
    Column("standing", LargeBinary, nullable=False),
    of_student(),
    # These cover their queries, so that no filter has to read the rows themselves.
    Index(
        "ix_standings_list", "rank", "student_id", "program", "cohort", "year", "changed", "reasons", "search"
    ),
    Index("ix_standings_counts", "program", "year", "reasons", "changed", "cohort"),
)
COUNTS = "caseload counts"

handled = Table(
    "handled_flags",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("reason", Integer, primary_key=True),
    Column("evidence", String, primary_key=True),
    Column("handled_by", String, nullable=False, info=USERNAME),
    of_student(),
)


@dataclass(frozen=True)
class Listed:
    standing: Standing
    reasons: int

    @property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.standing.flags if flag.reason & self.reasons]


@dataclass(frozen=True)
class CaseloadCounts:
    enrolled: int
    flagged: int
    changed: int


def save(connection: Connection, program: str, rows: Sequence[Standing]) -> None:
    marks: dict[str, set[tuple[int, str]]] = defaultdict(set)
    only = [handled.c.student_id == rows[0].student_id] if len(rows) == 1 else []
    for mark in connection.execute(select(handled).where(handled.c.program == program, *only)):
        marks[mark.student_id].add((mark.reason, mark.evidence))
    reasons = [row.open_reasons(marks.get(row.student_id, ())) for row in rows]
    columns: dict[str, list[object]] = {
        "program": [program] * len(rows),
        "student_id": [row.student_id for row in rows],
        "search": [searchable(f"{row.student_id} {row.name}") for row in rows],
        "cohort": [row.cohort for row in rows],
        "year": [row.year for row in rows],
        "changed": [bool(row.news) for row in rows],
        "reasons": list(reasons),
        "rank": [-row.priority(bits) for row, bits in zip(rows, reasons, strict=True)],
        "standing": [to_json(row) for row in rows],
    }
    upsert(connection, standings, as_rows(columns))
    settings.of_program.save(connection, program, COUNTS, _count(connection, standings.c.program == program))


def listing(
    connection: Connection, user: User, search: str, chosen: Filter, most: int | None
) -> list[Listed]:
    """Every word of the search must be somewhere in the ID or the name."""
    words = [standings.c.search.contains(word, autoescape=True) for word in searchable(search).split()]
    query = select(standings.c.standing, standings.c.reasons).where(
        *words, *_matching(chosen), _visible(connection, user)
    )
    rows = connection.execute(query.order_by(standings.c.rank, standings.c.student_id).limit(most))
    return [Listed(from_json(row.standing, Standing), row.reasons) for row in rows]


def counts(connection: Connection, user: User) -> CaseloadCounts:
    """A whole program's are counted when its rows are saved, which spares each click 40,000 rows."""
    given = _given(connection, user)
    stored = settings.of_program.load_each(connection, COUNTS, CaseloadCounts)
    parts = [stored[program] for program in given if program in stored]
    if user.role != Role.ADMIN:
        parts.append(_count(connection, _own(user, besides=given)))
    return CaseloadCounts(
        *(sum(getattr(part, field.name) for part in parts) for field in fields(CaseloadCounts))
    )


def _count(connection: Connection, among: ColumnElement[bool]) -> CaseloadCounts:
    flagged, changed = func.count().filter(standings.c.reasons != 0), func.count().filter(standings.c.changed)
    return CaseloadCounts(
        *connection.execute(select(func.count(), flagged, changed).where(among, standings.c.year > 0)).one()
    )


def cohorts(connection: Connection, user: User) -> list[str]:
    query = select(standings.c.cohort).distinct().where(_visible(connection, user), standings.c.cohort != "")
    return list(connection.scalars(query))


def mark_handled(connection: Connection, program: str, student_id: str, by: str, *, handle: bool) -> None:
    """All of a student's present flags, or with `handle` off, none."""
    standing = _one(connection, program, student_id)
    if standing is None:
        return
    connection.execute(
        delete(handled).where(handled.c.program == program, handled.c.student_id == student_id)
    )
    for reason, evidence in {(flag.reason, flag.evidence) for flag in standing.flags} if handle else ():
        mark = {"reason": reason, "evidence": evidence, "handled_by": by}
        connection.execute(insert(handled).values(program=program, student_id=student_id, **mark))
    save(connection, program, [standing])


def drop_flags(connection: Connection, program: str, student_id: str, reasons: int) -> None:
    """For flags that were raised against a plan which has just been replaced."""
    if standing := _one(connection, program, student_id):
        kept = tuple(flag for flag in standing.flags if not flag.reason & reasons)
        save(connection, program, [replace(standing, flags=kept)])


def _one(connection: Connection, program: str, student_id: str) -> Standing | None:
    whose = standings.c.program == program, standings.c.student_id == student_id
    stored = connection.scalar(select(standings.c.standing).where(*whose))
    return None if stored is None else from_json(stored, Standing)


def _given(connection: Connection, user: User) -> list[str]:
    return programs.names(connection) if user.role == Role.ADMIN else whole_programs(user)


def _own(user: User, besides: list[str]) -> ColumnElement[bool]:
    """Asked of the students table as it is now, since a standing may be older than a change of advisor."""
    own = select(students.c.program, students.c.id).where(
        own_students(user), students.c.program.not_in(besides)
    )
    return tuple_(standings.c.program, standings.c.student_id).in_(own)


def _visible(connection: Connection, user: User) -> ColumnElement[bool]:
    if user.role == Role.ADMIN:
        return true()
    given = _given(connection, user)
    in_given = standings.c.program.in_(given)
    if programs_open_to(connection, user) == set(given):
        return in_given
    return or_(in_given, _own(user, given)) if given else _own(user, given)


def _matching(chosen: Filter) -> list[ColumnElement[bool]]:
    wanted: list[tuple[ColumnElement[Any], object]] = [
        (standings.c.program, chosen.program),
        (standings.c.cohort, chosen.cohort),
        (standings.c.year, chosen.year),
        (standings.c.changed, chosen.changed or None),
        (standings.c.reasons.bitwise_and(chosen.reason or 0), chosen.reason),
    ]
    return [column == value for column, value in wanted if value is not None]
