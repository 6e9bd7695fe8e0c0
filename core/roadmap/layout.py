"""Where the nodes of any tree go. Graphviz decides; no system Graphviz is needed."""

import textwrap
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Lock

import graphviz
import pygraphviz

WIDEST = 1150  # Points. A tree wider than this is turned on its side, if that makes it narrower.
LINE = 16
_LETTER, _PADDING, _LETTERS_PER_LINE, _MOST_LINES = 7.4, 10, 17, 3
_INCH = 72

# Graphviz keeps its state in globals.
_lock = Lock()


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

    @property
    def lines(self) -> tuple[str, ...]:
        return _wrapped(self.title)


@dataclass(frozen=True)
class Box:
    """In points, from the top left of the drawing to the middle of the node."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class TreeLayout:
    width: float
    height: float
    sideways: bool
    boxes: dict[int, Box]


# Each node's id, parent, width and height. Trees that differ only in their words share a layout.
_Shape = tuple[tuple[int, int | None, int, int], ...]


def text_width(text: str) -> float:
    """An estimate, since the font is the browser's. Capitals and East Asian letters are wide."""
    return _LETTER * sum(
        1.9 if c >= "\u2e80" else 1.2 if c.isupper() else 0.6 if c in " .,-il" else 1 for c in text
    )


def lay_out(nodes: tuple[DrawnNode, ...]) -> TreeLayout:
    shape = []
    for node in nodes:
        width = max(48, *map(text_width, node.lines), 0.88 * text_width(node.detail)) + 2 * _PADDING
        height = LINE * (len(node.lines) + bool(node.detail)) + 2 * _PADDING
        shape.append((node.id, node.parent, round(width), height))
    return _best(tuple(shape), round(max(text_width(node.edge) for node in nodes)))


@lru_cache(4096)
def _wrapped(text: str) -> tuple[str, ...]:
    """A line break after the first words, such as a course's code, is kept."""
    first, _, rest = text.partition("\n")
    wrap = partial(textwrap.wrap, width=_LETTERS_PER_LINE, placeholder="…", break_on_hyphens=False)
    lines = wrap(first, max_lines=_MOST_LINES)
    return (*lines, *wrap(rest, max_lines=max(1, _MOST_LINES - len(lines)))) or ("",)


@lru_cache(256)
def _best(shape: _Shape, edge_width: int) -> TreeLayout:
    upright = _run(shape, False, apart=max(14, edge_width - 50), between=42)
    if upright.width <= WIDEST:
        return upright
    return min(upright, _run(shape, True, apart=10, between=edge_width + 34), key=lambda layout: layout.width)


def _run(shape: _Shape, sideways: bool, apart: int, between: int) -> TreeLayout:
    gaps = {"nodesep": f"{apart / _INCH:.3f}", "ranksep": f"{between / _INCH:.3f}"}
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "LR" if sideways else "TB", "ordering": "out", "splines": "none", **gaps},
        node_attr={"shape": "box", "fixedsize": "true", "label": ""},
    )
    for node, parent, width, height in shape:
        graph.node(str(node), width=f"{width / _INCH:.3f}", height=f"{height / _INCH:.3f}")
        if parent is not None:
            graph.edge(str(parent), str(node))
    with _lock:
        placed = pygraphviz.AGraph(string=graph.source)
        rows = [line.split() for line in placed.draw(format="plain", prog="dot").decode().splitlines()]
        placed.close()
    total_width, total_height = (float(inches) * _INCH for inches in rows[0][2:4])
    boxes = {}
    for row in rows:
        if row[0] == "node":
            x, y, wide, high = (round(float(inches) * _INCH) for inches in row[2:6])
            boxes[int(row[1])] = Box(x, round(total_height - y), wide, high)
    return TreeLayout(round(total_width), round(total_height), sideways, boxes)
