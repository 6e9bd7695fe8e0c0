"""Accounts. A username is kept as it was typed, and matched without regard to case."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    DateTime,
    ForeignKey,
    Row,
    String,
    Table,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)

from core.records.records import Status
from core.users import Role, User
from db import people
from db.schema import metadata
from db.students import students
from db.visibility import visible_to

accounts = Table(
    "accounts",
    metadata,
    Column("key", String, primary_key=True),
    Column("username", String, nullable=False),
    Column("role", String, nullable=False),
    Column("student_id", String, ForeignKey(people.people.c.id, ondelete="CASCADE"), index=True),
    Column("advises_as", String),
    Column("programs", JSON, nullable=False),
    Column("password_hash", String),
    Column("subject", String, unique=True),  # Who the single sign-on provider says this is.
    Column("disabled", Boolean, nullable=False, default=False),
    Column("signed_in_at", DateTime),
    Column("linked", Boolean, nullable=False, default=True),
    Column("role_by_provider", Boolean, nullable=False, default=False),
)
_ABLE = accounts.c.password_hash.is_not(None) | accounts.c.subject.is_not(None)  # To sign in.


@dataclass(frozen=True)
class Account:
    user: User
    disabled: bool
    has_password: bool
    single_sign_on: bool
    signed_in_at: datetime | None
    role_by_provider: bool = False  # Otherwise an admin chose it.


def key_of(username: str) -> str:
    return username.strip().casefold()


def find(connection: Connection, username: str) -> Account | None:
    row = connection.execute(select(accounts).where(accounts.c.key == key_of(username))).first()
    return account_of(row) if row else None


def find_subject(connection: Connection, subject: str) -> Account | None:
    row = connection.execute(select(accounts).where(accounts.c.subject == subject)).first()
    return account_of(row) if row else None


def search(connection: Connection, text: str, limit: int) -> tuple[list[Account], int]:
    """The first accounts that match, and how many match in all. Those to be linked lead, then staff."""
    columns = (accounts.c.key, func.lower(accounts.c.student_id), func.lower(accounts.c.advises_as))
    matches = or_(*(column.contains(key_of(text), autoescape=True) for column in columns))
    rows = connection.execute(
        select(accounts)
        .where(matches)
        .order_by(accounts.c.linked, accounts.c.role, accounts.c.key)
        .limit(limit)
    ).all()
    total = connection.execute(select(func.count()).select_from(accounts).where(matches)).scalar_one()
    return [account_of(row) for row in rows], total


def working_admins(connection: Connection) -> list[str]:
    """The admins who are able to sign in."""
    admins = select(accounts.c.username).where(accounts.c.role == Role.ADMIN.value, ~accounts.c.disabled)
    return list(connection.scalars(admins.where(_ABLE)))


def for_students(connection: Connection, ids: Sequence[str]) -> list[str]:
    """The username of each of these students' accounts. Those that are missing are made, named by the ID."""
    rows = connection.execute(select(accounts.c.key, accounts.c.username, accounts.c.student_id)).all()
    taken, usernames = {row.key for row in rows}, {row.student_id: row.username for row in rows}
    new = []
    for student_id in (student_id for student_id in ids if student_id not in usernames):
        username = student_id
        # Two IDs may differ only by case, or one may be a member of staff's username.
        while key_of(username) in taken:
            username = f"student-{username}"
        taken.add(key_of(username))
        usernames[student_id] = username
        new.append(User(username, Role.STUDENT, student_id))
    add(connection, new)
    return [usernames[student_id] for student_id in ids]


def password_hash(connection: Connection, username: str) -> str | None:
    usable = select(accounts.c.password_hash).where(accounts.c.key == key_of(username), ~accounts.c.disabled)
    found: str | None = connection.scalar(usable)
    return found


def add(connection: Connection, users: Sequence[User]) -> None:
    if users:
        people.add(connection, [user.student_id for user in users if user.student_id])
        rows = [{"key": key_of(user.username), "username": user.username, **rights(user)} for user in users]
        connection.execute(insert(accounts), rows)


def change(connection: Connection, username: str, **values: object) -> None:
    if isinstance(student_id := values.get("student_id"), str):
        people.add(connection, [student_id])
    connection.execute(update(accounts).where(accounts.c.key == key_of(username)).values(values))


def remove(connection: Connection, username: str) -> None:
    connection.execute(delete(accounts).where(accounts.c.key == key_of(username)))


def rights(user: User) -> dict[str, object]:
    return {
        "role": user.role.value,
        "student_id": user.student_id,
        "advises_as": user.advises_as,
        "programs": sorted(user.programs),
        "linked": user.linked,
    }


def account_of(row: Row[Any]) -> Account:
    user = User(
        row.username, Role(row.role), row.student_id, row.advises_as, frozenset(row.programs), row.linked
    )
    return Account(
        user,
        disabled=row.disabled,
        has_password=bool(row.password_hash),
        single_sign_on=bool(row.subject),
        signed_in_at=row.signed_in_at,
        role_by_provider=row.role_by_provider,
    )


def students_seen_by(connection: Connection, user: User) -> int:
    return connection.execute(
        select(func.count(students.c.id.distinct())).where(visible_to(user))
    ).scalar_one()


def advisor_names(connection: Connection) -> list[str]:
    """The advisors that the records name, each in one of its spellings."""
    named = select(func.min(students.c.advisor)).where(students.c.advisor_key != "")
    return sorted(connection.scalars(named.group_by(students.c.advisor_key)), key=str.casefold)


def waiting_students(connection: Connection, program: str, cohort: str | None) -> list[Row[str, str, str]]:
    """The ID, name and email of each enrolled student who cannot sign in yet."""
    query = select(students.c.id, students.c.name, students.c.email).where(_is_waiting(program))
    return sorted(connection.execute(query if cohort is None else query.where(students.c.cohort == cohort)))


def waiting_cohorts(connection: Connection, program: str) -> dict[str, int]:
    query = select(students.c.cohort, func.count()).where(_is_waiting(program)).group_by(students.c.cohort)
    return dict(sorted((cohort, number) for cohort, number in connection.execute(query)))


def _is_waiting(program: str) -> ColumnElement[bool]:
    settled = select(accounts.c.key).where(
        accounts.c.student_id == students.c.id, _ABLE | accounts.c.disabled
    )
    return (students.c.program == program) & (students.c.status == int(Status.ENROLLED)) & ~settled.exists()
