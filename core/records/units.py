"""Points and credits are whole ten-thousandths, so sums over millions of grades are both fast and exact."""

from decimal import Decimal
from fractions import Fraction

UNIT = 10_000


def to_units(value: Decimal | Fraction | int) -> int:
    return round(value * UNIT)


def from_units(units: int) -> Decimal:
    """The shortest exact decimal: 35000 is 3.5 and 30000 is 3."""
    return Decimal(int(units)) / UNIT
