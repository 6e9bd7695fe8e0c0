"""A published roadmap: plain data that answers pages and commands without scikit-learn.

It reckons in merit, where greater is better on every scale. Targets come in, and GPAs go out, as written.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.records.graduates import Outcome
from core.records.policy import Policy
from core.records.program import Grade, Program
from core.roadmap.line import YearLines
from core.trees.tree import ROOT, Split, Tree

RoadmapKind = Literal["courses", "prior-gpa", "personal"]
KINDS: tuple[RoadmapKind, ...] = get_args(RoadmapKind)
PRIOR_GPA = "prior_gpa"  # In place of a course code.
MOST_LEAVES = 16
GPA_DECIMALS = 2
BANDS = 20  # About so many to the scale, in a fork's histogram.
ABOUT_HALF = 0.45  # A leaf serves a target that this share of its students reached.


def roadmap_years(program: Program) -> range:
    """Every year but the last, after which there is nothing left to advise."""
    return range(1, program.years)


def kinds_of(year: int) -> tuple[RoadmapKind, ...]:
    """The default first."""
    return ("courses",) if year == 1 else ("personal", "prior-gpa", "courses")


def merit_span(policy: Policy) -> tuple[float, float]:
    """Of the worst mark and of the best."""
    return float(policy.merit(policy.worst)), float(policy.merit(policy.best))


def roadmap_name(year: int, kind: RoadmapKind) -> str:
    return f"roadmap/{year}/{kind}"


def study_name(year: int, kind: RoadmapKind) -> str:
    return f"study/{year}/{kind}"


@dataclass(frozen=True)
class GradeSplit(Split[str]):
    """It is `on` a course code, a term's key, or PRIOR_GPA."""

    at_least: Grade  # The weakest real grade that passes.


@dataclass(frozen=True)
class Stability:
    """Of so many trees grown on resampled students: how many fork on a course, and how many start there."""

    resamples: int
    anywhere: int
    first: int


@dataclass(frozen=True)
class Tally:
    """What became of the past students who met a leaf's minimums."""

    met: int
    reached: int
    reached_without: int  # Those who missed a minimum and got there all the same.
    landed: int  # Those of them who ended in this very leaf, not in a better one.
    landed_reached: int


@dataclass(frozen=True)
class Past:
    """One position per past student, in order of level. It stays on the server: only counts are shown."""

    level: Floats  # Their final merit, less the roadmap's slope times their prior merit.
    final_merit: Floats
    leaf: Ints
    met: Ints  # Bit i is set where they met every minimum on the way to node i.


@dataclass(frozen=True)
class Roadmap(Tree[GradeSplit, float]):
    """A node's outcome is the mean level of its past students."""

    year: int
    kind: RoadmapKind
    policy: Policy
    outcome: Outcome  # What "final" stands for, here and throughout.
    by_terms: bool  # It forks on term GPAs, not on courses.
    lines: YearLines
    slope: float  # Zero unless personal.
    typical_prior_merit: float
    splitting: int
    stability: dict[str, Stability]
    past: Past
    tracks: frozenset[str] | None = None  # Those that take its courses. None for everyone.
    other_tracks: "Roadmap | None" = None  # On term GPAs, for the rest.

    def holds_for(self, track: str) -> bool:
        return self.tracks is None or track in self.tracks

    def for_track(self, track: str) -> "Roadmap":
        """This one, unless the track takes other courses and has a roadmap in its place."""
        return self if self.holds_for(track) or self.other_tracks is None else self.other_tracks

    @property
    def typical_prior_gpa(self) -> float:
        return self.gpa_of(self.typical_prior_merit)

    def merit_of(self, target: Decimal) -> float:
        return self.policy.merit(float(target))

    def gpa_of(self, merit: float) -> float:
        # Adding zero keeps a zero from being printed with a minus.
        return self.policy.from_merit(merit) + 0.0

    def merits(self, prior_merit: float | None = None) -> tuple[float, ...]:
        """Each node's final merit, rounded once, so that what is shown is what is compared with a target."""
        merits = (self._levels + self._base(prior_merit)).clip(*self._merit_span)
        return tuple(merits.round(GPA_DECIMALS).tolist())

    @cached_property
    def _merit_span(self) -> tuple[float, float]:
        return merit_span(self.policy)

    @cached_property
    def _levels(self) -> Floats:
        return np.array([node.outcome for node in self.nodes])

    def _base(self, prior_merit: float | None) -> float:
        return self.slope * (self.typical_prior_merit if prior_merit is None else prior_merit)

    @cached_property
    def asked(self) -> tuple[str, ...]:
        """The courses or the terms that it forks on."""
        return tuple(dict.fromkeys(split.on for split in self.splits.values() if split.on != PRIOR_GPA))

    @property
    def courses(self) -> tuple[str, ...]:
        """The key courses."""
        return () if self.by_terms else self.asked

    @cached_property
    def hurdles(self) -> dict[int, dict[str, GradeSplit]]:
        """For each node, the hardest split passed in each course. A deeper one always asks for more."""
        hurdles: dict[int, dict[str, GradeSplit]] = {ROOT: {}}
        for fork, split in self.splits.items():
            hurdles[split.below] = hurdles[fork]
            hurdles[split.meets] = hurdles[fork] | {split.on: split}
        return hurdles

    @cached_property
    def minimums(self) -> dict[int, dict[str, Grade]]:
        """For each node, the grade that each of its hurdles asks for."""
        return {
            node: {on: split.at_least for on, split in hurdles.items()}
            for node, hurdles in self.hurdles.items()
        }

    @cached_property
    def _outcomes(self) -> dict[int, tuple[Floats, Floats]]:
        """For each leaf, the levels of those who met its minimums and of those in it, ascending."""
        levels = self.past.level
        return {leaf: (levels[self._met(leaf)], levels[self.past.leaf == leaf]) for leaf in self.leaves}

    @cached_property
    def _reaches(self) -> dict[int, float]:
        """For each leaf, the highest level that it serves."""
        reaches = {}
        for leaf, (_, landed) in self._outcomes.items():
            reached_by_half = landed[-math.ceil(ABOUT_HALF * len(landed))]
            standard_error = landed.std(ddof=1) / math.sqrt(len(landed))
            reaches[leaf] = float(max(reached_by_half, landed.mean() + standard_error))
        return reaches

    def serving(self, target: Decimal, prior_merit: float | None = None) -> list[int]:
        """The leaves in which about half reached the target, or whose mean is within its own error of it."""
        needed = self.merit_of(target)
        needed_level = needed - self._base(prior_merit)
        shown = self.merits(prior_merit)
        return [leaf for leaf in self.leaves if shown[leaf] >= needed or self._reaches[leaf] >= needed_level]

    def tally(self, leaf: int, target: Decimal, prior_merit: float | None = None) -> Tally:
        """On a personal roadmap, each final GPA is first moved to where this prior GPA would have put it.

        Those who earn high minimums mostly began the year high. Their own results would flatter anyone else.
        """
        needed = self.merit_of(target) - self._base(prior_merit)
        met, landed = self._outcomes[leaf]
        reached = _at_least(met, needed)
        return Tally(
            met=len(met),
            reached=reached,
            reached_without=_at_least(self.past.level, needed) - reached,
            landed=len(landed),
            landed_reached=_at_least(landed, needed),
        )

    def really_reached(self, leaf: int, target: Decimal) -> tuple[int, int]:
        """With no adjusting: how many reached the target having met a leaf's minimums, and how many without."""
        reached = self.past.final_merit >= self.merit_of(target)
        met = self._met(leaf)
        return int((reached & met).sum()), int((reached & ~met).sum())

    def histogram(self, fork: int, prior_merit: float | None = None) -> tuple[Floats, Ints, Ints]:
        """The edges of bands of final GPA, and the past students in each: below the fork, and meeting it."""
        split = self.splits[fork]
        worst, best = self._merit_span
        # A round width: 0.2 on four points, 5 on a percentage.
        width = float(f"{(best - worst) / BANDS:.1g}")
        finals = (self.past.level + self._base(prior_merit)).clip(worst, best)
        # A GPA on an edge belongs to the better band, as it does with a target.
        bands = np.floor((finals / width).round(9)).astype(int)
        first = bands.min()
        size = np.ptp(bands) + 1
        edges = (width * np.arange(first, first + size + 1)).round(6)
        return (
            np.array([self.gpa_of(edge) for edge in edges]),
            np.bincount(bands[self._came_to(split.below)] - first, minlength=size),
            np.bincount(bands[self._came_to(split.meets)] - first, minlength=size),
        )

    def _met(self, leaf: int) -> Bools:
        return (self.past.met & (1 << leaf)) > 0

    def _came_to(self, node: int) -> Bools:
        return np.isin(self.past.leaf, [leaf for leaf in self.leaves if node in self.paths[leaf]])


def _at_least(ascending: Floats, needed: float) -> int:
    return len(ascending) - int(ascending.searchsorted(needed))
