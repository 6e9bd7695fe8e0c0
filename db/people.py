"""Every student ID that is held anywhere. All that is about a student leads back here by foreign keys."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, String, Table, bindparam, delete, exists, select

from db import bulk
from db.schema import all_tables, metadata

people = Table("people", metadata, Column("id", String, primary_key=True))
_AMONG = select(people.c.id).where(people.c.id.in_(bindparam("ids", expanding=True)))


def known(connection: Connection, ids: Sequence[str]) -> set[str]:
    found: set[str] = set()
    for some in bulk.in_lists(ids):
        found.update(connection.scalars(_AMONG, {"ids": some}).all())
    return found


def add(connection: Connection, ids: Sequence[str]) -> None:
    """Those who are here already are passed over."""
    bulk.append(connection, people, {"id": sorted(set(ids) - known(connection, ids))})


def drop_unused(connection: Connection) -> None:
    """The IDs that no record, account or log entry names any longer."""
    keys = (
        key for table in all_tables().sorted_tables for key in table.foreign_keys if key.references(people)
    )
    connection.execute(delete(people).where(*(~exists().where(key.parent == people.c.id) for key in keys)))


def everyone(connection: Connection) -> list[str]:
    return list(connection.scalars(select(people.c.id)))
