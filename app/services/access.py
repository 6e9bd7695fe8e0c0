"""Who may do what. Every service passes through here, and so does every read of a student's record."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from cachetools import TTLCache
from sqlalchemy import Connection

from core.errors import GradepathError
from core.records.ledger import StudentLedger
from core.records.records import Status
from core.users import Role, User
from db import audit, programs, students, visibility
from db.database import Database
from db.programs import StoredProgram

P = ParamSpec("P")
R = TypeVar("R")

ADMIN = frozenset({Role.ADMIN})
STAFF = frozenset({Role.ADMIN, Role.ADVISOR})
ANYONE = frozenset(Role)

SERVICES: dict[str, Callable[..., Any]] = {}
ROLES: dict[str, frozenset[Role]] = {}

_recent_views: TTLCache[int, None] = TTLCache(maxsize=50_000, ttl=300)
_views_lock = Lock()


class Forbidden(GradepathError):
    """Worded alike whether or not the thing exists, so that asking reveals nothing."""


@dataclass(frozen=True)
class Caller:
    db: Database
    user: User


def service(
    roles: frozenset[Role],
) -> Callable[[Callable[Concatenate[Caller, P], R]], Callable[Concatenate[Caller, P], R]]:
    """Register a use case as `module.function`, and refuse every role but these."""

    def register(function: Callable[Concatenate[Caller, P], R]) -> Callable[Concatenate[Caller, P], R]:
        @wraps(function)
        def checked(caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> R:
            if caller.user.role not in roles:
                raise Forbidden("Your account may not do this.")
            return function(caller, *args, **kwargs)

        SERVICES[service_name(function)] = checked
        ROLES[service_name(function)] = roles
        return checked

    return register


def service_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def register_all() -> None:
    """Import every service, for those who look one up by name."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"app.services.{module.name}")


def visible_programs(connection: Connection, user: User) -> list[str]:
    names = programs.names(connection)
    if user.role == Role.ADMIN:
        return names
    visible = visibility.programs_open_to(connection, user)
    return [name for name in names if name in visible]


def open_program(connection: Connection, user: User, name: str) -> StoredProgram:
    """A program's policy and curriculum, for those with a student in it. It grants no record."""
    visible = visible_programs(connection, user)
    stored = programs.load(connection, name) if name in visible else None
    if stored is None:
        choices = (
            f"Choose from: {', '.join(visible)}." if visible else "No records have been imported for you yet."
        )
        raise Forbidden(f"There is no program named “{name}” that you may see. {choices}")
    return stored


def open_student(
    connection: Connection, user: User, student_id: str, program: str | None = None
) -> StudentLedger:
    """One student's ledger. With no program named: the latest that they are enrolled in, else the latest."""
    found = [row for row in visibility.programs_of(connection, user, student_id) if program in (None, row[0])]
    if not found:
        where = f" in {program}" if program else ""
        raise Forbidden(f"There is no student with the ID “{student_id}”{where} that you may see.")
    enrolled = [name for name, status in found if status == Status.ENROLLED]
    stored = programs.load(connection, enrolled[0] if enrolled else found[0][0])
    assert stored is not None, "the foreign key guarantees it"
    return StudentLedger(students.load(connection, stored.program, student_id=student_id))


def log_access(caller: Caller, action: str, program: str = "", ids: tuple[str, ...] = ("",)) -> None:
    """Log a view or an export. A change is logged with `audit.log`, inside its own transaction.

    Every click redraws a page, so the same view is logged once in five minutes. Every export is logged.
    """
    if not action.startswith(("exported", "downloaded")):
        view = hash((caller.db.url, caller.user.username, action, program, ids))
        with _views_lock:
            if view in _recent_views:
                return
            _recent_views[view] = None
    at = programs.now()
    caller.db.write_later(
        lambda connection: audit.log_view(connection, at, caller.user, action, program, ids)
    )
