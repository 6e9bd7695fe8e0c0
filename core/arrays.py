"""Names for the NumPy arrays that cross module borders."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[np.object_]


def run_starts(keys: Ints | Floats) -> Bools:
    """Mark each position whose key differs from the one before it."""
    starts = np.ones(len(keys), dtype=bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def run_ends(keys: Ints | Floats) -> Bools:
    """Mark each position whose key differs from the one after it."""
    return np.roll(run_starts(keys), -1)
