"""Becoming a caller: passwords, one-time links and sign-ins. Only these work without one."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from argon2.profiles import RFC_9106_LOW_MEMORY
from sqlalchemy import Connection

from app import config
from core.errors import GradepathError
from core.users import Role, User, check_username
from core.words import count
from db import accounts, audit, sign_ins
from db.database import Database
from db.programs import now

MIN_PASSWORD, MAX_PASSWORD = 10, 256
SIGN_IN_LIFE = timedelta(days=7)
LINK_LIFE = timedelta(days=7)
FREE_GUESSES, GUESSES_PER_ADDRESS = 5, 100
LONGEST_WAIT = timedelta(minutes=15)

_hasher = PasswordHasher.from_parameters(RFC_9106_LOW_MEMORY)
_hashing = BoundedSemaphore(2)  # Each hash takes 64 MB.


class TooManyGuesses(GradepathError):
    """The next try must wait."""


@dataclass(frozen=True)
class SignIn:
    user: User
    active_at: datetime


def find(connection: Connection, token: str) -> SignIn | None:
    if found := sign_ins.find(connection, token):
        user, began_at, active_at = found
        if now() - active_at < config.idle_limit() and now() - began_at < SIGN_IN_LIFE:
            return SignIn(user, active_at)
    return None


def begin(connection: Connection, username: str) -> str:
    """Sign in someone who has proved who they are. Gives the token."""
    account = accounts.find(connection, username)
    if account is None or account.disabled:
        raise GradepathError("This account is disabled. Ask an admin.")
    sign_ins.forget_old(connection, SIGN_IN_LIFE)
    audit.log(connection, account.user.username, "signed in")
    return sign_ins.begin(connection, username)


def with_password(db: Database, username: str, password: str, address: str) -> str:
    checked = check_password(db, username, password, address)
    with db.write() as connection:
        if checked is None or checked != accounts.password_hash(connection, username):
            raise GradepathError("That username and password do not match.")
        return begin(connection, username)


def check_password(db: Database, username: str, password: str, address: str = "") -> str | None:
    """Gives the stored hash if the password is right. An unknown name is slowed and answered alike."""
    account, origin = sign_ins.account_source(username), f"address {address}"
    # Counted as wrong beforehand, so that guesses sent all at once cannot slip past the count.
    with db.write() as connection:
        _count_for_account(connection, account)
        if address:
            _count_for_address(connection, origin)
        stored = accounts.password_hash(connection, username) if username.isprintable() else None
    try:
        with _hashing:
            _hasher.verify(stored or _nobody(), password)
    except VerificationError:
        return None
    with db.write() as connection:
        sign_ins.forgive(connection, account)
        wrong, since = sign_ins.wrong_guesses(connection, origin)
        if wrong:
            sign_ins.set_wrong_guesses(connection, origin, wrong - 1, since)
    return stored


def hash_password(username: str, password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise GradepathError(f"Choose a password of {MIN_PASSWORD} to {MAX_PASSWORD} characters.")
    if len(set(password)) < 4 or accounts.key_of(password) == accounts.key_of(username):
        raise GradepathError("That password is too easy to guess. A few unrelated words make a good one.")
    with _hashing:
        return _hasher.hash(password)


def first_admin_link(db: Database) -> str | None:
    """The token of a link that makes an admin, for as long as there is none who can sign in."""
    with db.write() as connection:
        if accounts.working_admins(connection):
            return None
        return sign_ins.new_links(connection, [None], timedelta(days=1))[0]


def link_url(address: str, token: str) -> str:
    return f"{address.rstrip('/')}/welcome?token={token}"


def link_owner(connection: Connection, token: str) -> str:
    """The username that a link is for, or "" where it makes the first admin."""
    key = sign_ins.find_link(connection, token)
    if key == "" and not accounts.working_admins(connection):
        return ""
    if key and (account := accounts.find(connection, key)) and not account.disabled:
        return account.user.username
    raise GradepathError("This link has been used or has expired. Ask an admin for a new one.")


def with_link(db: Database, token: str, password: str, new_username: str = "") -> str:
    """Set a password, which uses the link up and ends the account's other sign-ins."""
    with db.read() as connection:
        username = link_owner(connection, token) or check_username(new_username)
    hashed = hash_password(username, password)
    with db.write() as connection:
        if not link_owner(connection, token):
            _add_first_admin(connection, username)
        accounts.change(connection, username, password_hash=hashed)
        sign_ins.shut_out(connection, username)
        sign_ins.forgive(connection, sign_ins.account_source(username))
        audit.log(connection, username, "set password")
        return begin(connection, username)


def sign_out(db: Database, token: str) -> None:
    with db.write() as connection:
        sign_ins.end(connection, token)


def _add_first_admin(connection: Connection, username: str) -> None:
    account = accounts.find(connection, username)
    if account is None:
        accounts.add(connection, [User(username, Role.ADMIN)])
    elif account.user.role != Role.ADMIN:
        raise GradepathError(f"The username “{username}” is taken. Choose another.")
    accounts.change(connection, username, disabled=False)
    sign_ins.withdraw_links(connection, None)


def _count_for_account(connection: Connection, source: str) -> None:
    """After the free guesses, each wait is twice the last."""
    wrong, last = sign_ins.wrong_guesses(connection, source)
    if wrong >= FREE_GUESSES:
        _wait_until(last + min(timedelta(seconds=15 * 2 ** min(wrong - FREE_GUESSES, 10)), LONGEST_WAIT))
    sign_ins.set_wrong_guesses(connection, source, wrong + 1, now())


def _count_for_address(connection: Connection, source: str) -> None:
    """A whole campus may share one address, so its count starts afresh every quarter of an hour."""
    wrong, since = sign_ins.wrong_guesses(connection, source)
    if now() - since >= LONGEST_WAIT:
        wrong, since = 0, now()
    if wrong >= GUESSES_PER_ADDRESS:
        _wait_until(since + LONGEST_WAIT)
    sign_ins.set_wrong_guesses(connection, source, wrong + 1, since)


def _wait_until(moment: datetime) -> None:
    if (left := (moment - now()).total_seconds()) > 0:
        span = count(math.ceil(left), "second") if left < 90 else count(math.ceil(left / 60), "minute")
        raise TooManyGuesses(f"Too many wrong passwords. Try again in {span}.")


@cache
def _nobody() -> str:
    return _hasher.hash("No account has this hash.")
