"""The caseload: one narrow row per student, rewritten by each training and by each contact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Date,
    DateTime,
    Float,
    Index,
    Integer,
    LargeBinary,
    Select,
    SmallInteger,
    String,
    Table,
    func,
    or_,
    select,
    true,
    tuple_,
)

from core.caseload.contacts import Contact
from core.caseload.queue import usual_size, week_start
from core.caseload.reasons import ALARMS, Flag, bits_of, merged
from core.caseload.standing import Filter, Presence, Section, Standing
from core.plain import from_json, to_json
from core.users import Role, User
from core.words import searchable
from db import accounts, contacts, programs, settings
from db.bulk import as_rows, upsert
from db.schema import metadata, of_student
from db.students import students
from db.visibility import own_students, programs_open_to, whole_programs

_FILTERED = ("cohort", "year", "presence", "changed", "reasons")
standings = Table(
    "standings",
    metadata,
    Column("program", String, primary_key=True),
    Column("student_id", String, primary_key=True),
    Column("search", String, nullable=False),
    Column("cohort", String, nullable=False),
    Column("year", SmallInteger, nullable=False),
    Column("presence", SmallInteger, nullable=False),
    Column("changed", Boolean, nullable=False),
    Column("reasons", Integer, nullable=False),  # The bits of those that no contact has dealt with.
    Column("rank", Float, nullable=False),  # The lowest is listed first.
    # These three are of the student's latest contact.
    Column("outcome", String),
    Column("contacted_at", DateTime, index=True),
    Column("follow_up", Date, index=True),
    Column("standing", LargeBinary, nullable=False),
    of_student(),
    # These cover their queries, so that no filter has to read the rows themselves.
    Index("ix_standings_list", "rank", "student_id", "program", *_FILTERED, "search"),
    Index("ix_standings_counts", "program", *_FILTERED),
)
COUNTS = "caseload counts"  # A program's setting.
QUEUE_SIZE = "queue size"  # An account's setting. None is the usual size.

Key = tuple[str, str]  # A program and a student's ID.
_KEY = tuple_(standings.c.program, standings.c.student_id)
_IS_CURRENT = standings.c.presence != int(Presence.PAST)


@dataclass(frozen=True)
class Listed:
    standing: Standing
    contacts: list[Contact]  # The latest first.

    @property
    def handled(self) -> set[str]:
        return {evidence for contact in self.contacts for evidence in contact.evidence}

    @property
    def latest(self) -> Contact | None:
        return self.contacts[0] if self.contacts else None

    @property
    def reasons(self) -> int:
        return bits_of(self.standing.open_flags(self.handled))

    @property
    def open_flags(self) -> list[Flag]:
        return merged(self.standing.open_flags(self.handled))

    @property
    def key(self) -> Key:
        return self.standing.program, self.standing.student_id


@dataclass(frozen=True)
class CaseloadCounts:
    enrolled: int
    stopped: int  # Of the enrolled.
    changed: int


@dataclass(frozen=True)
class Week:
    """It gets shorter with each contact, and fills again on Monday."""

    size: int
    contacted: int
    due: list[Key]  # Follow-ups. They are listed whatever the size.
    urgent: list[Key]

    @property
    def keys(self) -> list[Key]:
        return [*self.due, *self.urgent]


def save(connection: Connection, program: str, rows: Sequence[Standing]) -> None:
    made = contacts.by_student(connection, program, [rows[0].student_id] if len(rows) == 1 else None)
    listed = [Listed(row, made.get(row.student_id, [])) for row in rows]
    latest = [each.latest for each in listed]
    columns: dict[str, list[object]] = {
        "program": [program] * len(rows),
        "student_id": [row.student_id for row in rows],
        "search": [searchable(f"{row.student_id} {row.name}") for row in rows],
        "cohort": [row.cohort for row in rows],
        "year": [row.year for row in rows],
        "presence": [int(row.presence) for row in rows],
        "changed": [bool(row.news) for row in rows],
        "reasons": [each.reasons for each in listed],
        "rank": [each.standing.rank(each.handled) for each in listed],
        "outcome": [contact and contact.outcome for contact in latest],
        "contacted_at": [contact and contact.made_at for contact in latest],
        "follow_up": [contact and contact.follow_up for contact in latest],
        "standing": [to_json(row) for row in rows],
    }
    upsert(connection, standings, as_rows(columns))
    settings.of_program.save(connection, program, COUNTS, _count(connection, standings.c.program == program))


def rewrite(
    connection: Connection,
    program: str,
    change: Callable[[Standing], Standing],
    student_id: str | None = None,
) -> None:
    """One student's row, or those of all who are enrolled, between two trainings."""
    whose = _IS_CURRENT if student_id is None else standings.c.student_id == student_id
    stored = connection.scalars(select(standings.c.standing).where(standings.c.program == program, whose))
    if rows := [change(from_json(document, Standing)) for document in stored.all()]:
        save(connection, program, rows)


def drop_flags(connection: Connection, program: str, student_id: str, reasons: int) -> None:
    """For flags that were raised against a plan which has just been replaced."""

    def without(standing: Standing) -> Standing:
        return replace(standing, flags=tuple(flag for flag in standing.flags if not flag.reason & reasons))

    rewrite(connection, program, without, student_id)


def one(connection: Connection, program: str, student_id: str) -> Listed | None:
    whose = standings.c.program == program, standings.c.student_id == student_id
    found = _listed(connection, select(standings.c.standing).where(*whose))
    return found[0] if found else None


def listing(
    connection: Connection,
    user: User,
    search: str,
    chosen: Filter,
    most: int | None,
    this_week: Week | None = None,
) -> list[Listed]:
    """Every word of the search must be somewhere in the ID or the name. Pass `this_week` if you have it."""
    words = [standings.c.search.contains(word, autoescape=True) for word in searchable(search).split()]
    query = select(standings.c.standing).where(*words, *_matching(chosen), _visible(connection, user))
    match chosen.section:
        case Section.QUEUE:
            this_week = this_week or week(connection, user, chosen)
            query = query.where(_KEY.in_(this_week.keys)).order_by(_KEY.not_in(this_week.due))
        case Section.CURRENT:
            query = query.where(_IS_CURRENT)
        case Section.STOPPED:
            query = query.where(standings.c.presence == int(Presence.STOPPED))
        case Section.PAST:
            query = query.where(~_IS_CURRENT)
        case Section.CONTACTED:
            latest_first = standings.c.contacted_at.desc().nulls_last()
            query = query.where(standings.c.outcome.is_not(None)).order_by(latest_first)
    return _listed(connection, query.order_by(standings.c.rank, standings.c.student_id).limit(most))


def week(connection: Connection, user: User, chosen: Filter) -> Week:
    today = date.today()
    among = [*_matching(chosen.population), _visible(connection, user), _IS_CURRENT]
    keys = select(standings.c.program, standings.c.student_id).where(*among)

    def fetch(query: Select[str, str]) -> list[Key]:
        return [(program, student_id) for program, student_id in connection.execute(query)]

    size = queue_size(connection, user) or usual_size(counts(connection, user, chosen).enrolled)
    due = fetch(keys.where(standings.c.follow_up <= today))
    contacted = fetch(keys.where(standings.c.contacted_at >= week_start(today)))
    waiting = keys.where(
        standings.c.presence == int(Presence.ATTENDING), standings.c.reasons.bitwise_and(int(ALARMS)) != 0
    )
    most_urgent = fetch(waiting.order_by(standings.c.rank, standings.c.student_id).limit(size))
    returning = set(due)
    places = max(size - len({*due, *contacted}), 0)
    return Week(
        size, len(contacted), due, urgent=[key for key in most_urgent if key not in returning][:places]
    )


def queue_size(connection: Connection, user: User) -> int | None:
    account = accounts.key_of(user.username)
    return settings.of_account.load(connection, account, QUEUE_SIZE, int) or None


def counts(connection: Connection, user: User, chosen: Filter) -> CaseloadCounts:
    """Of the filter's population. A whole program's are counted when saved, which spares each click its rows."""
    if narrowing := _matching(chosen.population):
        return _count(connection, _visible(connection, user), *narrowing)
    given = _given(connection, user)
    stored = settings.of_program.load_each(connection, COUNTS, CaseloadCounts)
    parts = [stored[program] for program in given if program in stored]
    if user.role != Role.ADMIN:
        parts.append(_count(connection, _own(user, besides=given)))
    return CaseloadCounts(
        *(sum(getattr(part, field.name) for part in parts) for field in fields(CaseloadCounts))
    )


def cohorts(connection: Connection, user: User) -> list[str]:
    query = select(standings.c.cohort).distinct().where(_visible(connection, user), standings.c.cohort != "")
    return list(connection.scalars(query))


def ids_by_program(rows: Sequence[Listed]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row in rows:
        found.setdefault(row.standing.program, []).append(row.standing.student_id)
    return found


def _listed(connection: Connection, documents: Select[bytes]) -> list[Listed]:
    query = documents.add_columns(standings.c.outcome)
    rows = [(from_json(document, Standing), outcome) for document, outcome in connection.execute(query)]
    contacted = ids_by_program([Listed(standing, []) for standing, outcome in rows if outcome])
    made = {program: contacts.by_student(connection, program, ids) for program, ids in contacted.items()}
    return [Listed(each, made.get(each.program, {}).get(each.student_id, [])) for each, _ in rows]


def _count(connection: Connection, *among: ColumnElement[bool]) -> CaseloadCounts:
    stopped = func.count().filter(standings.c.presence == int(Presence.STOPPED))
    changed = func.count().filter(standings.c.changed)
    return CaseloadCounts(
        *connection.execute(select(func.count(), stopped, changed).where(*among, _IS_CURRENT)).one()
    )


def _given(connection: Connection, user: User) -> list[str]:
    return programs.names(connection) if user.role == Role.ADMIN else whole_programs(user)


def _own(user: User, besides: list[str]) -> ColumnElement[bool]:
    """Asked of the students table as it is now, since a standing may be older than a change of advisor."""
    own = select(students.c.program, students.c.id).where(
        own_students(user), students.c.program.not_in(besides)
    )
    return _KEY.in_(own)


def _visible(connection: Connection, user: User) -> ColumnElement[bool]:
    if user.role == Role.ADMIN:
        return true()
    given = _given(connection, user)
    # As an expression, or SQLite reads whole programs by their key and passes over every better index.
    in_given = standings.c.program.concat("").in_(given)
    if programs_open_to(connection, user) == set(given):
        return in_given
    return or_(in_given, _own(user, given)) if given else _own(user, given)


def _matching(chosen: Filter) -> list[ColumnElement[bool]]:
    wanted: list[tuple[ColumnElement[Any], object]] = [
        (standings.c.program, chosen.program),
        (standings.c.cohort, chosen.cohort),
        (standings.c.year, chosen.year),
        (standings.c.changed, chosen.changed or None),
        (standings.c.outcome, chosen.outcome),
        (standings.c.reasons.bitwise_and(chosen.reason or 0), chosen.reason),
    ]
    return [column == value for column, value in wanted if value is not None]
