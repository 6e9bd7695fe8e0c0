"""Writing many rows at once."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, Table


def upsert(connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
    """Insert rows, given as columns, replacing those with the same primary key."""
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    if rows:
        statement = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
        changes = {name: statement.excluded[name] for name in columns if not table.c[name].primary_key}
        connection.execute(
            statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes), rows
        )
