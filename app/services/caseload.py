"""The caseload: this week's list of an advisor's students, and the rest behind it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import Connection

from app.services.access import ADMIN, STAFF, Caller, log_access, open_program, service, visible_programs
from app.services.downloads import Download, csv_download, download
from app.services.links import from_link
from core.caseload.queue import LONGEST_QUEUE
from core.caseload.standing import SAVED_FILTERS, Filter, Section
from core.errors import GradepathError
from core.records.terms import term_time
from core.users import Role, User
from core.words import day
from db import accounts, models, settings, standings
from db.standings import CaseloadCounts, Listed, Week
from db.visibility import programs_open_to

__all__ = ["Listed"]

MOST_SAVED_FILTERS = 20


@dataclass(frozen=True)
class Caseload:
    counts: CaseloadCounts
    week: Week
    students: list[Listed]
    more: bool
    programs: list[str]
    updating: list[str]  # Programs whose latest records are not in the list yet.


@dataclass(frozen=True)
class CaseloadLine:
    student: str
    name: str
    program: str
    presence: str
    gpa: str
    queued: bool
    reasons: list[str]
    leaving: float | None


@service(STAFF)
def caseload(caller: Caller, search: str = "", chosen: Filter | None = None, most: int = 20) -> Caseload:
    chosen = chosen or Filter()
    with caller.db.read() as connection:
        week = standings.week(connection, caller.user, chosen)
        found = standings.listing(connection, caller.user, search, chosen, most + 1, this_week=week)
        programs = visible_programs(connection, caller.user)
        made = Caseload(
            counts=standings.counts(connection, caller.user, chosen),
            week=week,
            students=found[:most],
            more=len(found) > most,
            programs=programs,
            updating=[name for name in models.stale_programs(connection) if name in programs],
        )
    log_access(caller, "viewed caseload")
    return made


@service(ADMIN)
def caseload_programs(caller: Caller, program: str | None = None, advisor: str | None = None) -> list[str]:
    """Those that `whole_caseload` would draw on."""
    with caller.db.read() as connection:
        names = visible_programs(connection, _whose(connection, caller, advisor))
        if program is None:
            return names
        open_program(connection, caller.user, program)
    return [program]


@service(ADMIN)
def whole_caseload(
    caller: Caller, program: str | None = None, advisor: str | None = None
) -> list[CaseloadLine]:
    """Every enrolled student, the week's list first, as that advisor would see it."""
    chosen = Filter(program=program, section=Section.CURRENT)
    with caller.db.read() as connection:
        user = _whose(connection, caller, advisor)
        found = standings.listing(connection, user, "", chosen, None)
        place = {key: index for index, key in enumerate(standings.week(connection, user, chosen).keys)}
    for name, ids in standings.ids_by_program(found).items():
        log_access(caller, "exported caseload", name, tuple(ids))
    return [
        CaseloadLine(
            student=row.standing.student_id,
            name=row.standing.name,
            program=row.standing.program,
            presence=row.standing.presence.name.lower(),
            gpa=row.standing.gpa,
            queued=row.key in place,
            reasons=_reasons(row),
            leaving=_chance(row),
        )
        for row in sorted(found, key=lambda row: place.get(row.key, len(place)))
    ]


@service(STAFF)
def cohorts(caller: Caller) -> list[str]:
    """The latest first."""
    with caller.db.read() as connection:
        return sorted(
            standings.cohorts(connection, caller.user), key=lambda name: (-(term_time(name) or 0), name)
        )


@service(STAFF)
def queue_size(caller: Caller) -> int | None:
    """None is a tenth of the caller's students."""
    with caller.db.read() as connection:
        return standings.queue_size(connection, caller.user)


@service(STAFF)
def set_queue_size(caller: Caller, size: int | None) -> None:
    if size is not None and not 1 <= size <= LONGEST_QUEUE:
        raise GradepathError(f"A week's list can hold from 1 to {LONGEST_QUEUE:,} students.")
    with caller.db.write() as connection:
        account = accounts.key_of(caller.user.username)
        settings.of_account.save(connection, account, standings.QUEUE_SIZE, size or 0)


@service(STAFF)
def saved_filters(caller: Caller) -> dict[str, Filter]:
    with caller.db.read() as connection:
        saved = _saved(connection, caller)
    return {chosen.label: chosen for chosen in saved}


@service(STAFF)
def keep_filter(caller: Caller, chosen: Filter, keep: bool = True) -> None:
    """A filter is named by what it selects, so it can hold no student's name."""
    chosen = replace(chosen, section=None)
    with caller.db.write() as connection:
        saved = [other for other in _saved(connection, caller) if other != chosen]
        if keep:
            saved.append(chosen)
        if len(saved) > MOST_SAVED_FILTERS:
            raise GradepathError(f"You have {MOST_SAVED_FILTERS} saved filters. Remove one first.")
        settings.of_account.save(connection, accounts.key_of(caller.user.username), SAVED_FILTERS, saved)


@download
@service(STAFF)
def caseload_file(caller: Caller, search: str = "", chosen: str | None = None) -> Download:
    with caller.db.read() as connection:
        found = standings.listing(
            connection, caller.user, search, from_link(chosen, Filter) or Filter(), None
        )
    for name, ids in standings.ids_by_program(found).items():
        log_access(caller, "exported caseload", name, tuple(ids))
    rows = ([cell(row) for cell in _COLUMNS.values()] for row in found)
    return csv_download("caseload.csv", tuple(_COLUMNS), rows)


def _reasons(row: Listed) -> list[str]:
    reasons = [flag.text for flag in row.open_flags]
    latest = row.latest
    if latest and latest.follow_up and latest.is_due(date.today()):
        reasons.insert(0, f"Follow-up due on {day(latest.follow_up)}.")
    return reasons


def _chance(row: Listed) -> float | None:
    return round(row.standing.leaving.chance, 4) if row.standing.leaving else None


_COLUMNS: dict[str, Callable[[Listed], object]] = {
    "student_id": lambda row: row.standing.student_id,
    "name": lambda row: row.standing.name,
    "program": lambda row: row.standing.program,
    "cohort": lambda row: row.standing.cohort,
    "status": lambda row: row.standing.status_text,
    "year": lambda row: row.standing.year or "",
    "gpa": lambda row: row.standing.gpa,
    "forecast": lambda row: row.standing.forecast,
    "changed": lambda row: row.standing.news,
    "reasons": lambda row: " ".join(_reasons(row)),
    "leaving": lambda row: _chance(row) if row.standing.leaving else "",
    "last_contact": lambda row: row.latest.outcome if row.latest else "",
}


def _whose(connection: Connection, caller: Caller, advisor: str | None) -> User:
    """An advisor is named by their account, or else as the roster names them."""
    if advisor is None:
        return caller.user
    account = accounts.find(connection, advisor)
    user = account.user if account and account.user.role == Role.ADVISOR else User(advisor, Role.ADVISOR)
    if not programs_open_to(connection, user):
        raise GradepathError(
            f"No student has an advisor named “{advisor}”. Check the roster's advisor column."
        )
    return user


def _saved(connection: Connection, caller: Caller) -> list[Filter]:
    account = accounts.key_of(caller.user.username)
    return settings.of_account.load(connection, account, SAVED_FILTERS, list[Filter]) or []
