"""Looking at a whole database at once."""

import subprocess
import sys

from sqlalchemy import MetaData, select

# These change whenever anyone looks, signs in or asks for work.
PASSING = {"audit", "sign_ins", "links", "guesses", "jobs"}


def contents(db, leaving_out=PASSING):
    schema = MetaData()
    with db.read() as connection:
        schema.reflect(connection)
        return {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in schema.tables.items()
            if name not in leaving_out
        }


def traces(db):
    """Every byte of an SQLite database's files and of the copies beside it, or every row on PostgreSQL."""
    if db.file:
        # Read by another process, since closing the file here would drop this one's locks on it.
        dump = "import sys, pathlib; [sys.stdout.buffer.write(pathlib.Path(f).read_bytes()) for f in sys.argv[1:]]"
        files = db.file.parent.glob(f"{db.file.name}*")
        return subprocess.run(
            [sys.executable, "-I", "-c", dump, *files], check=True, capture_output=True
        ).stdout
    return repr(contents(db, leaving_out=())).encode()
