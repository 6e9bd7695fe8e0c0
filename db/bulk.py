"""Writing many rows at once."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Boolean, Connection, LargeBinary, Table


def upsert(connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
    """Insert rows, given as columns, replacing those with the same primary key.

    The rows go straight to the driver, since SQLAlchemy's work on each would cost more than storing it.
    """
    dialect, values = connection.dialect, list[Iterable[Any]]()
    for name, column in columns.items():
        kind = table.c[name].type
        as_is = isinstance(kind, LargeBinary | Boolean)
        convert = None if as_is else kind.dialect_impl(dialect).bind_processor(dialect)
        values.append(map(convert, column) if convert else column)
    if rows := list(zip(*values, strict=True)):
        quote, keys = dialect.identifier_preparer.quote, table.primary_key.columns.keys()
        slots = ", ".join(["?" if dialect.paramstyle == "qmark" else "%s"] * len(columns))
        changes = ", ".join(f"{quote(name)} = excluded.{quote(name)}" for name in columns if name not in keys)
        connection.exec_driver_sql(
            f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, columns))}) VALUES ({slots}) "
            f"ON CONFLICT ({', '.join(map(quote, keys))}) DO {f'UPDATE SET {changes}' if changes else 'NOTHING'}",
            rows,
        )
        if dialect.name == "postgresql" and len(rows) >= 5000:
            # Until it has looked at them, the planner takes the table for the size that it had before.
            connection.exec_driver_sql(f"ANALYZE {quote(table.name)}")
