"""What an admin said of a file's columns, remembered for the next file with the same headers."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Column, Connection, LargeBinary, String, Table, select

from core.intake.choices import Mapping
from core.plain import from_json, to_json
from db.bulk import upsert
from db.schema import metadata

mappings = Table(
    "mappings",
    metadata,
    Column("fingerprint", String, primary_key=True),
    Column("mapping", LargeBinary, nullable=False),
)


def fingerprint(headers: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(headers)).encode()).hexdigest()


def load(connection: Connection, headers: Iterable[str]) -> Mapping:
    stored = connection.scalar(
        select(mappings.c.mapping).where(mappings.c.fingerprint == fingerprint(headers))
    )
    return Mapping() if stored is None else from_json(stored, Mapping)


def save(connection: Connection, headers: Iterable[str], mapping: Mapping) -> None:
    upsert(connection, mappings, [{"fingerprint": fingerprint(headers), "mapping": to_json(mapping)}])
