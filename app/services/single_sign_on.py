"""Turning a provider's verified claims into an account.

A provider that names a person's groups has the last word on the role. Where it names none, an admin's invitation has.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from app.config import Provider
from app.services import sign_in
from app.services.claims import Claims
from core.errors import GradepathError
from core.users import Role, User
from db import accounts, audit, erased, sign_ins
from db.accounts import Account
from db.database import Database

_log = logging.getLogger(__name__)


class _NoRole(GradepathError):
    """The provider has answered in full, and gives this person no role that can be used."""


def with_claims(db: Database, provider: Provider, sent: Mapping[str, Any]) -> str:
    """Gives the sign-in's token. An account is known by its subject, so a reused name inherits nothing."""
    claims = Claims(provider, sent)
    try:
        with db.write() as connection:
            admit = _admit_by_groups if claims.names_groups else _admit_by_invitation
            return sign_in.begin(connection, admit(connection, claims))
    except _NoRole:
        # What was opened under the role ends with it.
        with db.write() as connection:
            if account := accounts.find_subject(connection, claims.subject):
                sign_ins.shut_out(connection, account.user.username)
        raise


def _admit_by_groups(connection: Connection, claims: Claims) -> str:
    """Gives the account's username."""
    role = claims.role
    if role is None:
        raise _no_role(claims, f"holds {claims.groups}, none of which is set to give a role")
    if role == Role.STUDENT and len(claims.student_ids) != 1:
        raise _NoRole(
            f"The sign-on provider must send exactly one “{claims.provider.student_id_claim}” for you. Ask an admin."
        )
    # An account would put their ID and name back in the database and its log.
    if role == Role.STUDENT and erased.among(connection, claims.student_ids):
        raise _NoRole("Your record was erased from Gradepath. To use it again, ask an admin.")
    account = accounts.find_subject(connection, claims.subject)
    known = account.user if account else _first_sign_in(connection, claims, role)
    given = _newcomer(claims, known.username, role)
    # An admin's choices for an advisor last for as long as the role does.
    current = replace(known, student_id=given.student_id) if known.role == role else given
    accounts.change(connection, known.username, role_by_provider=True, **accounts.rights(current))
    if current != known:
        audit.log(connection, known.username, "got new rights through single sign-on")
    return known.username


def _admit_by_invitation(connection: Connection, claims: Claims) -> str:
    """Gives the account's username."""
    account = accounts.find_subject(connection, claims.subject)
    if account is None:
        invited = accounts.find(connection, claims.username())
        if invited and _is_prepared_for(invited, claims):
            _attach(connection, invited.user.username, claims)
            account = invited
    # Many providers leave the claim out when someone's last group is taken away.
    if account and not account.role_by_provider:
        return account.user.username
    if claims.has_too_many_groups:
        _log.warning(
            "Single sign-on: %s is in too many groups for the provider to list. "
            "Have it send only the groups assigned to Gradepath, or use app roles.",
            claims.subject,
        )
        raise GradepathError(
            "You are in too many groups for the sign-on provider to list them. Ask an admin."
        )
    raise _no_role(
        claims, f"is not among those sent, {sorted(claims.sent)}, and no invitation stands in for it"
    )


def _newcomer(claims: Claims, username: str, role: Role) -> User:
    """What the provider's word alone gives. A name that it sends is no proof of whose advisor someone is."""
    student_id = claims.student_ids[0] if role == Role.STUDENT else None
    return User(username, role, student_id, linked=role != Role.ADVISOR)


def _first_sign_in(connection: Connection, claims: Claims, role: Role) -> User:
    """Makes the account, or takes up one that was prepared for this very person."""
    user = _newcomer(claims, claims.username(), role)
    account = accounts.find(connection, user.username)
    if account is None:
        accounts.add(connection, [user])
    elif account.user.role != user.role or not _is_prepared_for(account, claims):
        raise GradepathError(
            f"Another account is already named “{user.username}”. Sign in with its password, "
            "or ask an admin to remove it."
        )
    _attach(connection, user.username, claims)
    return account.user if account else user


def _is_prepared_for(account: Account, claims: Claims) -> bool:
    """A student's ID proves whose the account is. A name alone takes up only one that nobody has used."""
    if account.single_sign_on:
        return False
    if account.user.student_id and claims.student_ids:
        return claims.student_ids == [account.user.student_id]
    return not account.has_password and account.signed_in_at is None


def _attach(connection: Connection, username: str, claims: Claims) -> None:
    accounts.change(connection, username, subject=claims.subject, password_hash=None)
    sign_ins.shut_out(connection, username)


def _no_role(claims: Claims, why: str) -> _NoRole:
    _log.warning(
        "Single sign-on: %s has no role. The claim “%s” %s.", claims.subject, claims.provider.role_claim, why
    )
    return _NoRole("Your university account has no role in Gradepath. Ask an admin.")
