"""Migrations run by themselves when a database is opened. Alembic is imported only when one is due."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from core.errors import GradepathError
from db.attempts import GRADES_VIEW
from db.backups import keep_copy
from db.connections import Connections
from db.schema import all_tables

if TYPE_CHECKING:
    from alembic.config import Config

FOLDER = Path(__file__).parent


def revisions() -> list[str]:
    """Each file in versions/ starts with its revision: 0001, 0002 and so on."""
    return sorted(file.name[:4] for file in (FOLDER / "versions").glob("[0-9]*.py"))


def revision_of(connection: Connection) -> str | None:
    """None for a database that Gradepath has not set up. One from a newer release is refused."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision is not None and revision not in revisions():
        raise GradepathError(
            f"This database was written by a newer release of Gradepath (format {revision}; this release "
            f"reads up to {revisions()[-1]}). Nothing was changed. Upgrade Gradepath to open it."
        )
    return revision


def upgrade(db: Connections) -> None:
    """One transaction on either engine, so a crash leaves the old format or the new."""
    with db.read() as connection:
        if revision_of(connection) == revisions()[-1]:
            return
    with db.write() as connection:
        if db.is_sqlite:
            # SQLite alters a table by dropping and remaking it, which must not delete the rows that refer to
            # it. That is switched off between transactions, on a connection that is then never used again.
            connection.detach()
            for statement in ("COMMIT", "PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"):
                connection.exec_driver_sql(statement)
        # Asked again, now that it is our turn: another process may have been first.
        revision = revision_of(connection)
        if revision == revisions()[-1]:
            return
        if revision is None:
            _create(connection)
            return
        from alembic import command

        keep_copy(db, f"migration-{revision}")
        command.upgrade(alembic_config(connection), "head")


def _create(connection: Connection) -> None:
    """A new database needs no history. A test holds that the migrations arrive at the same tables."""
    if inspect(connection).get_table_names():
        raise GradepathError("This database holds tables that are not Gradepath's. Name an empty one.")
    all_tables().create_all(connection, checkfirst=False)
    connection.exec_driver_sql(GRADES_VIEW)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    connection.execute(text("INSERT INTO alembic_version VALUES (:latest)"), {"latest": revisions()[-1]})


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    return config
