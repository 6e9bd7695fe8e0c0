"""The simulated university. Its database is marked as such, and a marked database takes no real records."""

from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from app.services import sign_in
from app.services.access import Forbidden
from core.demo import enrolled_since, university
from core.errors import GradepathError
from core.planning.customs import learn_customs
from core.planning.planner import Planner
from core.planning.prospects import fit_prospects
from core.planning.targets import default_target
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.records import Records
from core.simulate import LATEST_FALL
from core.users import Role, User
from db import accounts, audit, plans, programs, restoring, settings
from db import records as stored_records
from db.database import Database

_MARK = "simulated"
_ADMIN = "admin"
_ADVISOR = "advisor1"
_START_OF_TERM = datetime(LATEST_FALL, 9, 1)
# By door: the account behind it, and the role that it must still have.
DOORS = {
    "admin": (_ADMIN, Role.ADMIN),
    "advisor": (_ADVISOR, Role.ADVISOR),
    "student": ("student", Role.STUDENT),
    "first-year": ("first-year", Role.STUDENT),
}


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
            stored_records.add(connection, records, _ADMIN)
            audit.log(connection, _ADMIN, "simulated records", records.program.name)
        engineering = simulated[0]
        third_year = _typical_student(engineering, LATEST_FALL - 2)
        own = {"student": third_year, "first-year": _typical_student(engineering, LATEST_FALL)}
        ids = {door: str(engineering.students.id[position]) for door, position in own.items()}
        accounts.add(connection, [User(name, role, ids.get(door)) for door, (name, role) in DOORS.items()])
        _agree_a_term_ago(connection, engineering, third_year)
        settings.save_for_site(connection, _MARK, True)


def enter(db: Database, door: str) -> str:
    """One of the one-click DOORS. Gives the sign-in's token."""
    username, role = DOORS[door]
    with db.write() as connection:
        if not is_simulated(connection):
            raise Forbidden("This database is not the demo's, so it needs a password.")
        account = accounts.find(connection, username)
        if account is None or account.user.role != role or account.disabled:
            raise GradepathError(
                f"The demo's {door} was changed or erased. Start again with: gradepath demo --fresh"
            )
        return sign_in.begin(connection, account.user.username)


def _typical_student(records: Records, fall: int) -> int:
    """The one with the middle GPA among the demo advisor's students of that cohort."""
    ranked = enrolled_since(records, fall, _ADVISOR)
    return ranked[len(ranked) // 2]


def _agree_a_term_ago(connection: Connection, records: Records, student: int) -> None:
    """So that there are newer grades to set against the plan."""
    earlier = records.attempts.take(records.attempts.term != records.program.latest_term)
    then = Ledger(settle(replace(records, attempts=earlier)))
    planner = Planner(prospects=fit_prospects(then), customs=learn_customs(then))
    ledger = then.student(student)
    agreed = planner.plan(ledger, default_target(planner, ledger)).to_agree()
    plans.add(connection, records.program.name, ledger.student_id, 1, _ADVISOR, agreed, at=_START_OF_TERM)
