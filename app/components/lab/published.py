"""Class trees in the clickable viewer: any in the lab, and the published one with a student's path."""

import streamlit as st

from app.components.roadmap.viewer import tree_viewer
from app.components.text import literal
from app.services import lab
from app.services.access import STAFF, Caller
from core.lab.drawing import class_picture, history
from core.lab.results import ClassTree
from core.records.ledger import StudentLedger
from core.records.timeline import as_of


def show_tree(tree: ClassTree, key: str, reached: int | None = None) -> None:
    path = () if reached is None else tree.paths[reached]
    clicked = tree_viewer(class_picture(tree), key, path=path, title="Class tree")
    if clicked is not None:
        st.info(literal(history(tree, clicked)))


def class_tree_panel(caller: Caller, program: str, ledger: StudentLedger) -> None:
    """For staff only, and folded away, since the page may be turned toward the student."""
    published = lab.adopted(caller, program).tree if caller.user.role in STAFF else None
    if published is None:
        return
    panel = st.expander("Class tree (for advisors)", key="class-tree-panel", on_change="rerun")
    if not panel.open:
        return
    tree = published.tree
    reached = tree.stop_of(as_of(ledger, published.year))
    with panel:
        st.markdown(literal(history(tree, reached)))
        if split := tree.nodes[reached].split:
            predictor = tree.predictors.columns[split.on]
            when = f" by the end of year {published.year}" if predictor.year else ""
            st.markdown(literal(f"The path stops at {predictor.label}, with no result{when}."))
        show_tree(tree, "class-tree", reached)
        st.caption(published.evidence)
