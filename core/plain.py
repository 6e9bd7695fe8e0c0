"""Frozen dataclasses to JSON and back. Stored data is never a pickle, so it outlives library upgrades."""

from base64 import b64decode
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def to_json(value: object) -> bytes:
    """Encode dataclasses, decimals and numeric arrays. A lone NaN becomes null: declare it `float | None`."""
    return msgspec.json.encode(value, enc_hook=_from_numpy)


def from_json(data: bytes | str, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=_to_array)


def _from_numpy(value: object) -> object:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return {"dtype": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"{type(value).__name__} is not plain data")


def _to_array(_kind: type, value: Any) -> object:
    return np.frombuffer(b64decode(value["data"]), dtype=value["dtype"]).reshape(value["shape"])
