"""A student's path down a roadmap, and the routes back up from the leaves that meet a target."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from core.records.ledger import StudentLedger
from core.records.program import Grade
from core.roadmap.model import PRIOR_GPA, Roadmap, Tally
from core.roadmap.position import Position, position_of
from core.trees.tree import ROOT


@dataclass(frozen=True)
class Route:
    leaf: int
    gpa: float
    target: Decimal
    meets_target: bool  # Whether the leaf's GPA does. A route is shown, with its count, either way.
    minimums: dict[str, Grade]  # By course code, from the root down.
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


@dataclass(frozen=True)
class Advice:
    roadmap: Roadmap
    position: Position
    merits: tuple[float, ...]  # Of the final GPA, by node; on a personal roadmap, this student's own.
    path: tuple[int, ...]  # From the root to a leaf, or to the first fork that is still open.
    possible: tuple[int, ...]  # The leaves that agree with every earned grade.
    # Easiest first, and none changes an earned grade. Given a target there is always one: where no possible
    # leaf meets the target, the route to the best of them.
    routes: tuple[Route, ...]
    retake_routes: tuple[Route, ...]  # Only where earned grades block the target. Fewest retakes first.

    @cached_property
    def gpas(self) -> tuple[float, ...]:
        """The merits as they are shown."""
        return tuple(map(self.roadmap.gpa_of, self.merits))

    @property
    def leaf(self) -> int | None:
        end = self.path[-1]
        return end if end in self.roadmap.leaves else None

    def route_to(self, leaf: int, target: Decimal | None) -> Route:
        """For any leaf. With no target, the leaf's own GPA is taken for one."""
        if target is None:
            target = Decimal(str(self.gpas[leaf]))
        return _route(self.roadmap, self.position, leaf=leaf, merit=self.merits[leaf], target=target)


def advise(roadmap: Roadmap, ledger: StudentLedger | None, target: Decimal | None) -> Advice:
    """With no ledger, for nobody in particular."""
    position = Position() if ledger is None else position_of(roadmap, ledger)
    return advise_from(roadmap, position, target)


def advise_from(roadmap: Roadmap, position: Position, target: Decimal | None) -> Advice:
    """For a whole program, read `positions` once and call this for each."""
    merits = roadmap.merits(position.prior_merit)
    possible = _leaves(roadmap, position, retaking=False)

    def goals(leaves: list[int], target: Decimal) -> list[int]:
        """Those that meet the target, or else the best."""
        needed = roadmap.merit_of(target)
        enough = [leaf for leaf in leaves if merits[leaf] >= needed]
        return enough or [max(leaves, key=lambda leaf: (merits[leaf], leaf))]

    def easiest_first(leaves: list[int], target: Decimal) -> tuple[Route, ...]:
        routes = (_route(roadmap, position, leaf=leaf, merit=merits[leaf], target=target) for leaf in leaves)
        return tuple(sorted(routes, key=_difficulty))

    routes: tuple[Route, ...] = ()
    retake_routes: tuple[Route, ...] = ()
    if target is not None:
        routes = easiest_first(goals(possible, target), target)
        if not routes[0].meets_target:
            with_retakes = goals(_leaves(roadmap, position, retaking=True), target)
            retake_routes = easiest_first([leaf for leaf in with_retakes if leaf not in possible], target)
    return Advice(
        roadmap=roadmap,
        position=position,
        merits=merits,
        path=roadmap.paths[roadmap.walk(position.merit_in)],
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


def _route(roadmap: Roadmap, position: Position, *, leaf: int, merit: float, target: Decimal) -> Route:
    asked = roadmap.minimums[leaf]
    hurdles = roadmap.hurdles[leaf]
    earned = position.merits
    return Route(
        leaf=leaf,
        gpa=roadmap.gpa_of(merit),
        target=target,
        meets_target=merit >= roadmap.merit_of(target),
        minimums={on: grade for on, grade in asked.items() if on != PRIOR_GPA},
        prior_gpa=asked.get(PRIOR_GPA),
        open=tuple(on for on in asked if on not in earned and on not in position.waived),
        blocked=tuple(on for on in asked if on in earned and earned[on] < hurdles[on].merit),
        tally=roadmap.tally(leaf, target, position.prior_merit),
    )
