"""A class tree for the same viewer and the same SVG as a roadmap."""

from core.lab.results import ClassTree
from core.records.graduates import SMALLEST_GROUP
from core.roadmap.layout import DrawnNode
from core.words import listed


def drawn_nodes(tree: ClassTree) -> list[DrawnNode]:
    drawn, parents = [], dict[int, tuple[int, str]]()
    for index, node in enumerate(tree.nodes):
        parent, edge = parents.get(index, (None, ""))
        if node.fork:
            parents |= {node.below: (index, "no"), node.meets: (index, "yes")}
            title, detail = tree.predictors.labels[node.fork.column], tree.predictors.bound(node.fork)
            shade = None
        else:
            title, shade = tree.classes[node.predicted], 1 - node.predicted / (len(tree.classes) - 1)
            enough = node.students >= SMALLEST_GROUP
            detail = (
                f"{max(node.counts):,} of {node.students:,}" if enough else f"under {SMALLEST_GROUP} students"
            )
        drawn.append(DrawnNode(index, parent, title, detail, edge=edge, shade=shade, students=node.students))
    return drawn


def history(tree: ClassTree, index: int) -> str:
    """How the past students who reached a node ended."""
    node = tree.nodes[index]
    who = f" for whom {tree.predictors.words(tree.conditions(index))}" if index else ""
    if node.students < SMALLEST_GROUP:
        return f"There are under {SMALLEST_GROUP} past students{who}."
    ends = [f"{number:,} as {name}" for name, number in zip(tree.classes, node.counts, strict=True) if number]
    return f"Of the {node.students:,} past students{who}, {listed(ends).replace(' as ', ' ended as ', 1)}."
