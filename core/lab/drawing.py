"""A class tree's captions, for the same viewer and the same SVG as a roadmap."""

from functools import partial

from core.lab.predictors import Condition
from core.lab.results import ClassNode, ClassTree, commonest
from core.records.graduates import SMALLEST_GROUP
from core.trees.picture import Caption, DrawnNode, drawn_nodes
from core.trees.tree import ROOT
from core.words import listed


def class_picture(tree: ClassTree) -> tuple[DrawnNode, ...]:
    return drawn_nodes(tree, partial(_caption, tree))


def _caption(tree: ClassTree, node: ClassNode) -> Caption:
    if split := node.split:
        return Caption(tree.predictors.labels[split.on], tree.predictors.bound(Condition.of(split)))
    if node.students < SMALLEST_GROUP:
        detail = f"under {SMALLEST_GROUP} students"
    else:
        detail = f"{max(node.outcome):,} of {node.students:,}"
    predicted = commonest(node)
    worst_class = len(tree.classes) - 1
    return Caption(tree.classes[predicted], detail, shade=1 - predicted / worst_class)


def history(tree: ClassTree, node_id: int) -> str:
    """How the past students who reached a node ended."""
    node = tree.nodes[node_id]
    who = "" if node_id == ROOT else f" for whom {tree.predictors.words(tree.conditions(node_id))}"
    if node.students < SMALLEST_GROUP:
        return f"There are under {SMALLEST_GROUP} past students{who}."
    counts = zip(tree.classes, node.outcome, strict=True)
    ends = [f"{number:,} as {name}" for name, number in counts if number]
    return f"Of the {node.students:,} past students{who}, {listed(ends).replace(' as ', ' ended as ', 1)}."
