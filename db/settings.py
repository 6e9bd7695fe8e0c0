"""Small choices that people make, each a JSON document under a key. They never make a model stale."""

from typing import TypeVar

from sqlalchemy import Column, Connection, LargeBinary, String, Table, bindparam, select

from core.plain import from_json, to_json
from db.bulk import upsert
from db.schema import metadata

T = TypeVar("T")

settings = Table(
    "settings",
    metadata,
    Column("key", String, primary_key=True),
    Column("owner", String, primary_key=True),  # A program's name, a username, or "" for everyone.
    Column("value", LargeBinary, nullable=False),
)
_VALUE = select(settings.c.value).where(
    settings.c.key == bindparam("key"), settings.c.owner == bindparam("owner")
)


def load(connection: Connection, key: str, owner: str, kind: type[T]) -> T | None:
    value = connection.scalar(_VALUE, {"key": key, "owner": owner})
    return None if value is None else from_json(value, kind)


def load_each(connection: Connection, key: str, kind: type[T]) -> dict[str, T]:
    """By owner."""
    rows = connection.execute(select(settings.c.owner, settings.c.value).where(settings.c.key == key))
    return {row.owner: from_json(row.value, kind) for row in rows}


def save(connection: Connection, key: str, owner: str, value: object) -> None:
    upsert(connection, settings, {"key": [key], "owner": [owner], "value": [to_json(value)]})
