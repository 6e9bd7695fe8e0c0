"""The caseload: an advisor's students, those who most need a talk first."""

from dataclasses import dataclass

from sqlalchemy import Connection

from app.services.access import STAFF, Caller, log_access, open_student, service, visible_programs
from app.services.downloads import Download, csv_download, download
from app.services.links import from_link
from core.caseload.standing import SAVED_FILTERS, Filter
from core.errors import GradepathError
from core.records.terms import term_time
from db import accounts, audit, models, settings, standings
from db.standings import CaseloadCounts, Listed

MOST_SAVED_FILTERS = 20


@dataclass(frozen=True)
class Caseload:
    counts: CaseloadCounts
    students: list[Listed]
    more: bool
    programs: list[str]
    updating: list[str]  # Programs whose latest records are not in the list yet.


@service(STAFF)
def caseload(caller: Caller, search: str = "", chosen: Filter | None = None, most: int = 20) -> Caseload:
    with caller.db.read() as connection:
        found = standings.listing(connection, caller.user, search, chosen or Filter(), most + 1)
        counts, programs = (
            standings.counts(connection, caller.user),
            visible_programs(connection, caller.user),
        )
        updating = [name for name in models.stale_programs(connection) if name in programs]
    log_access(caller, "viewed caseload")
    return Caseload(counts, found[:most], len(found) > most, programs, updating)


@service(STAFF)
def cohorts(caller: Caller) -> list[str]:
    """The latest first."""
    with caller.db.read() as connection:
        return sorted(
            standings.cohorts(connection, caller.user), key=lambda name: (-(term_time(name) or 0), name)
        )


@service(STAFF)
def mark_handled(caller: Caller, student_id: str, program: str, handled: bool = True) -> None:
    """A student's present flags leave the list, and each returns only on new evidence."""
    with caller.db.write() as connection:
        open_student(connection, caller.user, student_id, program)
        standings.mark_handled(connection, program, student_id, caller.user.username, handle=handled)
        audit.log(
            connection,
            caller.user.username,
            "handled flags" if handled else "reopened flags",
            program,
            (student_id,),
        )


@service(STAFF)
def saved_filters(caller: Caller) -> dict[str, Filter]:
    with caller.db.read() as connection:
        saved = _saved(connection, caller)
    return {chosen.label: chosen for chosen in saved}


@service(STAFF)
def keep_filter(caller: Caller, chosen: Filter, keep: bool = True) -> None:
    """A filter is named by what it selects, so it can hold no student's name."""
    with caller.db.write() as connection:
        saved = _saved(connection, caller)
        saved = [other for other in saved if other != chosen] + [chosen] * keep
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
    for program in {row.standing.program for row in found}:
        ids = tuple(row.standing.student_id for row in found if row.standing.program == program)
        log_access(caller, "exported caseload", program, ids)
    header = (
        "student_id",
        "name",
        "program",
        "cohort",
        "status",
        "year",
        "gpa",
        "forecast",
        "changed",
        "reasons",
    )
    rows = (
        (
            s.student_id,
            s.name,
            s.program,
            s.cohort,
            s.status_text,
            s.year or "",
            s.gpa,
            s.forecast,
            s.news,
            why,
        )
        for s, why in ((row.standing, " ".join(flag.text for flag in row.open_flags)) for row in found)
    )
    return csv_download("caseload.csv", header, rows)


def _saved(connection: Connection, caller: Caller) -> list[Filter]:
    account = accounts.key_of(caller.user.username)
    return settings.of_account.load(connection, account, SAVED_FILTERS, list[Filter]) or []
