"""Accounts: inviting people, choosing what they see, and shutting them out."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from app.services import sign_in
from app.services.access import ADMIN, ANYONE, Caller, open_program, service
from app.services.downloads import Download, csv_download, download
from core.errors import GradepathError
from core.users import Role, User, check_username
from core.words import listed
from db import accounts, audit, erasure, sign_ins, visibility
from db.accounts import Account

__all__ = ["Account"]


@dataclass(frozen=True)
class Reach:
    """An account, and what it gives."""

    account: Account
    students: int


@dataclass(frozen=True)
class Invitation:
    user: User
    link: str
    students: int  # How many the account can see.


@service(ADMIN)
def find_accounts(caller: Caller, text: str = "", limit: int = 200) -> tuple[list[Account], int]:
    with caller.db.read() as connection:
        return accounts.search(connection, text, limit)


@service(ADMIN)
def get_account(caller: Caller, username: str) -> Reach | None:
    with caller.db.read() as connection:
        account = accounts.find(connection, check_username(username))
        return Reach(account, accounts.students_seen_by(connection, account.user)) if account else None


@service(ANYONE)
def my_account(caller: Caller) -> Reach:
    with caller.db.read() as connection:
        account = accounts.find(connection, caller.user.username) or Account(
            caller.user, False, False, False, None
        )
        return Reach(account, accounts.students_seen_by(connection, caller.user))


@service(ADMIN)
def advisor_names(caller: Caller) -> list[str]:
    with caller.db.read() as connection:
        return accounts.advisor_names(connection)


@service(ADMIN)
def invite(caller: Caller, user: User, address: str) -> Invitation:
    """Make an account, and a one-time link with which its owner sets the password."""
    with caller.db.write() as connection:
        user = _checked(connection, caller, user)
        if taken := accounts.find(connection, user.username):
            raise GradepathError(f"There is already an account named “{taken.user.username}”.")
        accounts.add(connection, [user])
        return _link(connection, caller, user, address, "invited")


@service(ADMIN)
def new_link(caller: Caller, username: str, address: str, keep_access: bool = False) -> Invitation:
    """For a forgotten or stolen password. It ends earlier links, the password and the account's sign-ins.

    With `keep_access`, the password and the sign-ins last until the link is used.
    """
    with caller.db.write() as connection:
        account = _open(connection, username)
        if account.single_sign_on:
            raise GradepathError(
                f"{account.user.username} signs in through single sign-on, with no password here."
            )
        if account.disabled:
            raise GradepathError(f"{account.user.username} is disabled. Enable the account first.")
        if keep_access:
            sign_ins.withdraw_links(connection, username)
        else:
            accounts.change(connection, username, password_hash=None)
            sign_ins.shut_out(connection, username)
        return _link(connection, caller, account.user, address, "made a password link for")


@service(ADMIN)
def uninvited_cohorts(caller: Caller, program: str) -> dict[str, int]:
    """How many enrolled students of each cohort cannot sign in yet. Those with no cohort are under ""."""
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return accounts.waiting_cohorts(connection, program)


@download
@service(ADMIN)
def invite_cohort(caller: Caller, program: str, address: str, cohort: str | None = None) -> Download:
    """A link for each enrolled student who cannot sign in yet, ready for a mail merge. Earlier links still work."""
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        chosen = accounts.waiting_students(connection, program, cohort)
        if not chosen:
            known = listed(list(filter(None, accounts.waiting_cohorts(connection, program))))
            others = f" These cohorts have some: {known}." if known else ""
            raise GradepathError(f"No enrolled student there is waiting for an account.{others}")
        ids = [row.id for row in chosen]
        usernames = accounts.for_students(connection, ids)
        tokens = sign_ins.new_links(connection, usernames, sign_in.LINK_LIFE)
        audit.log(connection, caller.user.username, "invited student", program, ids)
    rows = [
        (*row, username, sign_in.link_url(address, token))
        for row, username, token in zip(chosen, usernames, tokens, strict=True)
    ]
    return csv_download(
        f"Invitations {program}.csv", ("student_id", "name", "email", "username", "link"), rows
    )


@service(ADMIN)
def set_rights(caller: Caller, user: User, seen: User | None = None) -> None:
    """This also links a newcomer from single sign-on. The account's open tabs reload with the new rights.

    With `seen`, it refuses to replace rights that somebody has changed since the account was so.
    """
    with caller.db.write() as connection:
        account, user = _open_another(connection, caller, user.username), _checked(connection, caller, user)
        if seen is not None and account.user not in (seen, user):
            raise GradepathError("Somebody else has just changed this account. Nothing was saved.")
        if account.role_by_provider and user.role != account.user.role:
            raise GradepathError("The single sign-on provider sets this account's role.")
        if user.student_id != account.user.student_id:
            raise GradepathError(
                "A student's account stays with their record. Remove it, and invite them anew."
            )
        accounts.change(connection, user.username, **accounts.rights(user))
        _log(connection, caller, "changed the rights of", replace(user, username=account.user.username))


@service(ADMIN)
def set_disabled(caller: Caller, username: str, disabled: bool) -> None:
    with caller.db.write() as connection:
        account = _open_another(connection, caller, username)
        accounts.change(connection, username, disabled=disabled)
        if disabled:
            sign_ins.shut_out(connection, username)
        _log(connection, caller, "disabled" if disabled else "enabled", account.user)


@service(ADMIN)
def remove_account(caller: Caller, username: str) -> None:
    """A student's records stay."""
    with caller.db.write() as connection:
        account = _open_another(connection, caller, username)
        if account.user.student_id:
            # Once the account is gone, only the ID can lead an erasure to what was done under its name.
            erasure.rename_user(connection, account.user.username, account.user.student_id)
        accounts.remove(connection, username)
        _log(connection, caller, "removed", account.user)


@service(ANYONE)
def change_password(caller: Caller, current: str, new: str, keep_token: str = "") -> None:
    """Ends every sign-in of the account but the one to keep."""
    username = caller.user.username
    hashed = sign_in.hash_password(username, new)
    checked = sign_in.check_password(caller.db, username, current)
    with caller.db.write() as connection:
        if checked is None or checked != accounts.password_hash(connection, username):
            raise GradepathError("That is not your current password.")
        accounts.change(connection, username, password_hash=hashed)
        sign_ins.shut_out(connection, username, keep_token)
        audit.log(connection, username, "changed password")


def _open(connection: Connection, username: str) -> Account:
    account = accounts.find(connection, check_username(username))
    if account is None:
        raise GradepathError(f"There is no account named “{username}”.")
    return account


def _open_another(connection: Connection, caller: Caller, username: str) -> Account:
    if accounts.key_of(username) == accounts.key_of(caller.user.username):
        raise GradepathError("Only another admin can change your account, so that one admin always remains.")
    return _open(connection, username)


def _checked(connection: Connection, caller: Caller, user: User) -> User:
    """The user with only what their role can have, all of it known to the records."""
    username = check_username(user.username)
    if user.role == Role.STUDENT:
        student_id = (user.student_id or username).strip()
        if not visibility.programs_of(connection, caller.user, student_id):
            raise GradepathError(f"No student has the ID “{student_id}”. Import their records first.")
        return User(username, user.role, student_id)
    if user.role == Role.ADMIN:
        return User(username, user.role)
    for program in sorted(user.programs):
        open_program(connection, caller.user, program)
    return User(username, user.role, None, (user.advises_as or "").strip() or None, user.programs)


def _link(connection: Connection, caller: Caller, user: User, address: str, verb: str) -> Invitation:
    [token] = sign_ins.new_links(connection, [user.username], sign_in.LINK_LIFE)
    _log(connection, caller, verb, user)
    return Invitation(user, sign_in.link_url(address, token), accounts.students_seen_by(connection, user))


def _log(connection: Connection, caller: Caller, verb: str, user: User) -> None:
    """A student is named only in the log's own column, where erasure finds them."""
    whom = "student" if user.student_id else f"{user.role} {user.username}"
    audit.log(connection, caller.user.username, f"{verb} {whom}", ids=[user.student_id or ""])
