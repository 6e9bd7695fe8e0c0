"""Removing a student for good."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, log_access, service
from core.errors import GradepathError
from db import audit, backups, copies, erased, erasure, jobs, mentions, students
from db.connections import StorageError
from db.copies import Swept
from db.mentions import Mention

__all__ = ["Mention"]


@dataclass(frozen=True)
class Holdings:
    student_id: str
    name: str
    programs: tuple[str, ...]
    rows: dict[str, int]  # By table.
    mentions: list[Mention]  # Text about others that may or may not mean this student.
    erased: bool  # Already, so that imports pass them over.
    copies: int = 0  # The automatic copies that hold them. Counted only where the database itself does not.


@dataclass(frozen=True)
class Erasure:
    held: Holdings
    warnings: list[str]  # Where traces may be left, and what to do about it.


@service(ADMIN)
def holdings(caller: Caller, student_id: str) -> Holdings:
    with caller.db.read() as connection:
        held = _holdings(connection, student_id)
        if not held.rows:
            swept = copies.sweep(caller.db, connection, student_id, strike=None)
            held = _checked(replace(held, copies=len(swept.held)), swept)
    if held.rows:
        log_access(caller, "viewed what is held", ids=(student_id,))
    return held


@service(ADMIN)
def erase(caller: Caller, student_id: str, strike: Collection[str] = ()) -> Erasure:
    """`strike` has the keys of the mentions that do mean them. Doing it again only cleans up again."""
    by = caller.user.username
    with caller.db.write() as connection:
        held = _holdings(connection, student_id)
        if unknown := set(strike) - {mention.key for mention in held.mentions}:
            raise GradepathError(f"There is no possible mention {min(unknown)}. Nothing was erased.")
        if not held.rows:
            looked = copies.sweep(caller.db, connection, student_id, strike=None)
            held = _checked(replace(held, copies=len(looked.held)), looked)
        # The copies go first: if this is cut short, the student is still there to be erased again.
        backups.remove_unfinished(caller.db)
        swept = copies.sweep(caller.db, connection, student_id, strike)
        erasure.erase(connection, student_id, strike, by=by)
        erased.add(connection, student_id)
        jobs.forget_student(connection, student_id, held.name)
        for name in held.programs or ("",):
            audit.log(connection, by, "erased student", name, [audit.ERASED])
    warnings = [
        f"The copy {file} is damaged, and may still hold the student. Delete it." for file in swept.damaged
    ]
    return Erasure(held, warnings + _compact(caller))


@service(ADMIN)
def allow_again(caller: Caller, student_id: str) -> None:
    """The next file that has the student brings them back."""
    with caller.db.write() as connection:
        if not erased.among(connection, [student_id]):
            raise GradepathError(f"No student with the ID “{student_id}” has been erased.")
        erased.lift(connection, student_id)
        audit.log(connection, caller.user.username, "let an erased student be imported again")


def _holdings(connection: Connection, student_id: str) -> Holdings:
    held = erasure.rows_about(connection, student_id)
    own = held.get(students.students.name, [])
    return Holdings(
        student_id=student_id,
        name=next((row["name"] for row in own if row["name"]), ""),
        programs=tuple(sorted(row["program"] for row in own)),
        rows={table: len(rows) for table, rows in held.items()},
        mentions=mentions.possible(connection, student_id, mentions.names_of(connection, student_id)),
        erased=bool(erased.among(connection, [student_id])),
    )


def _checked(held: Holdings, swept: Swept) -> Holdings:
    """For an ID that the database itself does not hold, which may be a slip."""
    if not (held.erased or held.copies):
        unread = f" The damaged copy {swept.damaged[0]} could not be searched." if swept.damaged else ""
        raise GradepathError(f"Nothing is held about a student with the ID “{held.student_id}”.{unread}")
    return held


def _compact(caller: Caller) -> list[str]:
    try:
        if copies.leave_no_trace(caller.db):
            return []
        cause = "Another program is reading the database, so its files still hold traces. Close that program"
    except StorageError:
        cause = "The database could not be compacted, so its files may hold traces. Make room on the disk"
    return [f"{cause}, and erase the same ID again."]
