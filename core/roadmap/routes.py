"""A student's path down a roadmap, and the routes back up from the leaves that meet a target."""

from dataclasses import dataclass
from decimal import Decimal

from core.records.ledger import Ledger
from core.records.program import Grade
from core.roadmap.model import PRIOR_GPA, Roadmap, Tally
from core.roadmap.position import Position, positions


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
    gpas: tuple[float, ...]  # By node; on a personal roadmap, this student's own.
    path: tuple[int, ...]  # From the root to a leaf, or to the first fork that is still open.
    possible: tuple[int, ...]  # The leaves that agree with every earned grade.
    # Easiest first, and none changes an earned grade. Given a target there is always one: where no possible
    # leaf meets the target, the route to the best of them.
    routes: tuple[Route, ...]
    retake_routes: tuple[Route, ...]  # Only where earned grades block the target. Fewest retakes first.

    @property
    def leaf(self) -> int | None:
        return None if self.roadmap.nodes[self.path[-1]].split else self.path[-1]

    def route_to(self, leaf: int, target: Decimal | None) -> Route:
        """For any leaf. With no target, the leaf's own GPA is taken for one."""
        gpa = self.gpas[leaf]
        return _route(self.roadmap, self.position, leaf, gpa, Decimal(str(gpa)) if target is None else target)


def advise(roadmap: Roadmap, ledger: Ledger | None, target: Decimal | None) -> Advice:
    """For a ledger of one student, or for nobody in particular."""
    return advise_from(roadmap, Position() if ledger is None else positions(roadmap, ledger)[0], target)


def advise_from(roadmap: Roadmap, position: Position, target: Decimal | None) -> Advice:
    """For a whole program, read `positions` once and call this for each."""
    gpas, sign = roadmap.gpas(position.prior_gpa), roadmap.sign
    possible = _leaves(roadmap, position, retaking=False)

    def easiest_first(leaves: list[int], target: Decimal) -> tuple[Route, ...]:
        routes = [_route(roadmap, position, leaf, gpas[leaf], target) for leaf in leaves]
        # The more past students met a route's minimums, the easier it is.
        routes.sort(key=lambda r: (len(r.blocked), PRIOR_GPA in r.blocked, bool(r.open), -r.met, r.leaf))
        return tuple(routes)

    def best(leaves: list[int]) -> int:
        return max(leaves, key=lambda leaf: (sign * gpas[leaf], leaf))

    routes: tuple[Route, ...] = ()
    retake_routes: tuple[Route, ...] = ()
    if target is not None:
        needed = sign * float(target)
        enough = [leaf for leaf in possible if sign * gpas[leaf] >= needed]
        routes = easiest_first(enough or [best(possible)], target)
        if not enough:
            within = _leaves(roadmap, position, retaking=True)
            goals = [leaf for leaf in within if sign * gpas[leaf] >= needed] or [best(within)]
            retake_routes = easiest_first([leaf for leaf in goals if leaf not in possible], target)
    return Advice(roadmap, position, gpas, _path(roadmap, position), tuple(possible), routes, retake_routes)


def _path(roadmap: Roadmap, position: Position) -> tuple[int, ...]:
    node = roadmap.nodes[0]
    while (split := node.split) and split.on in position.earned:
        node = roadmap.nodes[split.meets if roadmap.passes(split, position.earned[split.on]) else split.below]
    return roadmap.paths[node.id]


def _leaves(roadmap: Roadmap, position: Position, retaking: bool) -> list[int]:
    """Where a student can end. Retakes can raise an earned grade; nothing lowers one."""
    leaves, waiting = [], [0]
    while waiting:
        node = roadmap.nodes[waiting.pop()]
        if (split := node.split) is None:
            leaves.append(node.id)
        elif split.on not in position.earned:
            waiting += (split.meets, split.below)
        elif roadmap.passes(split, position.earned[split.on]):
            waiting.append(split.meets)
        else:
            waiting += (split.meets, split.below) if retaking else (split.below,)
    return leaves


def _route(roadmap: Roadmap, position: Position, leaf: int, gpa: float, target: Decimal) -> Route:
    asked, earned, sign = roadmap.minimums[leaf], position.earned, roadmap.sign
    return Route(
        leaf,
        gpa,
        target,
        meets_target=sign * gpa >= sign * float(target),
        minimums={on: grade for on, grade in asked.items() if on != PRIOR_GPA},
        prior_gpa=asked.get(PRIOR_GPA),
        open=tuple(on for on in asked if on not in earned and on not in position.waived),
        blocked=tuple(on for on in asked if on in earned and sign * earned[on] < sign * asked[on].points),
        tally=roadmap.tally(leaf, target, position.prior_gpa),
    )
