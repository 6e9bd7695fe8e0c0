"""From a tree to the nodes that are drawn. Each kind of tree supplies only its words."""

from collections.abc import Callable
from dataclasses import dataclass

from core.trees.tree import AnySplit, Node, Outcome, Tree


@dataclass(frozen=True)
class Caption:
    title: str
    detail: str
    shade: float | None = None  # For a leaf.


@dataclass(frozen=True)
class DrawnNode:
    """Give parents before their children, and siblings in the order in which they are to appear."""

    id: int
    parent: int | None
    title: str  # A fork's question, or a leaf's answer.
    detail: str = ""  # One short line beneath it.
    edge: str = ""  # The answer that leads here from the parent.
    shade: float | None = None  # Colours a leaf, from 0 (worst) to 1 (best).
    students: int = 0  # Sets the width of the line that leads here.

    @property
    def label(self) -> str:
        title = self.title.replace("\n", " ")
        return f"{title}: {self.detail}" if self.detail else title


def drawn_nodes(
    tree: Tree[AnySplit, Outcome], caption_of: Callable[[Node[AnySplit, Outcome]], Caption]
) -> tuple[DrawnNode, ...]:
    parents: dict[int, int] = {}
    edges: dict[int, str] = {}
    for fork, split in tree.splits.items():
        for child, answer in ((split.below, "no"), (split.meets, "yes")):
            parents[child] = fork
            edges[child] = answer

    drawn = []
    for node in tree.nodes:
        caption = caption_of(node)
        drawn.append(
            DrawnNode(
                id=node.id,
                parent=parents.get(node.id),
                title=caption.title,
                detail=caption.detail,
                edge=edges.get(node.id, ""),
                shade=caption.shade,
                students=node.students,
            )
        )
    return tuple(drawn)
