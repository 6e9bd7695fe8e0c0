"""A clickable tree, for any tree. Hovering, zooming, folding and saving never leave the browser."""

from collections.abc import Collection, Sequence
from pathlib import Path

import streamlit as st

from core.trees.drawing import draw_svg
from core.trees.picture import DrawnNode

_FILES = {part: Path(__file__).with_suffix(f".{part}").read_text("utf-8") for part in ("html", "css", "js")}


def clicked_node(key: str, tree: str) -> int | None:
    """The node chosen in the viewer with this key, unless it has since been given another tree."""
    chosen = (st.session_state.get(_state_key(key)) or {}).get("chosen")
    return chosen["node"] if chosen and chosen["tree"] == tree else None


def forget_click(key: str) -> None:
    if state := st.session_state.get(_state_key(key)):
        state["chosen"] = None


def _state_key(key: str) -> str:
    """Keys hold students' IDs and programs' names, and Streamlit refuses a component's key with "__" in it."""
    return key.replace("_", "%5F")


def tree_name(nodes: Sequence[DrawnNode]) -> str:
    """Tells trees apart by their forks, so that a choice outlives a change in the leaves' numbers."""
    forks = {node.parent for node in nodes}
    return str(hash(tuple((node.id, node.parent or 0, node.id in forks and node.label) for node in nodes)))


def tree_viewer(
    nodes: Sequence[DrawnNode],
    key: str,
    *,
    path: Sequence[int] = (),
    route: Sequence[int] = (),
    closed: Collection[int] = (),
    title: str = "Tree",
) -> int | None:
    """Draws the tree as `draw_svg` does, and gives the id of the node last clicked."""
    tree = tree_name(nodes)
    chosen = clicked_node(key, tree)
    # Registering again is cheap, and each Streamlit runtime has a registry of its own.
    viewer = st.components.v2.component(
        "tree_viewer", html=_FILES["html"], css=_FILES["css"], js=_FILES["js"]
    )
    data = {
        "svg": draw_svg(nodes, path, route, closed, title),
        "tree": tree,
        "chosen": chosen,
        "title": title,
    }
    viewer(key=_state_key(key), data=data, on_chosen_change=lambda: None)
    return chosen if chosen in {node.id for node in nodes} else None
