from decimal import Decimal
from xml.etree import ElementTree

from core.records.presets import PRESETS
from core.roadmap.picture import picture
from core.roadmap.routes import advise
from core.trees.drawing import draw_svg
from tests.core.roadmap.trained import roadmaps, small_roadmap, student, trained

SVG = "{http://www.w3.org/2000/svg}"


def test_the_drawn_path_is_the_students_path():
    ledger, _ = trained()
    for roadmap in roadmaps("4.0"):
        for index in (0, 450, 500, 599):
            advice = advise(roadmap, ledger.student(index), Decimal(3))
            drawn = picture(advice, ledger.records.program)
            svg = ElementTree.fromstring(draw_svg(drawn.nodes, drawn.path, drawn.route, drawn.closed))
            lit = [g for g in svg.iter(f"{SVG}g") if {"node", "path"} <= set(g.get("class").split())]
            assert tuple(int(g.get("data-id")) for g in lit) == advice.path
            assert ("leaf" in lit[-1].get("class")) == (advice.leaf is not None)


def test_on_the_german_scale_the_lowest_gpa_has_the_best_shade():
    roadmap = small_roadmap(("A1", "2.3", "2.3"), ("B1", "1.7", "1.7"), scale="german")
    program = student(("A1", "2.0"), policy=PRESETS["german"]).records.program
    shades = {node.title: node.shade for node in picture(advise(roadmap, None, None), program).nodes}
    assert (shades["2.50"], shades["1.40"]) == (0, 1)
