"""The lines that bring a student to an advisor's notice."""

from sqlalchemy import Connection

from app.services.access import ADMIN, ANYONE, Caller, open_program, service
from core.caseload.lines import Lines
from core.errors import GradepathError
from core.records.program import Program
from db import audit, models, settings


def _key(program: Program) -> str:
    """Lines belong to a scale: 2.0 on one means something else on the next."""
    return f"lines from {float(program.policy.worst)} to {float(program.policy.best)}"


def stored_lines(connection: Connection, program: Program) -> Lines:
    return settings.of_program.load(connection, program.name, _key(program), Lines) or Lines.usual(
        program.policy
    )


@service(ANYONE)
def get_lines(caller: Caller, program: str) -> Lines:
    with caller.db.read() as connection:
        return stored_lines(connection, open_program(connection, caller.user, program).program)


@service(ADMIN)
def set_lines(caller: Caller, program: str, lines: Lines, seen: Lines | None = None) -> None:
    """`seen` is what the edit began from. A change that somebody made since is never silently replaced."""
    with caller.db.write() as connection:
        definition = open_program(connection, caller.user, program).program
        lines.check(definition.policy)
        if seen is not None and stored_lines(connection, definition) not in (seen, lines):
            raise GradepathError(
                "Somebody else changed these rules while you were editing. Yours were not saved."
            )
        settings.of_program.save(connection, program, _key(definition), lines)
        models.ask_retraining(connection, program, caller.user.username)
        audit.log(connection, caller.user.username, "changed advising lines", program)
