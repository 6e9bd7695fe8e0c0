"""Finding, renaming and removing programs."""

from app.services.access import ADMIN, ANYONE, Caller, open_program, service, visible_programs
from app.services.forecasts import stored_audience
from core.errors import GradepathError
from core.intake.limits import MOST_CHARACTERS
from db import audit, programs, renaming
from db.programs import StoredProgram

__all__ = ["StoredProgram"]


@service(ANYONE)
def program_names(caller: Caller) -> list[str]:
    with caller.db.read() as connection:
        return visible_programs(connection, caller.user)


@service(ANYONE)
def get_program(caller: Caller, program: str) -> StoredProgram:
    with caller.db.read() as connection:
        return open_program(connection, caller.user, program)


@service(ANYONE)
def what_is_shown(caller: Caller, program: str) -> str:
    """A stamp that changes with the program's records, and with who may see its forecasts."""
    with caller.db.read() as connection:
        revision = open_program(connection, caller.user, program).revision
        return f"{revision} {stored_audience(connection, program)}"


@service(ADMIN)
def rename_program(caller: Caller, program: str, name: str) -> str:
    """Gives the name as it is stored."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MOST_CHARACTERS or not name.isprintable():
        raise GradepathError(f"A program's name needs 1 to {MOST_CHARACTERS} printable characters.")
    with caller.db.write() as connection:
        old = open_program(connection, caller.user, program).program.name
        # Files name a program in any case, so two names must differ by more than that.
        if any(other != old and other.casefold() == name.casefold() for other in programs.names(connection)):
            raise GradepathError(f"There is already a program called {name}. Choose another name.")
        if name != old:
            renaming.rename(connection, old, name, caller.user.username)
            audit.log(connection, caller.user.username, "renamed the program", name)
    return name


@service(ADMIN)
def remove_program(caller: Caller, program: str) -> None:
    """With its students' grades, notes and plans. It cannot be undone."""
    with caller.db.write() as connection:
        name = open_program(connection, caller.user, program).program.name
        renaming.remove(connection, name)
        audit.log(connection, caller.user.username, "removed the program", name)
