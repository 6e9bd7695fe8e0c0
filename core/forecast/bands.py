"""Stated chances beside how often they came true."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.graduates import SMALLEST_GROUP

BANDS = 5  # Up to 20%, up to 40%, and so on.


@dataclass(frozen=True)
class Band:
    stated: float
    observed: float
    students: int


def bands_of(chances: Floats, came_true: Bools, student: Ints) -> tuple[Band, ...]:
    band, found = np.minimum(chances * BANDS, BANDS - 1).astype(int), []
    for cases in (band == index for index in range(BANDS)):
        if (students := int(np.count_nonzero(np.bincount(student[cases])))) >= SMALLEST_GROUP:
            found.append(Band(float(chances[cases].mean()), float(came_true[cases].mean()), students))
    return tuple(found)
