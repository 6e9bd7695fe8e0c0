"""Changing a program's records. The work is done before the write begins, so that others hardly wait."""

from collections.abc import Callable, Sequence

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, open_program, service
from core.records.changes import changes_between
from core.records.inference import settle
from core.records.records import Records
from db import audit, programs, records, students


def is_current(connection: Connection, program: str, revision: str | None) -> bool:
    stored = programs.load(connection, program)
    return revision == (stored.revision if stored else None)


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
        changes = changes_between(before, settle(change(before)))
        if not changes.anything:
            return before, changes.after
        with caller.db.write() as connection:
            if is_current(connection, program, stored.revision):
                records.save(connection, changes, caller.user.username)
                audit.log(connection, caller.user.username, action, program, ids)
                return before, changes.after
