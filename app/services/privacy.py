"""What is held about a student, who has looked at it, and removing it for good."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, Forbidden, log_access, open_student, service
from app.services.downloads import Download, csv_download, download
from app.services.forecasts import Audience, stored_audience
from app.services.notes import WROTE_NOTE
from core.errors import GradepathError
from core.records.ledger import StudentLedger
from core.records.records import TEXT_DETAILS
from core.records.transcript import transcript
from core.users import Role
from db import (
    attempts,
    audit,
    backups,
    erasure,
    jobs,
    programs,
    scores,
    standings,
    students,
    term_results,
    visibility,
)
from db.audit import LogEntry
from db.connections import StorageError

__all__ = ["LogEntry"]

_SECRET_COLUMNS = {"password_hash", "digest"}
_RECORD_TABLES = {
    students.students.name,
    attempts.attempts.name,
    term_results.term_results.name,
    scores.scores.name,
}  # Given as transcripts.
_FORECAST_TABLES = {standings.standings.name, standings.handled.name}


@dataclass(frozen=True)
class Holdings:
    student_id: str
    name: str
    programs: tuple[str, ...]
    rows: dict[str, int]  # By table.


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


@service(ADMIN)
def holdings(caller: Caller, student_id: str) -> Holdings:
    with caller.db.read() as connection:
        found = _holdings(connection, student_id)
    log_access(caller, "viewed what is held", ids=(student_id,))
    return found


@download
@service(frozenset({Role.ADMIN, Role.STUDENT}))
def own_data(caller: Caller, student_id: str) -> Download:
    """Everything about one student, but for the notes that advisors keep to themselves."""
    if caller.user.role == Role.STUDENT and student_id != caller.user.student_id:
        raise Forbidden("You may download only your own data.")
    with caller.db.read() as connection:
        _holdings(connection, student_id)  # Refuses an ID of which nothing is held.
        names = [name for name, _ in visibility.programs_of(connection, caller.user, student_id)]
        held = erasure.rows_about(connection, student_id)
        held = {name: rows for name, rows in held.items() if name not in _RECORD_TABLES}
        hidden = any(stored_audience(connection, name) != Audience.EVERYONE for name in names)
        if hidden and caller.user.role == Role.STUDENT:
            # These quote the forecast, which the university has chosen not to show to students.
            held = {name: rows for name, rows in held.items() if name not in _FORECAST_TABLES}
        records = [_record(connection, caller, student_id, program) for program in names]
    tables = {
        name: [
            {column: _readable(value) for column, value in row.items() if column not in _SECRET_COLUMNS}
            for row in rows
            if row.get("shared", True) and row.get("action") != WROTE_NOTE
        ]
        for name, rows in held.items()
    }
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


@service(ADMIN)
def erase(caller: Caller, student_id: str) -> Holdings:
    """Gives what was held. The student's programs become stale, and so are trained again without them."""
    with caller.db.write() as connection:
        held = _holdings(connection, student_id)
        # The copies go first: if this is cut short, the student is still there to be erased again.
        backups.remove_unfinished(caller.db)
        for file in backups.kept_copies(caller.db):
            erasure.erase_from_copy(caller.db, file, student_id)
        erasure.erase(connection, student_id)
        jobs.forget_student(connection, student_id, held.name)
        for name in held.programs:
            programs.mark_changed(connection, name, caller.user.username)
        for name in held.programs or ("",):
            audit.log(connection, caller.user.username, "erased student", name, [audit.ERASED])
    try:
        erasure.leave_no_trace(caller.db)
    except StorageError as error:
        raise StorageError(
            "The student is erased, but the database could not be compacted, so traces may be left in its "
            "files. Make room on the disk, and run VACUUM on it."
        ) from error
    return held


def _holdings(connection: Connection, student_id: str) -> Holdings:
    held = erasure.rows_about(connection, student_id)
    if not held:
        raise GradepathError(f"Nothing is held about a student with the ID “{student_id}”.")
    own = held.get(students.students.name, [])
    name = next((row["name"] for row in own if row["name"]), "")
    counts = {table: len(rows) for table, rows in held.items()}
    return Holdings(student_id, name, tuple(sorted(row["program"] for row in own)), counts)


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
