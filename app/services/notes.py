"""Notes on a student: shared with them, or for advisors only."""

from app.services.access import ANYONE, STAFF, Caller, log_access, open_student, service
from core.errors import GradepathError
from db import audit, notes
from db.notes import Note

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
    text = text.replace("\0", "").strip()
    with caller.db.write() as connection:
        open_student(connection, caller.user, student_id, program)
        if not 0 < len(text) <= LONGEST_NOTE:
            raise GradepathError(f"A note needs some text, and at most {LONGEST_NOTE:,} characters.")
        notes.add(connection, program, student_id, caller.user.username, text, shared=shared)
        audit.log(connection, caller.user.username, WROTE_NOTE, program, (student_id,))
