"""Trained models, as plain data. Each notes the revision of the records that it learned from."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Generic, TypeVar

from sqlalchemy import (
    Column,
    Connection,
    DateTime,
    LargeBinary,
    String,
    Table,
    bindparam,
    delete,
    select,
    update,
)

from core.errors import NotEnoughHistory
from core.plain import to_json
from db.bulk import upsert
from db.documents import decoded, new_stamp
from db.programs import now, programs
from db.schema import USERNAME, metadata, of_program

T = TypeVar("T")

# Every training writes this model, so its revision says whether a program is up to date.
TRAINING = "training"

models = Table(
    "models",
    metadata,
    Column("program", String, of_program(), primary_key=True),
    Column("name", String, primary_key=True),
    Column("revision", String, nullable=False),
    Column("stamp", String, nullable=False),
    Column("trained_at", DateTime, nullable=False),
    Column("trained_by", String, nullable=False, info=USERNAME),
    Column("missing", String),
    Column("body", LargeBinary, nullable=False),
)
_ABOUT = select(*models.c["stamp", "missing", "revision", "trained_at", "trained_by"]).where(
    models.c.program == bindparam("program"), models.c.name == bindparam("name")
)
_BODY = _ABOUT.with_only_columns(models.c.body)
_FRESH = select(models.c.name).where(
    models.c.program == programs.c.name, models.c.name == TRAINING, models.c.revision == programs.c.revision
)
_STALE = select(programs.c.name).where(~_FRESH.exists()).order_by(programs.c.name)


@dataclass(frozen=True)
class Trained(Generic[T]):
    model: T
    revision: str
    trained_at: datetime
    trained_by: str


def save(connection: Connection, program: str, revision: str, by: str, trained: dict[str, object]) -> None:
    """A NotEnoughHistory in place of a model is kept, and raised for whoever loads that model."""
    for name, model in trained.items():
        missing = str(model) if isinstance(model, NotEnoughHistory) else None
        row = {
            "program": program,
            "name": name,
            "revision": revision,
            "stamp": new_stamp(),
            "trained_at": now(),
            "trained_by": by,
            "missing": missing,
            "body": b"" if missing else to_json(model),
        }
        upsert(connection, models, [row])


def load(connection: Connection, program: str, name: str, kind: type[T]) -> Trained[T]:
    which = {"program": program, "name": name}
    row = connection.execute(_ABOUT, which).first()
    if row is None:
        raise NotEnoughHistory(f"{program} has not been trained yet.")
    if row.missing:
        raise NotEnoughHistory(row.missing)
    model = decoded(row.stamp, kind, lambda: connection.execute(_BODY, which).scalar_one())
    return Trained(model, row.revision, row.trained_at, row.trained_by)


def missing(connection: Connection, program: str) -> list[str]:
    reasons = select(models.c.missing).where(models.c.program == program, models.c.missing.is_not(None))
    return sorted(set(connection.scalars(reasons)))


def forget(connection: Connection, program: str) -> None:
    connection.execute(delete(models).where(models.c.program == program))


def forget_everywhere(connection: Connection, name: str) -> None:
    connection.execute(delete(models).where(models.c.name == name))


def ask_retraining(connection: Connection, program: str, by: str) -> None:
    """Make a program stale without touching its records. Its models serve until they are replaced."""
    connection.execute(update(programs).where(programs.c.name == program).values(changed_by=by))
    connection.execute(
        update(models).where(models.c.program == program, models.c.name == TRAINING).values(revision="")
    )


def stale_programs(connection: Connection) -> list[str]:
    """Programs whose records have changed since they were last trained."""
    return list(connection.scalars(_STALE))


def revisions(connection: Connection, name: str) -> dict[str, str]:
    """By program: the revision that its model of this name learned from."""
    query = select(models.c.program, models.c.revision).where(models.c.name == name)
    return dict(connection.execute(query).all())


def university_revision(connection: Connection) -> str:
    """It changes whenever any program does."""
    each = sorted(connection.scalars(select(programs.c.revision)))
    return sha256(" ".join(each).encode()).hexdigest()
