"""A roadmap's captions, with a student's path and a route to mark on it."""

from dataclasses import dataclass
from functools import partial

from core.records.program import Program
from core.roadmap.model import GradeSplit
from core.roadmap.routes import Advice
from core.roadmap.wording import name_of, or_better
from core.trees.picture import Caption, DrawnNode, drawn_nodes
from core.trees.tree import Node
from core.words import count

MIDDLE_SHADE = 0.5  # For leaves that all show the same GPA.


@dataclass(frozen=True)
class Picture:
    nodes: tuple[DrawnNode, ...]
    path: tuple[int, ...]
    route: tuple[int, ...]
    closed: frozenset[int]


def picture(advice: Advice, program: Program) -> Picture:
    """The route shown is the easiest one, with retakes only where they would reach the target."""
    roadmap = advice.roadmap
    routes = [route for route in advice.retake_routes if route.meets_target]
    routes += advice.routes
    reachable = {node for leaf in advice.possible for node in roadmap.paths[leaf]}
    return Picture(
        nodes=drawn_nodes(roadmap, partial(_caption, advice, program)),
        path=advice.path if advice.on_the_tree else (),
        route=roadmap.paths[routes[0].leaf] if routes else (),
        closed=frozenset(roadmap.paths) - reachable,
    )


def _caption(advice: Advice, program: Program, node: Node[GradeSplit, float]) -> Caption:
    if split := node.split:
        code_above_title = name_of(split.on, program).replace(f"{split.on} ", f"{split.on}\n", 1)
        return Caption(code_above_title, or_better(split.at_least, program))
    worst = min(advice.merits[leaf] for leaf in advice.roadmap.leaves)
    best = max(advice.merits[leaf] for leaf in advice.roadmap.leaves)
    shade = MIDDLE_SHADE if best == worst else (advice.merits[node.id] - worst) / (best - worst)
    outcome = advice.roadmap.outcome
    stage = "" if outcome.is_final else f"\nafter {outcome.credits} credits"
    return Caption(f"{advice.gpas[node.id]:.2f}{stage}", count(node.students, "student"), shade)
