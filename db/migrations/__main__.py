"""`python -m db.migrations "Add a table"` writes the next migration, from how the tables now differ."""

import sys

from alembic import command
from sqlalchemy import create_engine

from db.migrations import alembic_config, revisions

if __name__ == "__main__":
    with create_engine("sqlite://").begin() as connection:
        config = alembic_config(connection)
        command.upgrade(config, "head")
        command.revision(config, sys.argv[1], autogenerate=True, rev_id=f"{len(revisions()) + 1:04}")
