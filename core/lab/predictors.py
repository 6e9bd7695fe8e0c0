"""The columns that the lab's models read, and conditions on them in the institution's own words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.units import UNIT
from core.trees.tree import Split


@dataclass(frozen=True)
class Predictor:
    key: str  # A course's code or a score's name.
    label: str
    year: int | None = None  # None for a score.


@dataclass(frozen=True)
class Condition:
    """A column's value is at least `value` (`meets`), or below it. A gap is neither."""

    column: int
    value: float
    meets: bool = True

    @classmethod
    def of(cls, split: Split[int], meets: bool = True) -> Self:
        """What is true on one side of a tree's fork."""
        return cls(split.on, split.merit, meets)

    def holds(self, x: Floats) -> Bools:
        values = x[:, self.column]
        return values >= self.value if self.meets else values < self.value

    @property
    def opposite(self) -> Self:
        return replace(self, meets=not self.meets)


@dataclass(frozen=True)
class Predictors:
    """A course's column holds merits, so that greater is better on every scale. A score's is as written."""

    columns: tuple[Predictor, ...]
    lower_is_better: bool  # Only for the wording: a German 3.0 is worse than 2.0, but not under it.
    marks: dict[int, str]  # Named grades, by their points in units.

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns]

    def as_written(self, x: Floats, policy: Policy) -> Floats:
        """The table, with its merits turned back into points."""
        is_course = [column.year is not None for column in self.columns]
        return np.where(is_course, policy.from_merit(x), x)

    def take(self, columns: Iterable[int]) -> Self:
        return replace(self, columns=tuple(self.columns[column] for column in columns))

    def table(self, ledger: Ledger) -> Floats:
        """Students by columns, NaN for a gap. It reads newer records too, where courses were renamed."""
        program = ledger.records.program
        scores = ledger.records.students.scores
        table = np.full((len(ledger.records), len(self)), np.nan)
        courses = {}
        for index, column in enumerate(self.columns):
            if column.year is None:
                table[:, index] = scores.get(column.key, np.nan)
            elif column.key in program.course_index:
                courses[index] = int(program.present_course[program.course_index[column.key]])
        distinct, position = np.unique(np.array(list(courses.values()), dtype=int), return_inverse=True)
        table[:, list(courses)] = ledger.merits(distinct.tolist())[:, position]
        return table

    def bound(self, condition: Condition) -> str:
        """B+ or better, under 63, 500 or more."""
        if self.columns[condition.column].year is None:
            return f"{condition.value:.10g} or more" if condition.meets else f"under {condition.value:.10g}"
        points = abs(condition.value)  # No scale has points below zero.
        mark = self.marks.get(round(points * UNIT), f"{points:g}")
        if condition.meets:
            return f"{mark} or better"
        return f"worse than {mark}" if self.lower_is_better else f"under {mark}"

    def words(self, conditions: Iterable[Condition]) -> str:
        """Of two conditions on one side of one column, the later is the tighter, and only it is said."""
        tightest = {(condition.column, condition.meets): condition for condition in conditions}
        return " AND ".join(f"{self.columns[c.column].label} is {self.bound(c)}" for c in tightest.values())


def scale_of(policy: Policy) -> str:
    """Names what the points mean. A condition found on one scale says nothing on another."""
    points = sorted({float(points) for points in policy.grades.values()})
    return repr((float(policy.worst), float(policy.best), points))
