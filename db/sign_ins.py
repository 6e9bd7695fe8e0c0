"""Sign-ins, one-time links and wrong guesses. Only digests are stored: a stolen table lets nobody in."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    ForeignKey,
    Integer,
    String,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)

from core.users import User
from db.accounts import account_of, accounts, key_of
from db.programs import now
from db.schema import metadata

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", String, primary_key=True),
    Column("account", String, ForeignKey(accounts.c.key, ondelete="CASCADE"), nullable=False, index=True),
    Column("began_at", DateTime, nullable=False),
    Column("active_at", DateTime, nullable=False),
)
links = Table(
    "links",
    metadata,
    Column("digest", String, primary_key=True),
    # Null in the link that makes the first admin.
    Column("account", String, ForeignKey(accounts.c.key, ondelete="CASCADE"), index=True),
    Column("expires_at", DateTime, nullable=False),
)
guesses = Table(
    "guesses",
    metadata,
    Column("digest", String, primary_key=True),
    Column("wrong", Integer, nullable=False),
    Column("at", DateTime, nullable=False),
)

_FIND = (
    select(accounts, sign_ins.c.began_at, sign_ins.c.active_at)
    .join(sign_ins)
    .where(sign_ins.c.digest == bindparam("digest"), ~accounts.c.disabled)
)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def begin(connection: Connection, username: str) -> str:
    """Gives the token for the browser's cookie."""
    token, key = secrets.token_urlsafe(32), key_of(username)
    connection.execute(
        insert(sign_ins).values(digest=digest(token), account=key, began_at=now(), active_at=now())
    )
    connection.execute(update(accounts).where(accounts.c.key == key).values(signed_in_at=now()))
    return token


def find(connection: Connection, token: str) -> tuple[User, datetime, datetime] | None:
    """Who it is, when they signed in, and when they were last active."""
    row = connection.execute(_FIND, {"digest": digest(token)}).first()
    return (account_of(row).user, row.began_at, row.active_at) if row else None


def touch(connection: Connection, token: str) -> None:
    connection.execute(update(sign_ins).where(sign_ins.c.digest == digest(token)).values(active_at=now()))


def end(connection: Connection, token: str) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.digest == digest(token)))


def shut_out(connection: Connection, username: str, keep_token: str = "") -> None:
    """End an account's sign-ins and withdraw its links."""
    key = key_of(username)
    connection.execute(
        delete(sign_ins).where(sign_ins.c.account == key, sign_ins.c.digest != digest(keep_token))
    )
    withdraw_links(connection, username)


def withdraw_links(connection: Connection, username: str | None) -> None:
    connection.execute(delete(links).where(links.c.account == (username and key_of(username))))


def new_links(connection: Connection, usernames: Sequence[str | None], life: timedelta) -> list[str]:
    """A token for each account. None stands for the first admin, who has no account yet."""
    tokens = [secrets.token_urlsafe(32) for _ in usernames]
    rows = [
        {"digest": digest(token), "account": name and key_of(name), "expires_at": now() + life}
        for token, name in zip(tokens, usernames, strict=True)
    ]
    if rows:
        connection.execute(insert(links), rows)
    return tokens


def find_link(connection: Connection, token: str) -> str | None:
    """The account that a live link is for, or "" for the first admin's."""
    live = select(links.c.account).where(links.c.digest == digest(token), links.c.expires_at > now())
    row = connection.execute(live).first()
    return None if row is None else row.account or ""


def account_source(username: str) -> str:
    """Guesses are counted by their source: the account that is tried, and the address that tries."""
    return f"account {key_of(username)}"


def wrong_guesses(connection: Connection, source: str) -> tuple[int, datetime]:
    row = connection.execute(select(guesses).where(guesses.c.digest == digest(source))).first()
    return (row.wrong, row.at) if row else (0, datetime.min)


def set_wrong_guesses(connection: Connection, source: str, wrong: int, at: datetime) -> None:
    forgive(connection, source)
    connection.execute(insert(guesses).values(digest=digest(source), wrong=wrong, at=at))


def forgive(connection: Connection, source: str) -> None:
    connection.execute(delete(guesses).where(guesses.c.digest == digest(source)))


def forget_old(connection: Connection, sign_in_life: timedelta) -> None:
    connection.execute(delete(sign_ins).where(sign_ins.c.began_at < now() - sign_in_life))
    connection.execute(delete(links).where(links.c.expires_at < now()))
    connection.execute(delete(guesses).where(guesses.c.at < now() - timedelta(days=1)))
