"""A published roadmap: plain data that answers pages and commands without scikit-learn."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.program import Grade, Program

RoadmapKind = Literal["courses", "prior-gpa", "personal"]
KINDS: tuple[RoadmapKind, ...] = get_args(RoadmapKind)
PRIOR_GPA = "prior_gpa"  # In place of a course code.
MOST_LEAVES = 16


def roadmap_years(program: Program) -> range:
    """Every year but the last, after which there is nothing left to advise."""
    return range(1, program.years)


def kinds_of(year: int) -> tuple[RoadmapKind, ...]:
    """The default first."""
    return ("courses",) if year == 1 else ("personal", "prior-gpa", "courses")


def roadmap_name(year: int, kind: RoadmapKind) -> str:
    return f"roadmap/{year}/{kind}"


def study_name(year: int, kind: RoadmapKind) -> str:
    return f"study/{year}/{kind}"


@dataclass(frozen=True)
class Split:
    on: str  # A course code, or PRIOR_GPA.
    at_least: Grade  # The weakest real grade that passes.
    below: int
    meets: int


@dataclass(frozen=True)
class Node:
    id: int
    students: int
    level: float  # Their mean final GPA, less the roadmap's slope times their prior GPA.
    split: Split | None


@dataclass(frozen=True)
class Stability:
    """Of so many trees grown on resampled graduates: how many fork on a course, and how many start there."""

    resamples: int
    anywhere: int
    first: int


@dataclass(frozen=True)
class Tally:
    """What became of the past students who met a leaf's minimums."""

    met: int
    reached: int
    landed: int  # Those of them who ended in this very leaf, not in a better one.
    landed_reached: int


@dataclass(frozen=True)
class Past:
    """One position per graduate, in order of level. It stays on the server: only counts are shown."""

    level: Floats  # As a node's, times the sign, so that greater is better.
    final_gpa: Floats
    leaf: Ints
    met: Ints  # Bit i is set where they met every minimum on the way to node i.


@dataclass(frozen=True)
class Roadmap:
    year: int
    kind: RoadmapKind
    sign: int  # As Policy.sign.
    span: tuple[float, float]
    nodes: tuple[Node, ...]  # In preorder, the `below` side first. A node's id is its position.
    slope: float  # Zero unless personal.
    typical_prior: float
    splitting: int
    stability: dict[str, Stability]
    past: Past

    def passes(self, split: Split, points: float) -> bool:
        """Both sides are the floats nearest to exact values, so a grade on the threshold passes."""
        return self.sign * points >= self.sign * split.at_least.points

    def gpas(self, prior_gpa: float | None = None) -> tuple[float, ...]:
        """Each node's final GPA, rounded once, so that what is shown is what is compared with a target."""
        lowest, highest = self.span
        return tuple((self._levels + self._base(prior_gpa)).clip(lowest, highest).round(2).tolist())

    @cached_property
    def _levels(self) -> Floats:
        return np.array([node.level for node in self.nodes])

    @cached_property
    def leaves(self) -> tuple[int, ...]:
        return tuple(node.id for node in self.nodes if node.split is None)

    @cached_property
    def courses(self) -> tuple[str, ...]:
        """The key courses."""
        return tuple(dict.fromkeys(n.split.on for n in self.nodes if n.split and n.split.on != PRIOR_GPA))

    @cached_property
    def paths(self) -> dict[int, tuple[int, ...]]:
        """From the root to each node, both included."""
        paths: dict[int, tuple[int, ...]] = {0: (0,)}
        for node in self.nodes:
            if split := node.split:
                paths |= {child: (*paths[node.id], child) for child in (split.below, split.meets)}
        return paths

    @cached_property
    def minimums(self) -> dict[int, dict[str, Grade]]:
        """For each node, one grade per course. A deeper fork on the same course always asks for more."""
        minimums: dict[int, dict[str, Grade]] = {0: {}}
        for node in self.nodes:
            if split := node.split:
                minimums[split.below] = minimums[node.id]
                minimums[split.meets] = minimums[node.id] | {split.on: split.at_least}
        return minimums

    @cached_property
    def _outcomes(self) -> dict[int, tuple[Floats, Floats]]:
        """For each leaf, the signed levels of those who met its minimums and of those in it, ascending."""
        past = self.past
        return {
            leaf: (past.level[(past.met & 1 << leaf) > 0], past.level[past.leaf == leaf])
            for leaf in self.leaves
        }

    def tally(self, leaf: int, target: Decimal, prior_gpa: float | None = None) -> Tally:
        """On a personal roadmap, each final GPA is first moved to where this prior GPA would have put it.

        Those who earn high minimums mostly began the year high. Their own results would flatter anyone else.
        """
        needed = self.sign * (float(target) - self._base(prior_gpa))
        met, landed = self._outcomes[leaf]
        return Tally(
            len(met),
            len(met) - int(met.searchsorted(needed)),
            len(landed),
            len(landed) - int(landed.searchsorted(needed)),
        )

    def reached(self, leaf: int, target: Decimal) -> int:
        """Of those who met a leaf's minimums, how many really graduated with the target, with no adjusting."""
        finals = self.past.final_gpa[(self.past.met & 1 << leaf) > 0]
        return int((self.sign * finals >= self.sign * float(target)).sum())

    def _base(self, prior_gpa: float | None) -> float:
        return self.slope * (self.typical_prior if prior_gpa is None else prior_gpa)

    def histogram(self, fork: int) -> tuple[Floats, Ints, Ints]:
        """The edges of bands of final GPA, and the past students in each: below the fork, and meeting it."""
        split, past = self.nodes[fork].split, self.past
        assert split, "only a fork has two sides"
        # About twenty bands to the scale, of a round width: 0.2 on four points, 5 on a percentage.
        width = float(f"{(self.span[1] - self.span[0]) / 20:.1g}")
        # A GPA on an edge belongs to the better band, as it does with a target.
        bands = np.floor((self.sign * past.final_gpa / width).round(9)).astype(int)
        first, size = bands.min(), np.ptp(bands) + 1
        below, meets = (
            np.bincount(bands[self._came_to(side)] - first, minlength=size)
            for side in (split.below, split.meets)
        )
        return (self.sign * width * np.arange(first, first + size + 1)).round(6) + 0.0, below, meets

    def mean_final(self, node: int) -> float:
        """Of the past students who came to this node, whatever their prior GPA."""
        return float(self.past.final_gpa[self._came_to(node)].mean())

    def _came_to(self, node: int) -> Bools:
        return np.isin(self.past.leaf, [leaf for leaf in self.leaves if node in self.paths[leaf]])
