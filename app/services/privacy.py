"""What is held about a student, and who has looked at it."""

from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, Forbidden, log_access, open_student, service
from app.services.downloads import Download, csv_download, download
from app.services.forecasts import Audience, stored_audience
from core.errors import GradepathError
from core.records.ledger import StudentLedger
from core.records.records import TEXT_DETAILS
from core.records.transcript import transcript
from core.users import Role
from db import (
    attempts,
    audit,
    contacts,
    erasure,
    programs,
    queued,
    scores,
    standings,
    students,
    term_results,
    visibility,
)
from db.audit import LogEntry

__all__ = ["LogEntry"]

# A gap between the IDs of rows would show that some were left out.
_SECRET_COLUMNS = {"password_hash", "digest", "id"}
_RECORD_TABLES = {
    students.students.name,
    attempts.attempts.name,
    term_results.term_results.name,
    scores.scores.name,
}  # Given as transcripts.
_STANDINGS = standings.standings.name
_PRIVATE_ACTIONS = ("note", "contact")


@service(ADMIN)
def search_log(
    caller: Caller,
    student_id: str = "",
    username: str = "",
    action: str = "",
    days: int = 0,
    limit: int | None = 500,
) -> list[LogEntry]:
    since = programs.now() - timedelta(days=days) if days else datetime.min
    with caller.db.read() as connection:
        return audit.search(
            connection,
            student_id=student_id.strip(),
            username=username.strip(),
            action=action.strip(),
            since=since,
            limit=limit,
        )


@download
@service(ADMIN)
def log_file(
    caller: Caller, student_id: str = "", username: str = "", action: str = "", days: str = "0"
) -> Download:
    entries = search_log(caller, student_id, username, action, int(days), limit=None)
    log_access(caller, "exported the log")
    rows = ((f"{e.at:%Y-%m-%d %H:%M:%S}", e.username, e.action, e.program, e.student_id) for e in entries)
    return csv_download("Access log.csv", ("time_utc", "username", "action", "program", "student_id"), rows)


@download
@service(frozenset({Role.ADMIN, Role.STUDENT}))
def own_data(caller: Caller, student_id: str) -> Download:
    """Everything about one student, but for what advisors keep to themselves: notes, contacts, who may leave."""
    if caller.user.role == Role.STUDENT and student_id != caller.user.student_id:
        raise Forbidden("You may download only your own data.")
    with caller.db.read() as connection:
        held = erasure.rows_about(connection, student_id)
        if not held:
            raise GradepathError(f"Nothing is held about a student with the ID “{student_id}”.")
        names = [name for name, _ in visibility.programs_of(connection, caller.user, student_id)]
        left_out = {*_RECORD_TABLES, contacts.contacts.name, queued.queued.name}
        # The file is for the student, whoever makes it.
        if any(stored_audience(connection, name) != Audience.EVERYONE for name in names):
            left_out.add(_STANDINGS)
        records = [_record(connection, caller, student_id, program) for program in names]
    tables = {
        name: [_shown(row) for row in rows if not _is_private(row)]
        for name, rows in held.items()
        if name not in left_out
    }
    if _STANDINGS in tables:
        tables[_STANDINGS] = [_own_standing(row) for row in tables[_STANDINGS]]
    log_access(caller, "exported all of a student's data", ids=(student_id,))
    # Neither an emptied table nor the log may tell that there are private notes.
    everything = {"student_id": student_id, "records": records} | {
        name: rows for name, rows in tables.items() if rows
    }
    return Download(
        f"Gradepath data {student_id}.json",
        "application/json",
        msgspec.json.format(msgspec.json.encode(everything)),
    )


def _is_private(row: dict[str, Any]) -> bool:
    """A log entry about notes or contacts would tell that there is more than the student has seen."""
    return not row.get("shared", True) or any(word in row.get("action", "") for word in _PRIVATE_ACTIONS)


def _own_standing(row: dict[str, Any]) -> dict[str, object]:
    """The other columns are worked out from the contacts and from the chance of leaving."""
    standing = {name: value for name, value in row["standing"].items() if name != "leaving"}
    return {"program": row["program"], "student_id": row["student_id"], "standing": standing}


def _shown(row: dict[str, Any]) -> dict[str, object]:
    return {column: _readable(value) for column, value in row.items() if column not in _SECRET_COLUMNS}


def _record(connection: Connection, caller: Caller, student_id: str, program: str) -> dict[str, Any]:
    ledger = open_student(connection, caller.user, student_id, program)
    printed = transcript(ledger)
    grades = [{"term": term.term, **vars(line)} for term in printed.terms for line in term.lines]
    return {"program": program, **_particulars(ledger), "grades": grades}


def _particulars(ledger: StudentLedger) -> dict[str, Any]:
    person = ledger.records.students
    texts = {name: getattr(person, name).item() for name in TEXT_DETAILS}
    scores = {name: ledger.score(name) for name in person.scores}
    return texts | {"status": ledger.status.word, "recorded_gpa": ledger.recorded_gpa, "scores": scores}


def _readable(value: object) -> object:
    """A stored document appears as itself."""
    return msgspec.json.decode(value) if isinstance(value, bytes) else value
