"""Notes on a student: shared with them, or for advisors only."""

from sqlalchemy import Connection

from app.services.access import ANYONE, STAFF, Caller, Forbidden, log_access, open_student, service
from core.errors import GradepathError
from core.users import Role, User
from db import accounts, audit, notes
from db.notes import Note

__all__ = ["Note"]

LONGEST_NOTE = 5_000
WROTE_NOTE = "wrote note"


@service(ANYONE)
def shared_notes(caller: Caller, student_id: str, program: str) -> list[Note]:
    with caller.db.read() as connection:
        open_student(connection, caller.user, student_id, program)
        return notes.load(connection, program, student_id, shared=True)


@service(STAFF)
def private_notes(caller: Caller, student_id: str, program: str) -> list[Note]:
    with caller.db.read() as connection:
        open_student(connection, caller.user, student_id, program)
        found = notes.load(connection, program, student_id, shared=False)
    log_access(caller, "viewed advisors' notes", program, (student_id,))
    return found


@service(STAFF)
def add_note(caller: Caller, student_id: str, program: str, text: str, shared: bool) -> None:
    with caller.db.write() as connection:
        open_student(connection, caller.user, student_id, program)
        notes.add(connection, program, student_id, caller.user.username, _checked(text), shared=shared)
        audit.log(connection, caller.user.username, WROTE_NOTE, program, (student_id,))


@service(STAFF)
def change_note(caller: Caller, student_id: str, program: str, seen: Note, text: str, shared: bool) -> None:
    """`seen` is the note as it was shown."""
    with caller.db.write() as connection:
        _open_note(connection, caller, student_id, program, seen)
        notes.change(connection, seen, _checked(text), shared=shared)
        audit.log(connection, caller.user.username, "changed note", program, (student_id,))


@service(STAFF)
def delete_note(caller: Caller, student_id: str, program: str, seen: Note) -> None:
    with caller.db.write() as connection:
        _open_note(connection, caller, student_id, program, seen)
        notes.remove(connection, seen)
        audit.log(connection, caller.user.username, "deleted note", program, (student_id,))


def may_change(user: User, note: Note) -> bool:
    is_own = accounts.key_of(note.written_by) == accounts.key_of(user.username)
    return user.role == Role.ADMIN or (user.role in STAFF and is_own)


def _open_note(connection: Connection, caller: Caller, student_id: str, program: str, seen: Note) -> None:
    open_student(connection, caller.user, student_id, program)
    if seen not in notes.load(connection, program, student_id, shared=seen.shared):
        raise GradepathError("This note was changed or deleted meanwhile. Nothing was saved.")
    if not may_change(caller.user, seen):
        raise Forbidden(f"Only {seen.written_by} or an admin can change this note.")


def _checked(text: str) -> str:
    text = text.replace("\0", "").strip()
    if not 0 < len(text) <= LONGEST_NOTE:
        raise GradepathError(f"A note needs some text, and at most {LONGEST_NOTE:,} characters.")
    return text
