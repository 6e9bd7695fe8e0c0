"""The lab's saved runs. They hold counts and models, and no student."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
)

from core.lab.results import Run
from core.plain import to_json
from db.documents import decoded, new_stamp
from db.programs import now
from db.schema import USERNAME, metadata, of_program

lab_runs = Table(
    "lab_runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("program", String, of_program(), nullable=False, index=True),
    Column("title", String, nullable=False),
    Column("revision", String, nullable=False),
    Column("ran_at", DateTime, nullable=False),
    Column("ran_by", String, nullable=False, info=USERNAME),
    Column("stamp", String, nullable=False),
    Column("body", LargeBinary, nullable=False),
    sqlite_autoincrement=True,  # A link to a deleted run must not open another.
)


@dataclass(frozen=True)
class SavedRun:
    id: int
    title: str
    revision: str  # Of the records that it studied.
    ran_at: datetime
    ran_by: str


_ABOUT = select(*lab_runs.c["id", "title", "revision", "ran_at", "ran_by"])


def save(connection: Connection, program: str, revision: str, by: str, run: Run) -> SavedRun:
    about = {"title": run.title, "revision": revision, "ran_at": now(), "ran_by": by}
    new = insert(lab_runs).values(program=program, stamp=new_stamp(), body=to_json(run), **about)
    return SavedRun(*connection.execute(new.returning(*_ABOUT.selected_columns)).one())


def listing(connection: Connection, program: str) -> list[SavedRun]:
    """Newest first."""
    query = _ABOUT.where(lab_runs.c.program == program).order_by(lab_runs.c.id.desc())
    return [SavedRun(*row) for row in connection.execute(query)]


def load(connection: Connection, run_id: int) -> Run:
    which = lab_runs.c.id == run_id
    stamp = connection.execute(select(lab_runs.c.stamp).where(which)).scalar_one()
    return decoded(stamp, Run, lambda: connection.execute(select(lab_runs.c.body).where(which)).scalar_one())


def remove(connection: Connection, run_id: int) -> None:
    connection.execute(delete(lab_runs).where(lab_runs.c.id == run_id))
