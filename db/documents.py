"""Decoded JSON documents, kept in memory. Only programs and models go here, never a student's record."""

import secrets
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from core.plain import from_json

T = TypeVar("T")

_decoded: LRUCache[str, tuple[Any, int]] = LRUCache(96 * 2**20, getsizeof=lambda entry: entry[1])
_lock = Lock()


def new_stamp() -> str:
    """Names one state of a document. It is random, so that a restored database cannot reuse a name."""
    return secrets.token_hex(12)


def decoded(stamp: str, kind: type[T], fetch: Callable[[], bytes]) -> T:
    def build() -> tuple[T, int]:
        data = fetch()
        return from_json(data, kind), len(data)

    return remembered(stamp, build)


def remembered(stamp: str, build: Callable[[], tuple[T, int]]) -> T:
    """`build` gives the value, and about how many bytes it takes."""
    with _lock:
        entry = _decoded.get(stamp)
    if entry is None:
        built, size = build()
        entry = built, min(size, int(_decoded.maxsize))
        with _lock:
            _decoded[stamp] = entry
    value: T = entry[0]
    return value
