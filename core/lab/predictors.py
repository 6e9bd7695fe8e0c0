"""The columns that the lab's models read, and conditions on them in the institution's own words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Bools, Floats
from core.records.ledger import Ledger
from core.records.policy import Policy
from core.records.units import UNIT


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

    def holds(self, x: Floats) -> Bools:
        values = x[:, self.column]
        return values >= self.value if self.meets else values < self.value

    @property
    def opposite(self) -> Self:
        return replace(self, meets=not self.meets)


@dataclass(frozen=True)
class Predictors:
    """Grades are multiplied by the policy's sign, so that greater is better on every scale."""

    columns: tuple[Predictor, ...]
    sign: int
    marks: dict[int, str]  # Named grades, by their points in units.

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns]

    @property
    def signs(self) -> Floats:
        """Multiply the table by these to get values as they are written."""
        return np.array([1.0 if column.year is None else self.sign for column in self.columns])

    def take(self, columns: Iterable[int]) -> Self:
        return replace(self, columns=tuple(self.columns[column] for column in columns))

    def table(self, ledger: Ledger) -> Floats:
        """Students by columns, NaN for a gap. It reads newer records too, where courses were renamed."""
        program, scores = ledger.records.program, ledger.records.students.scores
        table, courses = np.full((len(ledger.records), len(self)), np.nan), {}
        for index, column in enumerate(self.columns):
            if column.year is None:
                table[:, index] = scores.get(column.key, np.nan)
            elif column.key in program.course_index:
                courses[index] = int(program.present_course[program.course_index[column.key]])
        distinct, position = np.unique(np.array(list(courses.values()), dtype=int), return_inverse=True)
        table[:, list(courses)] = self.sign * ledger.grades(distinct.tolist())[:, position]
        return table

    def bound(self, condition: Condition) -> str:
        """B+ or better, under 63, 500 or more."""
        if self.columns[condition.column].year is None:
            return f"{condition.value:.10g} or more" if condition.meets else f"under {condition.value:.10g}"
        points = abs(condition.value)
        mark = self.marks.get(round(points * UNIT), f"{points:g}")
        return (
            f"{mark} or better" if condition.meets else f"{'under' if self.sign > 0 else 'worse than'} {mark}"
        )

    def words(self, conditions: Iterable[Condition]) -> str:
        """Of two conditions on one side of one column, the later is the tighter, and only it is said."""
        tightest = {(condition.column, condition.meets): condition for condition in conditions}
        return " AND ".join(f"{self.columns[c.column].label} is {self.bound(c)}" for c in tightest.values())


def scale_of(policy: Policy) -> str:
    """Names what the points mean. A condition found on one scale says nothing on another."""
    return repr((policy.sign, *map(float, policy.span), sorted({float(p) for p in policy.grades.values()})))
