"""Any tree as SVG or DOT. Colours are plain attributes, so a saved picture looks right in any program."""

import re
from collections.abc import Collection, Sequence
from html import escape

import graphviz

from core.trees.layout import LINE, Box, lay_out, text_width, title_lines
from core.trees.picture import DrawnNode

INK = "#1b2628"
SOFT_INK = "#4d5d5f"
PAPER = "#ffffff"
BORDER = "#7d8c8e"
BRANCH = "#b9c6c4"
TEAL = "#0b6b6f"
AMBER = "#b8621b"
DARK_AMBER = "#9c4f10"  # Dark enough to carry white text.
_HIGHLIGHTS = {"path": TEAL, "route": AMBER}
# From worst to best, ever darker, so that the order survives without colour. Each has AA contrast with its text.
SHADES = ("#f8ecd4", "#e9e8cb", "#cfe3cb", "#a9d6c8", "#7cc2ba", "#2a7f83", "#0b5a61")
_FIRST_DARK = 5
_MARGIN = 18
# A line grows from the thinnest by its share of the students.
_THINNEST_EDGE = 2
_EDGE_GROWTH = 7
_THINNEST_HIGHLIGHT = 4
# An edge's label sits on its curve at 0.6, past the middle, where those of two siblings have drawn apart.
_LABEL_ALONG = 0.576
_LABEL_ACROSS = 0.648
_LONGEST_LARGE_TITLE = 5  # Letters. A GPA or a short class name is set large.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def leaf_colours(shade: float) -> tuple[str, str]:
    """The fill, and the text on it."""
    index = round(min(max(shade, 0), 1) * (len(SHADES) - 1))
    return SHADES[index], PAPER if index >= _FIRST_DARK else INK


def draw_svg(
    nodes: Sequence[DrawnNode],
    path: Sequence[int] = (),
    route: Sequence[int] = (),
    closed: Collection[int] = (),
    title: str = "Tree",
) -> str:
    """`path` is where a student has come, `route` the way to a target, and `closed` what is ruled out."""
    layout = lay_out(tuple(nodes))
    forks = {node.parent for node in nodes}
    most_students = max(1, *(node.students for node in nodes))
    edges = []
    boxes = []
    for node in nodes:
        states = {"path": node.id in path, "route": node.id in route, "closed": node.id in closed}
        state = next((name for name, holds in states.items() if holds), "plain")
        box = layout.boxes[node.id]
        if node.parent is not None:
            thickness = _THINNEST_EDGE + _EDGE_GROWTH * node.students / most_students
            start = layout.boxes[node.parent]
            edges.append(_edge(node, start, box, sideways=layout.sideways, width=thickness, state=state))
        tag = ""
        if node.id in path[-1:]:
            tag = "Next" if node.id in forks else "Here"
        elif node.id in route[-1:]:
            tag = "Aim"
        boxes.append(
            _node(node, box, is_fork=node.id in forks, state=state, tag=tag, sideways=layout.sideways)
        )
    width = layout.width + 2 * _MARGIN
    height = layout.height + 2 * _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-{_MARGIN} -{_MARGIN} {width} {height}" '
        f'width="{width}" height="{height}" font-family="Source Sans, Helvetica, Arial, sans-serif" '
        f'font-size="13" text-anchor="middle" aria-label="{_text(title)}" data-sideways="{layout.sideways:d}">'
        f'<rect class="paper" x="-{_MARGIN}" y="-{_MARGIN}" width="{width}" height="{height}" fill="{PAPER}"/>'
        f'<g class="edges">{"".join(edges)}</g><g class="nodes">{"".join(boxes)}</g></svg>'
    )


def draw_dot(nodes: Sequence[DrawnNode], path: Sequence[int] = (), route: Sequence[int] = ()) -> str:
    graph = graphviz.Digraph(
        graph_attr={"ordering": "out"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica", "color": BORDER},
        edge_attr={"fontname": "Helvetica", "color": BORDER, "arrowhead": "none"},
    )
    for node in nodes:
        fill, ink = _colours(node)
        line: dict[str, str] = {}
        if node.id in path or node.id in route:
            line = {"color": TEAL if node.id in path else AMBER, "penwidth": "3"}
        graph.node(str(node.id), _dot_text(node.label), fillcolor=fill, fontcolor=ink, **line)
        if node.parent is not None:
            dashes = {"style": "dashed"} if node.id in route and node.id not in path else {}
            graph.edge(str(node.parent), str(node.id), _dot_text(node.edge), **line, **dashes)
    return str(graph.source)


def _colours(node: DrawnNode) -> tuple[str, str]:
    return (PAPER, INK) if node.shade is None else leaf_colours(node.shade)


def _dot_text(text: str) -> str:
    return graphviz.escape(_NOT_XML.sub(" ", text).replace("&", "&amp;"))  # type: ignore[no-any-return]


def _text(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text))


def _edge(node: DrawnNode, start: Box, end: Box, *, sideways: bool, width: float, state: str) -> str:
    if sideways:
        x0, y0 = start.x + start.width / 2, start.y
        x1, y1 = end.x - end.width / 2, end.y
        curve = f"{(x0 + x1) / 2:g},{y0:g} {(x0 + x1) / 2:g},{y1:g}"
    else:
        x0, y0 = start.x, start.y + start.height / 2
        x1, y1 = end.x, end.y - end.height / 2
        curve = f"{x0:g},{(y0 + y1) / 2:g} {x1:g},{(y0 + y1) / 2:g}"
    colour = _HIGHLIGHTS.get(state, BRANCH)
    dashes = ' stroke-dasharray="9 4"' if state == "route" else ""
    if state in _HIGHLIGHTS:
        width = max(width, _THINNEST_HIGHLIGHT)
    stroke = f'stroke="{colour}" stroke-width="{width:.1f}"{dashes}'
    drawn = f'<path d="M{x0:g},{y0:g} C{curve} {x1:g},{y1:g}" fill="none" {stroke}/>'
    if node.edge:
        x = x0 + (x1 - x0) * (_LABEL_ALONG if sideways else _LABEL_ACROSS)
        y = y0 + (y1 - y0) * (_LABEL_ACROSS if sideways else _LABEL_ALONG)
        wide = 0.85 * text_width(node.edge) + 8
        drawn += (
            f'<rect x="{x - wide / 2:.0f}" y="{y - 8:.0f}" width="{wide:.0f}" height="16" rx="8" fill="{PAPER}"/>'
            f'<text x="{x:.0f}" y="{y + 4:.0f}" font-size="12" fill="{SOFT_INK}">{_text(node.edge)}</text>'
        )
    return f'<g class="edge {state}" data-id="{node.id}">{drawn}</g>'


def _node(node: DrawnNode, box: Box, *, is_fork: bool, state: str, tag: str, sideways: bool) -> str:
    fill, ink = _colours(node)
    soft = TEAL if node.shade is None else ink
    left = -box.width / 2
    top = -box.height / 2
    border = _HIGHLIGHTS.get(state)
    drawn = (
        f'<rect class="box" x="{left:g}" y="{top:g}" width="{box.width:g}" height="{box.height:g}" '
        f'rx="{8 if is_fork else 16}" fill="{fill}" stroke="{border or BORDER}" stroke-width="{2.5 if border else 1}"/>'
    )
    size = ' font-size="18"' if not is_fork and len(node.title) <= _LONGEST_LARGE_TITLE else ""
    y = top + 22.5
    for line in title_lines(node.title):
        drawn += f'<text class="title" y="{y:g}" font-weight="600" fill="{ink}"{size}>{_text(line)}</text>'
        y += LINE
    if node.detail:
        weight = 'font-weight="600"' if is_fork else 'font-size="12"'
        drawn += f'<text class="detail" y="{y + 1:g}" {weight} fill="{soft}">{_text(node.detail)}</text>'
    if tag:
        # Clear of the lines and of the neighbours.
        if is_fork:
            at = f"{left + 13:g},{top - 2:g}"
        elif sideways:
            at = f"{-left - 4:g},{top + 4:g}"
        else:
            at = f"0,{6 - top:g}"
        drawn += (
            f'<g class="tag" transform="translate({at})"><rect x="-20" y="-9" width="40" '
            f'height="17" rx="8.5" fill="{TEAL if state == "path" else DARK_AMBER}"/>'
            f'<text y="3.5" font-size="11" font-weight="700" fill="{PAPER}">{tag}</text></g>'
        )
    kind = "fork" if is_fork else "leaf"
    parent = "" if node.parent is None else f' data-parent="{node.parent}"'
    return (
        f'<g class="node {kind} {state}{"" if node.shade is None else " shaded"}" data-id="{node.id}"{parent} '
        f'data-edge="{_text(node.edge)}" transform="translate({box.x:g},{box.y:g})">'
        f"<title>{_text(node.label)}</title>{drawn}</g>"
    )
