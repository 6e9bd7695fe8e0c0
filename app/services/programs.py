"""Finding programs."""

from app.services.access import ANYONE, Caller, open_program, service, visible_programs
from db.programs import StoredProgram


@service(ANYONE)
def program_names(caller: Caller) -> list[str]:
    with caller.db.read() as connection:
        return visible_programs(connection, caller.user)


@service(ANYONE)
def get_program(caller: Caller, program: str) -> StoredProgram:
    with caller.db.read() as connection:
        return open_program(connection, caller.user, program)
