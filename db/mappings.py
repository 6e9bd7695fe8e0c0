"""What an admin said of a file's columns, remembered for the next file with the same headers."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import (
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from core.intake.choices import Mapping
from core.plain import from_json, to_json
from db.bulk import upsert
from db.imports import imports
from db.schema import metadata

mappings = Table(
    "mappings",
    metadata,
    Column("fingerprint", String, primary_key=True),
    Column("mapping", LargeBinary, nullable=False),
)
# What an import changed of them, so that undoing it forgets its answers too.
import_mappings = Table(
    "import_mappings",
    metadata,
    Column("import_id", Integer, ForeignKey(imports.c.id, ondelete="CASCADE"), primary_key=True),
    Column("fingerprint", String, nullable=False),
    Column("before", LargeBinary, nullable=False),
    Column("after", LargeBinary, nullable=False),
)


def fingerprint(headers: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(headers)).encode()).hexdigest()


def load(connection: Connection, headers: Iterable[str]) -> Mapping:
    stored = connection.scalar(
        select(mappings.c.mapping).where(mappings.c.fingerprint == fingerprint(headers))
    )
    return Mapping() if stored is None else from_json(stored, Mapping)


def save(connection: Connection, headers: Iterable[str], mapping: Mapping, import_id: int) -> None:
    before = load(connection, headers)
    if mapping == before:
        return
    key = fingerprint(headers)
    upsert(connection, mappings, [{"fingerprint": key, "mapping": to_json(mapping)}])
    states = {"before": to_json(before), "after": to_json(mapping)}
    connection.execute(insert(import_mappings).values(import_id=import_id, fingerprint=key, **states))


def take_back(connection: Connection, import_id: int) -> None:
    """What an import remembered, unless other answers have replaced it since."""
    for change in connection.execute(select(import_mappings).filter_by(import_id=import_id)).all():
        unchanged = update(mappings).filter_by(fingerprint=change.fingerprint, mapping=change.after)
        connection.execute(unchanged.values(mapping=change.before))
    connection.execute(delete(import_mappings).filter_by(import_id=import_id))
