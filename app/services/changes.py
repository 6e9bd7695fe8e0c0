"""Changing a program's records. The work is done before the write begins, so that others hardly wait."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, open_program, service
from core.intake.people import differing
from core.records.inference import settle
from core.records.records import Records
from db import audit, models, programs, students


def is_current(connection: Connection, program: str, revision: str | None) -> bool:
    stored = programs.load(connection, program)
    return revision == (stored.revision if stored else None)


def save_program(connection: Connection, before: Records | None, after: Records) -> None:
    """Models speak in a scale's grades, so those of another scale must not serve even for a moment."""
    programs.save(connection, after.program)
    if before is not None:
        was, now = before.program.policy, after.program.policy
        marks = before.program.marks
        if (was.span, was.sign, was.read(marks)) != (now.span, now.sign, now.read(marks)):
            models.forget(connection, after.program.name)


@service(ADMIN)
def change_records(
    caller: Caller,
    program: str,
    action: str,
    change: Callable[[Records], Records],
    ids: Sequence[str] = ("",),
) -> tuple[Records, Records]:
    """For a change that leaves the students and their attempts in place. Gives the records before and after."""
    while True:
        with caller.db.read() as connection:
            stored = open_program(connection, caller.user, program)
            before = students.load(connection, stored.program)
        after = settle(change(before))
        touched = differing(before.students, after.students)
        if after.program == before.program and not touched.any():
            return before, after
        with caller.db.write() as connection:
            if is_current(connection, program, stored.revision):
                save_program(connection, before, after)
                students.save(connection, after.take(touched))
                audit.log(connection, caller.user.username, action, program, ids)
                return before, after
