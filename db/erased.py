"""Who has been erased, as keyed digests: enough to know an ID when it comes again, and not to list them."""

import hmac
import secrets
from collections.abc import Sequence

from sqlalchemy import Column, Connection, LargeBinary, Table, delete, select

from db import bulk
from db.schema import metadata

erased = Table(
    "erased",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    Column(
        "key", LargeBinary, nullable=False
    ),  # One for the database, and those of any that it was restored from.
)


def add(connection: Connection, student_id: str) -> None:
    key = min(_keys(connection), default=None) or secrets.token_bytes(32)
    bulk.upsert(connection, erased, [{"digest": _digest(key, student_id), "key": key}])


def among(connection: Connection, ids: Sequence[str]) -> set[str]:
    digests = set(connection.scalars(select(erased.c.digest)))
    return {student for key in _keys(connection) for student in ids if _digest(key, student) in digests}


def lift(connection: Connection, student_id: str) -> None:
    digests = [_digest(key, student_id) for key in _keys(connection)]
    connection.execute(delete(erased).where(erased.c.digest.in_(digests)))


def copy(source: Connection, target: Connection) -> None:
    bulk.upsert(target, erased, [row._asdict() for row in source.execute(select(erased))])


def _keys(connection: Connection) -> list[bytes]:
    return list(connection.scalars(select(erased.c.key).distinct()))


def _digest(key: bytes, student_id: str) -> bytes:
    return hmac.digest(key, student_id.encode(), "sha256")
