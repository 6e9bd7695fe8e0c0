"""A published tree as plain data, and the walk down it. Roadmaps and the lab's class trees are both these."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

ROOT = 0

On = TypeVar("On")


@dataclass(frozen=True)
class Split(Generic[On]):
    """The question at a fork, and the ids of the nodes on its two sides."""

    on: On  # What it asks about: a course's code, or a column of a table.
    merit: float  # The least that passes.
    below: int
    meets: int

    def side(self, merit: float) -> int:
        """Both merits are the floats nearest to exact values, so a grade on the threshold passes."""
        return self.meets if merit >= self.merit else self.below


AnySplit = TypeVar("AnySplit", bound=Split[Any])
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Node(Generic[AnySplit, Outcome]):
    id: int
    students: int  # The past students who came here,
    outcome: Outcome  # and how they ended.
    split: AnySplit | None = None  # None for a leaf.


@dataclass(frozen=True)
class Tree(Generic[AnySplit, Outcome]):
    # In preorder, the `below` side first. A node's id is its position.
    nodes: tuple[Node[AnySplit, Outcome], ...]

    @cached_property
    def leaves(self) -> tuple[int, ...]:
        return tuple(node.id for node in self.nodes if node.split is None)

    @cached_property
    def splits(self) -> dict[int, AnySplit]:
        """By the id of their fork, parents first."""
        return {node.id: node.split for node in self.nodes if node.split}

    @cached_property
    def paths(self) -> dict[int, tuple[int, ...]]:
        """From the root to each node, both included."""
        paths: dict[int, tuple[int, ...]] = {ROOT: (ROOT,)}
        for fork, split in self.splits.items():
            paths[split.below] = (*paths[fork], split.below)
            paths[split.meets] = (*paths[fork], split.meets)
        return paths

    def walk(self, merit_in: Callable[[Any], float]) -> int:
        """Where a student stops: at a leaf, or at the first fork for whose `on` their merit is NaN."""
        node = ROOT
        while split := self.nodes[node].split:
            merit = merit_in(split.on)
            if math.isnan(merit):
                break
            node = split.side(merit)
        return node
