"""Which figures may be shown, so that no group of under ten can be read off or had by subtraction.

Students are first put into cells of ten or more, and every count is a sum over whole cells. Adding and
subtracting such counts can then only give whole cells. docs/outcomes.md has the rules in words.
"""

import numpy as np

from core.arrays import Bools, Ints
from core.records.graduates import SMALLEST_GROUP

LEFT_OUT = -1  # The cell of a student who is in no figure.
POOLED = -2  # In place of a program: its cohort is too small to be shown apart.
SHARE_STEP = 5  # Per cent. Finer shares would give away the exact counts behind a rounded size.


def shown_programs(program: Ints, cohort: Ints) -> Ints:
    """Per student: their program, else POOLED with the cohort's other small programs, else LEFT_OUT."""
    pair = cohort.astype(np.int64) * (int(program.max(initial=0)) + 1) + program
    _pairs, pair_of, sizes = np.unique(pair, return_inverse=True, return_counts=True)
    is_small = sizes[pair_of] < SMALLEST_GROUP
    pool_sizes = np.bincount(cohort, weights=is_small)
    if_small = np.where(pool_sizes[cohort] >= SMALLEST_GROUP, POOLED, LEFT_OUT)
    return np.where(is_small, if_small, program)


def shown_groups(group: Ints, cell: Ints, named: Bools) -> list[int]:
    """The audit groups of these students whose counts may stand beside those of the cells.

    Groups cut across cells, so a group that is nearly the same as some cells would give away the difference.
    It cannot be if ten of its students can be paired, each with one of the largest group in the same cell.
    The hidden groups together must pass that test too, since the total less the shown ones is theirs.
    """
    table = np.zeros((len(named), int(cell.max(initial=0)) + 1), dtype=np.int64)
    np.add.at(table, (group, cell), 1)
    sizes = table.sum(axis=1)
    largest = int(sizes.argmax())

    def is_mixed(students_by_cell: Ints) -> bool:
        return bool(np.minimum(students_by_cell, table[largest]).sum() >= SMALLEST_GROUP)

    smallest_first = [int(g) for g in np.argsort(sizes, kind="stable") if sizes[g] and g != largest]
    shown = [g for g in smallest_first if named[g] and is_mixed(table[g])]
    while True:
        hidden = table[[g for g in smallest_first if g not in shown]].sum(axis=0)
        if not hidden.any() or is_mixed(hidden):
            return [*shown, largest] if named[largest] else shown
        if not shown:
            return []
        shown.pop(0)


def about(students: int) -> int:
    """To the nearest ten, and 0 for under ten. For groups that overlap the cells in ways that nobody controls."""
    if students < SMALLEST_GROUP:
        return 0
    return (students + SMALLEST_GROUP // 2) // SMALLEST_GROUP * SMALLEST_GROUP


def about_text(rounded: int) -> str:
    return f"about {rounded:,}" if rounded else "fewer than ten"


def rough_text(percent: int) -> str:
    """What is rounded to none or to all may not be."""
    return {0: "under 3%", 100: "over 97%"}.get(percent, f"{percent}%")


def rough_percent(among: Bools) -> int:
    return round(100 * float(among.mean()) / SHARE_STEP) * SHARE_STEP
