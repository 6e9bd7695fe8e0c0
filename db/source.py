"""Reading a query's rows from somebody else's database. Its address is never stored, and never shown whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from core.errors import GradepathError

_ROWS_AT_ONCE = 10_000
# A database that has no such statement is still never committed to.
_READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    "postgresql": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
}


def describe(address: str) -> str:
    """For the history of imports."""
    url = _parsed(address)
    return f"A query of {Path(url.database or url.get_backend_name()).name}"


def rows_of(address: str, query: str) -> Iterator[list[str]]:
    """The names of the columns, and then each row, as the text that a CSV of them would hold."""
    url = _parsed(address)
    try:
        with _reading(url) as connection:
            # As a cursor, PostgreSQL takes one query only, so none can end the read-only transaction.
            result = connection.exec_driver_sql(
                query, execution_options={"no_parameters": True, "stream_results": True}
            )
            if not result.returns_rows:
                raise GradepathError("The query gives no rows. It must be a SELECT.")
            yield list(result.keys())
            for rows in result.partitions(_ROWS_AT_ONCE):
                yield from ([_text(value) for value in row] for row in rows)
    except ImportError as error:
        raise GradepathError(f"Install {error.name} to read a {url.get_backend_name()} database.") from None
    except SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        raise GradepathError(f"The query could not be run: {_without_secrets(reason, url)}") from None


def _parsed(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise GradepathError("The address must be a URL such as postgresql://user@host/name.") from None
    if "@" in f"{url.host or ''}{url.database or ''}" and url.password:
        # The rest of the password would otherwise be shown as the host's name.
        raise GradepathError("In the address, write an @ in the password as %40.")
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    return url


@contextmanager
def _reading(url: URL) -> Iterator[Connection]:
    backend = url.get_backend_name()
    # SQLite would make a file that is missing.
    if backend == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise GradepathError(f"There is no database at {url.database}.")
    with create_engine(url, poolclass=NullPool, hide_parameters=True).connect() as connection:
        if backend in _READ_ONLY:
            connection.exec_driver_sql(_READ_ONLY[backend])
        yield connection


def _without_secrets(text: str, url: URL) -> str:
    """A driver may quote its connection string. A password can stand in the URL's query as well."""
    options = [value for values in url.normalized_query.values() for value in values]
    for secret in filter(None, (url.password, *options)):
        text = text.replace(secret, "***")
    return text


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.15G}"
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(value)
