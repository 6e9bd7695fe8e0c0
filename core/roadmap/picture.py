"""A roadmap, with a student's path and a route on it, as nodes to draw."""

from dataclasses import dataclass

from core.records.program import Program
from core.roadmap.layout import DrawnNode
from core.roadmap.routes import Advice
from core.roadmap.wording import name_of, or_better
from core.words import count


@dataclass(frozen=True)
class Picture:
    nodes: tuple[DrawnNode, ...]
    path: tuple[int, ...]
    route: tuple[int, ...]
    closed: frozenset[int]


def picture(advice: Advice, program: Program) -> Picture:
    """The route shown is the easiest one, with retakes only where they would reach the target."""
    roadmap, gpas = advice.roadmap, advice.gpas
    worst, best = gpas[roadmap.leaves[0]], gpas[roadmap.leaves[-1]]
    above: dict[int, tuple[int | None, str]] = {0: (None, "")}
    nodes = []
    for node in roadmap.nodes:
        parent, edge = above[node.id]
        if split := node.split:
            above |= {split.below: (node.id, "no"), split.meets: (node.id, "yes")}
            title = name_of(split.on, program).replace(f"{split.on} ", f"{split.on}\n", 1)
            detail, shade = or_better(split.at_least, program), None
        else:
            title, detail = f"{gpas[node.id]:.2f}", count(node.students, "student")
            shade = (gpas[node.id] - worst) / (best - worst) if best != worst else 0.5
        nodes.append(DrawnNode(node.id, parent, title, detail, edge, shade, node.students))
    routes = [*(route for route in advice.retake_routes if route.meets_target), *advice.routes]
    reachable = {node for leaf in advice.possible for node in roadmap.paths[leaf]}
    return Picture(
        tuple(nodes),
        advice.path if advice.position.of_student else (),
        roadmap.paths[routes[0].leaf] if routes else (),
        frozenset(roadmap.paths) - reachable,
    )
