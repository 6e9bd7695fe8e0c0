"""What a run leaves behind: plain data, with no student in it, that needs no scikit-learn to be read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.lab.predictors import Condition, Predictors
from core.lab.setup import OUTCOMES, Setup
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger, StudentLedger
from core.trees.tree import ROOT, Node, Split, Tree

Cell: TypeAlias = str | int | float | None
Format: TypeAlias = str  # How a column is printed: one of _PATTERNS, or "p" for a p-value.
Chart: TypeAlias = Literal["ranges", "lines", "bars", "grid"]

SECTIONS = ("Models", "Each model", "Differences", "Selection", "Indicators", "Statistics")
_PATTERNS = {"text": "{}", "count": "{:,}", "share": "{:.1%}", "change": "{:+.1%}", "number": "{:.3f}"}

RETAKES_REPLACE = (
    "A mark is the grade that stands: where a retake replaces a grade, it replaces the mark too."
)


@dataclass(frozen=True)
class ResultTable:
    """One result, as the page, the report, the CSV and the command all show it. Column 0 names the row."""

    section: str
    title: str
    note: str
    columns: dict[str, Format]
    rows: tuple[tuple[Cell, ...], ...]
    model: str = ""  # The model that it describes, if only one.
    chart: Chart | None = None

    def by_column(self) -> dict[str, list[Cell]]:
        return {name: [row[index] for row in self.rows] for index, name in enumerate(self.columns)}

    def printed(self) -> list[list[str]]:
        return [list(map(print_cell, row, self.columns.values())) for row in self.rows]


def print_cell(cell: Cell, kind: Format) -> str:
    if cell is None:
        return "–"
    if kind == "p":
        return "<0.001" if float(cell) < 0.001 else f"{cell:.3f}"
    return _PATTERNS[kind].format(cell)


def plain_rows(rows: Iterable[Iterable[Any]]) -> tuple[tuple[Cell, ...], ...]:
    """With Python's own numbers, and None for whatever is undefined."""
    cells = ((cell.item() if isinstance(cell, np.generic) else cell for cell in row) for row in rows)
    return tuple(
        tuple(None if isinstance(cell, float) and not np.isfinite(cell) else cell for cell in row)
        for row in cells
    )


def rate(hits: float, students: float) -> float | None:
    """A share of students, unless they are too few to be shown as a statistic."""
    return float(hits / students) if students >= SMALLEST_GROUP else None


# It splits on a column of the predictors. Its outcome is the number of students in each class.
ClassNode: TypeAlias = Node[Split[int], tuple[int, ...]]


def commonest(node: ClassNode) -> int:
    """The class that a node predicts."""
    return node.outcome.index(max(node.outcome))


@dataclass(frozen=True)
class ClassTree(Tree[Split[int], tuple[int, ...]]):
    predictors: Predictors
    classes: tuple[str, ...]

    def stops(self, x: Floats) -> Ints:
        """Where each student stops: at a leaf, or at a fork for which they have no value."""
        return np.array([self.walk(row.item) for row in x], dtype=int)

    def stop_of(self, ledger: StudentLedger) -> int:
        (row,) = self.predictors.table(ledger)
        return self.walk(row.item)

    def predict(self, x: Floats) -> Ints:
        return np.array([commonest(node) for node in self.nodes])[self.stops(x)]

    def conditions(self, node: int) -> Iterator[Condition]:
        for fork, child in pairwise(self.paths[node]):
            split = self.splits[fork]
            yield Condition.of(split, meets=child == split.meets)

    def sentence(self, node: int) -> str:
        predicted = self.classes[commonest(self.nodes[node])]
        if node == ROOT:
            return f"ALWAYS {predicted}"
        return if_then(self.predictors, list(self.conditions(node)), predicted)


def if_then(predictors: Predictors, conditions: Sequence[Condition], predicted: str) -> str:
    return f"IF {predictors.words(conditions)} THEN {predicted}" if conditions else f"OTHERWISE {predicted}"


@dataclass(frozen=True)
class IndicatorRule:
    """One mark that signals an outcome, with how it did on students whom it was not derived from."""

    kind: Literal["warning", "honours"]
    predictors: Predictors
    condition: Condition
    signals: str  # "class D or E"
    unseen: int
    caught: int
    right: int
    with_outcome: int

    @property
    def text(self) -> str:
        """under 63 in MS-121 in year 1"""
        predictor = self.predictors.columns[self.condition.column]
        when = "" if predictor.year is None else f" in year {predictor.year}"
        return f"{self.predictors.bound(self.condition)} in {predictor.label}{when}"

    @property
    def name(self) -> str:
        return f"{'Early warning' if self.kind == 'warning' else 'Honours'}: {self.text}"

    @property
    def evidence(self) -> str:
        if self.caught < SMALLEST_GROUP:
            return f"It caught fewer than {SMALLEST_GROUP} of {self.unseen:,} unseen students: too few to judge it."
        share = self.right / self.caught
        usual = self.with_outcome / self.unseen
        return (
            f"It caught {self.caught:,} of {self.unseen:,} unseen students, and {self.right:,} of them ({share:.0%}) "
            f"{self.signals}, against {usual:.0%} of all{'' if share > usual else ': it did not hold up'}."
        )

    def catches(self, ledger: Ledger) -> Bools:
        """By the grades that stand now, so a good retake clears a warning. A gap is never caught."""
        return self.condition.holds(self.predictors.table(ledger))


@dataclass(frozen=True)
class Score:
    name: str
    accuracy: float
    low: float
    high: float
    kappa: float | None


@dataclass(frozen=True)
class Run:
    setup: Setup
    scale: str
    year: int  # The last year whose courses were read; 0 where none was.
    headline: str
    notes: tuple[str, ...]
    validation: str
    students: int
    tested: int
    baseline: float
    scores: tuple[Score, ...]  # Best first.
    tables: tuple[ResultTable, ...]
    trees: dict[str, ClassTree]
    indicators: tuple[IndicatorRule, ...]

    @property
    def title(self) -> str:
        when = f"after year {self.year}" if self.year else "from scores"
        return ", ".join((f"{OUTCOMES[self.setup.outcome]} {when}", *self.setup.particulars()))


@dataclass(frozen=True)
class PublishedTree:
    tree: ClassTree
    run_id: int
    year: int
    score: Score
    baseline: float

    @property
    def evidence(self) -> str:
        return (
            f"Trees grown this way were right for {self.score.accuracy:.0%} of unseen students, "
            f"against {self.baseline:.0%} for always guessing the commonest outcome."
        )
