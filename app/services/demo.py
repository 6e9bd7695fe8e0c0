"""The simulated university. Its database is marked as such, and a marked database takes no real records."""

import numpy as np
from sqlalchemy import Connection

from app.services import sign_in
from app.services.access import Forbidden
from core.errors import GradepathError
from core.records.ledger import Ledger
from core.records.records import Records, Status
from core.simulate import LATEST_FALL, university
from core.users import Role, User
from db import accounts, audit, programs, restoring, settings
from db import records as stored_records
from db.database import Database

_MARK = "simulated"
_USERNAMES = {Role.ADMIN: "admin", Role.ADVISOR: "advisor1", Role.STUDENT: "student"}


def is_simulated(connection: Connection) -> bool:
    return bool(settings.load_for_site(connection, _MARK, bool))


def refuse_real_records(connection: Connection) -> None:
    """Call this inside any transaction that stores what a file holds."""
    if is_simulated(connection):
        raise GradepathError(
            "This is the demo's database, which anyone may enter, so it takes no real records. Use a database "
            "of your own: unset GRADEPATH_DATABASE_URL, or choose “Use your own records” in the demo."
        )


def fill(db: Database, afresh: bool = False) -> None:
    """Put the university in an empty database. One that holds anything real is left alone."""
    with db.write() as connection:
        if is_simulated(connection) and not afresh:
            return
        if is_simulated(connection):
            restoring.clear(connection)
        elif programs.names(connection) or accounts.search(connection, "", 1)[1]:
            raise GradepathError(
                f"{db.file} is where the demo keeps its data, but it holds records that are not simulated. "
                "Move that file elsewhere."
            )
        simulated = university()
        for records in simulated:
            stored_records.add(connection, records, _USERNAMES[Role.ADMIN])
            audit.log(connection, _USERNAMES[Role.ADMIN], "simulated records", records.program.name)
        own = {Role.STUDENT: _typical_student(simulated[0])}
        accounts.add(connection, [User(name, role, own.get(role)) for role, name in _USERNAMES.items()])
        settings.save_for_site(connection, _MARK, True)


def enter(db: Database, role: Role) -> str:
    """The one-click door. Gives the sign-in's token."""
    with db.write() as connection:
        if not is_simulated(connection):
            raise Forbidden("This database is not the demo's, so it needs a password.")
        account = accounts.find(connection, _USERNAMES[role])
        if account is None or account.user.role != role or account.disabled:
            raise GradepathError(
                f"The demo's {role} was changed or erased. Start again with: gradepath demo --fresh"
            )
        return sign_in.begin(connection, account.user.username)


def _typical_student(records: Records) -> str:
    """One of advisor1's third-years, with the middle GPA among them: much is earned and much is still open."""
    people = records.students
    candidates = np.flatnonzero(
        (people.status == Status.ENROLLED)
        & (people.cohort == f"Fall {LATEST_FALL - 2}")
        & (people.advisor == _USERNAMES[Role.ADVISOR])
    )
    ranked = candidates[np.argsort(Ledger(records).gpas[candidates], kind="stable")]
    return str(people.id[ranked[len(ranked) // 2]])
