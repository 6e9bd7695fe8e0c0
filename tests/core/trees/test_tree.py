from math import nan

import pytest

from core.trees.picture import Caption, drawn_nodes
from core.trees.tree import Node, Split, Tree

TREE = Tree(
    (
        Node(0, 30, "all", Split("first", merit=2.0, below=1, meets=2)),
        Node(1, 10, "low"),
        Node(2, 20, "some", Split("second", merit=-1.7, below=3, meets=4)),
        Node(3, 10, "middle"),
        Node(4, 10, "high"),
    )
)


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [
        (1.9, nan, (0, 1)),
        (2.0, -2.0, (0, 2, 3)),
        (2.0, -1.7, (0, 2, 4)),
        (4.0, nan, (0, 2)),
        (nan, -1.0, (0,)),
    ],
)
def test_a_walk_passes_on_the_threshold_and_stops_at_a_gap(first, second, path):
    assert TREE.paths[TREE.walk({"first": first, "second": second}.get)] == path


def test_each_drawn_node_hangs_from_its_fork_by_its_answer():
    drawn = drawn_nodes(TREE, lambda node: Caption(node.outcome, ""))
    assert [(node.title, node.parent, node.edge) for node in drawn] == [
        ("all", None, ""),
        ("low", 0, "no"),
        ("some", 0, "yes"),
        ("middle", 2, "no"),
        ("high", 2, "yes"),
    ]
