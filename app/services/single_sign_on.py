"""Turning a provider's verified claims into an account. The provider has the last word on the role."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from app.config import Provider
from app.services import sign_in
from core.errors import GradepathError
from core.users import Role, User, check_username
from db import accounts, audit, sign_ins
from db.database import Database


def with_claims(db: Database, provider: Provider, claims: Mapping[str, Any]) -> str:
    """Gives the sign-in's token. An account is known by its subject, so a reused name inherits nothing."""
    subject = f"{provider.issuer} {claims['sub']}"
    try:
        user = user_of(provider, claims)
    except GradepathError:
        # The provider has taken the role away, so what was opened under it ends too.
        with db.write() as connection:
            if account := accounts.find_subject(connection, subject):
                sign_ins.shut_out(connection, account.user.username)
        raise
    with db.write() as connection:
        account = accounts.find_subject(connection, subject)
        known = account.user if account else _link(connection, user, subject)
        # An admin's choices for an advisor last for as long as the role does.
        current = replace(known, student_id=user.student_id) if known.role == user.role else user
        if accounts.rights(current) != accounts.rights(known):
            accounts.change(connection, known.username, **accounts.rights(current))
            audit.log(connection, known.username, "got new rights through single sign-on")
        return sign_in.begin(connection, known.username)


def user_of(provider: Provider, claims: Mapping[str, Any]) -> User:
    given = set(_values(claims, provider.role_claim))
    role = next((role for role in Role if given & provider.role_values[role]), None)
    if role is None:
        raise GradepathError("Your university account has no role in Gradepath. Ask an admin.")
    student_id = _only(claims, provider.student_id_claim) if role == Role.STUDENT else None
    return User(check_username(_only(claims, provider.username_claim)), role, student_id)


def _link(connection: Connection, user: User, subject: str) -> User:
    """A first sign-in makes the account, or takes up one that was prepared for this very person."""
    account = accounts.find(connection, user.username)
    if account is None:
        accounts.add(connection, [user])
    else:
        same_rights = (account.user.role, account.user.student_id) == (user.role, user.student_id)
        if account.single_sign_on or not same_rights or (account.has_password and not user.student_id):
            raise GradepathError(
                f"Another account is already named “{user.username}”. Sign in with its password, "
                "or ask an admin to remove it."
            )
    accounts.change(connection, user.username, subject=subject, password_hash=None)
    sign_ins.shut_out(connection, user.username)
    return account.user if account else user


def _only(claims: Mapping[str, Any], name: str) -> str:
    values = _values(claims, name)
    if len(values) != 1:
        raise GradepathError(f"The sign-on provider must send exactly one “{name}” for you. Ask an admin.")
    return values[0]


def _values(claims: Mapping[str, Any], name: str) -> list[str]:
    """A claim by its whole name, else by a dotted path such as realm_access.roles."""
    value: Any = claims
    for part in [name] if name in claims else name.split("."):
        value = value.get(part) if isinstance(value, Mapping) else None
    items = value if isinstance(value, list) else [value]
    return [text for item in items if type(item) in (str, int) and (text := str(item).strip())]
