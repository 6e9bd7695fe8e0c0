"""How much one file may hold. A university of 100,000 students brings about 4 million rows in 250 MB."""

from core.errors import GradepathError

MOST_BYTES = 500 * 10**6
MOST_ROWS = 6_000_000
MOST_COLUMNS = 3_000
MOST_CELLS = 100_000_000
MOST_UNPACKED_BYTES = 500 * 10**6
MOST_WORKBOOK_CELLS = 20_000_000
MOST_CHARACTERS = 300  # In a cell that is stored.
MOST_PROGRAMS = 1_000
MOST_COURSES = 20_000  # In one program, as are the terms.
MOST_TERMS = 5_000


def within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise GradepathError(
            f"The file has more than {limit:,} {what}, which is the limit. "
            "Split it, for example by program or by term, and import the parts one after another."
        )
