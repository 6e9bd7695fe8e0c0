"""Small choices that people make, each a JSON document under a key. They never make a model stale."""

from typing import TypeVar

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, String, Table, bindparam, select

from core.plain import from_json, to_json
from db import schema
from db.bulk import upsert

T = TypeVar("T")

site_settings = Table(
    "site_settings",
    schema.metadata,
    Column("key", String, primary_key=True),
    Column("value", LargeBinary, nullable=False),
)


def load_for_site(connection: Connection, key: str, kind: type[T]) -> T | None:
    value = connection.scalar(select(site_settings.c.value).where(site_settings.c.key == key))
    return None if value is None else from_json(value, kind)


def save_for_site(connection: Connection, key: str, value: object) -> None:
    upsert(connection, site_settings, [{"key": key, "value": to_json(value)}])


class OwnedSettings:
    """A table of settings that belong to programs, or to accounts, and go when their owner does."""

    def __init__(self, name: str, owner: Column[str]) -> None:
        self._owner = owner
        self.table = Table(
            name,
            schema.metadata,
            owner,
            Column("key", String, primary_key=True),
            Column("value", LargeBinary, nullable=False),
        )
        self._of_everyone = select(self.table.c.value, owner).where(self.table.c.key == bindparam("key"))
        self._of_one = self._of_everyone.where(owner == bindparam("owner"))

    def load(self, connection: Connection, owner: str, key: str, kind: type[T]) -> T | None:
        value = connection.scalar(self._of_one, {"key": key, "owner": owner})
        return None if value is None else from_json(value, kind)

    def load_each(self, connection: Connection, key: str, kind: type[T]) -> dict[str, T]:
        """By owner."""
        rows = connection.execute(self._of_everyone, {"key": key})
        return {owner: from_json(value, kind) for value, owner in rows}

    def keys(self, connection: Connection, owner: str) -> set[str]:
        return set(connection.scalars(select(self.table.c.key).where(self._owner == owner)))

    def save(self, connection: Connection, owner: str, key: str, value: object) -> None:
        upsert(connection, self.table, [{self._owner.name: owner, "key": key, "value": to_json(value)}])


of_program = OwnedSettings(
    "program_settings", Column("program", String, schema.of_program(), primary_key=True)
)
of_account = OwnedSettings(
    "account_settings",
    Column("account", String, ForeignKey("accounts.key", ondelete="CASCADE"), primary_key=True),
)
