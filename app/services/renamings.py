"""Proposals that a course was renamed. Accepting one is an edit of the curriculum."""

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, open_program, service
from core.errors import NotEnoughHistory
from core.planning import customs
from core.planning.customs import Customs
from core.planning.renamings import Renaming
from db import audit, models, settings

_DISMISSED = "dismissed renamings"


@service(ADMIN)
def proposed_renamings(caller: Caller, program: str) -> list[Renaming]:
    """Those of the latest training that nobody has answered."""
    with caller.db.read() as connection:
        definition = open_program(connection, caller.user, program).program
        try:
            learned = models.load(connection, program, customs.MODEL, Customs).model
        except NotEnoughHistory:
            return []
        dismissed = _dismissed(connection, program)
    present = {course.code for course in definition.courses if not course.same_as}
    return [
        renaming
        for renaming in learned.renamings
        if {renaming.old, renaming.new} <= present and (renaming.old, renaming.new) not in dismissed
    ]


@service(ADMIN)
def dismiss(caller: Caller, program: str, old: str, new: str) -> None:
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        pairs = sorted({*_dismissed(connection, program), (old, new)})
        settings.of_program.save(connection, program, _DISMISSED, pairs)
        audit.log(connection, caller.user.username, "dismissed a renaming", program)


def _dismissed(connection: Connection, program: str) -> list[tuple[str, str]]:
    return settings.of_program.load(connection, program, _DISMISSED, list[tuple[str, str]]) or []
