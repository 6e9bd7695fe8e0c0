"""Writing and reading many rows at once."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Dialect, Table, bindparam, insert

from core.arrays import Ints

T = TypeVar("T")

# Rows given column by column: a list or an array for each column's name.
Columns: TypeAlias = Mapping[str, Sequence[Any] | NDArray[Any]]

_BATCH = 50_000  # Rows that are Python objects at any one time.
_ROWS_PER_INSERT = 200  # SQLite stores a third faster when one statement holds many rows.
_VALUES_PER_LIST = 10_000  # Both engines limit how many values one statement may hold.
_WORTH_ANALYSING = 5_000


def append(connection: Connection, table: Table, columns: Columns) -> None:
    """Add rows. They go straight to the driver, as SQLAlchemy's work on each would cost more than storing it."""
    names = [name for name in table.columns.keys() if name in columns]  # noqa: SIM118
    total = len(columns[names[0]])
    store = _copy if connection.dialect.name == "postgresql" else _insert
    for start in range(0, total, _BATCH):
        rows = np.empty((min(_BATCH, total - start), len(names)), dtype=object)
        for place, name in enumerate(names):
            rows[:, place] = _for_driver(connection, table, name, columns[name][start : start + _BATCH])
        store(connection, table, names, rows)
    if connection.dialect.name == "postgresql" and total >= _WORTH_ANALYSING:
        # Until it has looked at them, the planner takes the table for the size that it had before.
        connection.exec_driver_sql(f"ANALYZE {connection.dialect.identifier_preparer.format_table(table)}")


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Add rows, replacing those with the same primary key."""
    if not rows:
        return
    new = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    keys = table.primary_key.columns
    changes = {name: new.excluded[name] for name in rows[0] if name not in keys}
    connection.execute(new.on_conflict_do_update(index_elements=keys, set_=changes), rows)


def as_rows(columns: Columns) -> list[dict[str, Any]]:
    lists = [values.tolist() if isinstance(values, np.ndarray) else values for values in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def or_null(values: Ints, missing: int) -> NDArray[np.object_]:
    """In memory a number stands for “not given”. In a table, NULL does."""
    return np.where(values == missing, np.array(None), values)


def in_lists(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Parts that are short enough to follow IN."""
    for start in range(0, len(values), _VALUES_PER_LIST):
        yield values[start : start + _VALUES_PER_LIST]


def _for_driver(connection: Connection, table: Table, name: str, values: Sequence[Any] | NDArray[Any]) -> Any:
    dialect = connection.dialect
    convert = table.c[name].type.dialect_impl(dialect).bind_processor(dialect)
    if isinstance(values, np.ndarray):
        if convert is None:
            return values
        values = values.tolist()
    return np.fromiter(map(convert, values) if convert else values, dtype=object)


def _insert(connection: Connection, table: Table, names: list[str], rows: NDArray[np.object_]) -> None:
    rest = len(rows) % _ROWS_PER_INSERT
    for part, at_once in ((rows[rest:], _ROWS_PER_INSERT), (rows[:rest], 1)):
        if len(part):
            statement = _insert_statement(connection.dialect, table, tuple(names), at_once)
            values = part.reshape(-1, at_once * len(names)).tolist()
            connection.exec_driver_sql(statement, list(map(tuple, values)))


@lru_cache(maxsize=32)
def _insert_statement(dialect: Dialect, table: Table, names: tuple[str, ...], rows: int) -> str:
    slots: list[dict[str, Any]] = [
        {name: bindparam(f"{name}_{row}") for name in names} for row in range(rows)
    ]
    return str(insert(table).values(slots).compile(dialect=dialect))


def _copy(connection: Connection, table: Table, names: list[str], rows: NDArray[np.object_]) -> None:
    quote = connection.dialect.identifier_preparer.quote
    statement = f"COPY {quote(table.name)} ({', '.join(map(quote, names))}) FROM STDIN"
    driver: Any = connection.connection.driver_connection
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        for row in rows.tolist():
            copy.write_row(row)
