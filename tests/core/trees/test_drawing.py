from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import pytest

from core.trees.drawing import SHADES, draw_dot, draw_svg, leaf_colours
from core.trees.layout import lay_out, run_graphviz, title_lines
from core.trees.picture import DrawnNode
from tests.hostile import HOSTILE

SVG = "{http://www.w3.org/2000/svg}"


def full_tree(size, title="MAT335\nPartial Differential Equations and Their Many Applications"):
    return tuple(
        DrawnNode(
            i,
            (i - 1) // 2 if i else None,
            title if i < size // 2 else "3.25",
            "B+ or better",
            "yes",
            None,
            10,
        )
        for i in range(size)
    )


@pytest.mark.parametrize("size", [1, 3, 15, 31])
def test_boxes_never_overlap_and_siblings_keep_their_order(size):
    layout = lay_out(full_tree(size))
    for a, b in combinations(layout.boxes.values(), 2):
        assert abs(a.x - b.x) >= (a.width + b.width) / 2 or abs(a.y - b.y) >= (a.height + b.height) / 2
    for first in range(1, size, 2):
        a, b = layout.boxes[first], layout.boxes[first + 1]
        assert a.y < b.y if layout.sideways else a.x < b.x


def test_sixteen_leaves_with_long_titles_fit_a_page_in_under_50_kb():
    assert lay_out(full_tree(31)).width < 1150
    assert len(draw_svg(full_tree(31)).encode()) < 50_000


def test_many_visitors_can_draw_at_once():
    trees = [full_tree(15, "x" * length) for length in range(1, 40)]
    with ThreadPoolExecutor(8) as pool:
        assert all(len(layout.boxes) == 15 for layout in pool.map(lay_out, trees))


@pytest.mark.parametrize("text", [*HOSTILE, "Λογική 数学 & Co"])
def test_a_title_stays_text_in_svg_and_dot(text):
    nodes = [DrawnNode(0, None, text), DrawnNode(1, 0, "3.00", edge=text)]
    svg = ElementTree.fromstring(draw_svg(nodes, title=text + "\x00"))
    assert {element.tag.removeprefix(SVG) for element in svg.iter()} == {
        "svg",
        "g",
        "rect",
        "path",
        "text",
        "title",
    }
    assert next(svg.iter(f"{SVG}title")).text == text
    by_graphviz = ElementTree.fromstring(run_graphviz(draw_dot(nodes), "svg"))
    assert sorted(" ".join(t.text.split()) for t in by_graphviz.iter(f"{SVG}text")) == sorted(
        ["3.00", *[" ".join(text.split())] * 2]
    )


def test_every_shade_has_aa_contrast_with_its_text_and_is_darker_than_the_last():
    def luminance(colour):
        channels = [int(colour[start : start + 2], 16) / 255 for start in (1, 3, 5)]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    assert sorted(SHADES, key=luminance, reverse=True) == list(SHADES)
    for step in range(len(SHADES)):
        dark, light = sorted(map(luminance, leaf_colours(step / (len(SHADES) - 1))))
        assert (light + 0.05) / (dark + 0.05) >= 4.5


def test_long_titles_that_differ_only_at_the_end_get_different_labels():
    for start in ("Laboratory of Computer Organization and Architecture", "Very long " * 30):
        assert title_lines(f"{start} I") != title_lines(f"{start} II")
