"""A student's path down a roadmap, and the routes back up from the leaves that meet a target."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from core.records.ledger import StudentLedger
from core.records.program import Grade
from core.roadmap.line import Line
from core.roadmap.model import PRIOR_GPA, Roadmap, Tally
from core.roadmap.position import Position, position_of
from core.trees.tree import ROOT


@dataclass(frozen=True)
class Route:
    leaf: int
    gpa: float
    target: Decimal
    meets_target: bool  # Whether the leaf serves it. A route is shown, with its count, either way.
    minimums: dict[str, Grade]  # By course code, from the root down. Terms are in `Roadmap.minimums`.
    prior_gpa: Grade | None  # The minimum prior GPA, where the route asks for one.
    open: tuple[str, ...]  # The minimums that are not yet earned. May hold PRIOR_GPA.
    blocked: tuple[str, ...]  # Earned too low: a retake needs the minimum itself. May hold PRIOR_GPA.
    tally: Tally

    @property
    def met(self) -> int:
        return self.tally.met

    @property
    def reached(self) -> int:
        return self.tally.reached

    @property
    def reached_without(self) -> int:
        return self.tally.reached_without


@dataclass(frozen=True)
class Advice:
    roadmap: Roadmap
    position: Position
    target: Decimal | None
    merits: tuple[float, ...]  # Of the final GPA, by node; on a personal roadmap, this student's own.
    path: tuple[int, ...]  # From the root to a leaf, or to the first fork that is still open.
    possible: tuple[int, ...]  # The leaves that agree with every earned grade.
    # Easiest first, and none changes an earned grade. Given a target there is always one: where no possible
    # leaf meets the target, the route to the best of them. Only a student of another track has none.
    routes: tuple[Route, ...]
    retake_routes: tuple[Route, ...]  # Only where earned grades block the target. Fewest retakes first.

    @cached_property
    def gpas(self) -> tuple[float, ...]:
        """The merits as they are shown."""
        return tuple(map(self.roadmap.gpa_of, self.merits))

    @cached_property
    def line(self) -> Line | None:
        """The year's line. None with no target, or where no average was enough."""
        if self.target is None:
            return None
        return self.roadmap.lines.line(self.target, self.position.prior_merit)

    @property
    def on_the_tree(self) -> bool:
        """Whether there is a student whose path can be marked."""
        return self.position.of_student and not self.position.other_track

    @property
    def leaf(self) -> int | None:
        end = self.path[-1]
        return end if end in self.roadmap.leaves else None

    def route_to(self, leaf: int, target: Decimal | None) -> Route:
        """For any leaf. With no target, the leaf's own GPA is taken for one."""
        if target is None:
            target = Decimal(str(self.gpas[leaf]))
        serves = leaf in self.roadmap.serving(target, self.position.prior_merit)
        return _route(
            self.roadmap, self.position, leaf=leaf, merit=self.merits[leaf], target=target, serves=serves
        )


def advise(roadmap: Roadmap, ledger: StudentLedger | None, target: Decimal | None) -> Advice:
    """With no ledger, for nobody in particular. A student gets the roadmap of their own track."""
    if ledger is None:
        return advise_from(roadmap, Position(), target)
    roadmap = roadmap.for_track(ledger.records.students.track[0])
    return advise_from(roadmap, position_of(roadmap, ledger), target)


def advise_from(roadmap: Roadmap, position: Position, target: Decimal | None) -> Advice:
    """For a whole program, read `positions` once and call this for each."""
    merits = roadmap.merits(position.prior_merit)
    possible = _leaves(roadmap, position, retaking=False)
    serving = [] if target is None else roadmap.serving(target, position.prior_merit)

    def goals(leaves: list[int]) -> list[int]:
        """Those that meet the target, or else the best."""
        enough = [leaf for leaf in leaves if leaf in serving]
        return enough or [max(leaves, key=lambda leaf: (merits[leaf], leaf))]

    def easiest_first(leaves: list[int], target: Decimal) -> tuple[Route, ...]:
        routes = (
            _route(roadmap, position, leaf=leaf, merit=merits[leaf], target=target, serves=leaf in serving)
            for leaf in leaves
        )
        return tuple(sorted(routes, key=_difficulty))

    routes: tuple[Route, ...] = ()
    retake_routes: tuple[Route, ...] = ()
    if target is not None and not position.other_track:
        routes = easiest_first(goals(possible), target)
        # A term cannot be taken again.
        if not routes[0].meets_target and not roadmap.by_terms:
            with_retakes = goals(_leaves(roadmap, position, retaking=True))
            retake_routes = easiest_first([leaf for leaf in with_retakes if leaf not in possible], target)
    return Advice(
        roadmap=roadmap,
        position=position,
        target=target,
        merits=merits,
        path=roadmap.paths[ROOT if position.other_track else roadmap.walk(position.merit_in)],
        possible=tuple(possible),
        routes=routes,
        retake_routes=retake_routes,
    )


def _difficulty(route: Route) -> tuple[int, ...]:
    """Retakes weigh most. After that, the more past students met a route's minimums, the easier it is."""
    return len(route.blocked), PRIOR_GPA in route.blocked, bool(route.open), -route.met, route.leaf


def _leaves(roadmap: Roadmap, position: Position, *, retaking: bool) -> list[int]:
    """Where a student can end. Retakes can raise an earned grade; nothing lowers one."""
    reachable = {ROOT}
    for fork, split in roadmap.splits.items():
        if fork not in reachable:
            continue
        if split.on in position.merits:
            reachable.add(split.side(position.merits[split.on]))
        else:
            reachable |= {split.below, split.meets}
        if retaking:
            reachable.add(split.meets)
    return [leaf for leaf in roadmap.leaves if leaf in reachable]


def _route(
    roadmap: Roadmap, position: Position, *, leaf: int, merit: float, target: Decimal, serves: bool
) -> Route:
    asked = roadmap.minimums[leaf]
    hurdles = roadmap.hurdles[leaf]
    earned = position.merits
    return Route(
        leaf=leaf,
        gpa=roadmap.gpa_of(merit),
        target=target,
        meets_target=serves,
        minimums={on: grade for on, grade in asked.items() if on in roadmap.courses},
        prior_gpa=asked.get(PRIOR_GPA),
        open=tuple(on for on in asked if on not in earned and on not in position.waived),
        blocked=tuple(on for on in asked if on in earned and earned[on] < hurdles[on].merit),
        tally=roadmap.tally(leaf, target, position.prior_merit),
    )
