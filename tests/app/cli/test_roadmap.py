import json
from xml.etree import ElementTree

import pytest

from core.records.presets import PRESETS
from core.simulate import simulate
from core.trees.layout import run_graphviz
from tests.build import store


@pytest.fixture
def roadmap(db, gradepath):
    store(db, simulate("EE", 300))
    return lambda *options: gradepath("roadmap", "--program", "EE", *options)


def test_every_format_shows_the_same_tree(roadmap):
    options = ("--year", 1, "--target", "3,0", "--student", "S0290", "--format")
    shown = json.loads(roadmap(*options, "json").stdout)
    nodes, root = shown["nodes"], shown["nodes"][0]
    assert root["students"] == sum(nodes[root["split"][side]]["students"] for side in ("below", "meets"))
    assert shown["path"][0] == root["id"]
    route, text = shown["routes"][0], roadmap(*options, "text").stdout
    assert f"{route['landed_reached']}" in text
    assert all(code in text for code in route["minimums"])
    assert text.count("final GPA ") - 1 == sum(node["split"] is None for node in nodes)
    assert run_graphviz(roadmap(*options, "dot").stdout, "plain").count("\nnode ") == len(nodes)
    assert len(ElementTree.fromstring(roadmap(*options, "svg").stdout).findall(".//{*}title")) == len(nodes)


def test_year_two_is_personal_by_default_and_a_graduate_can_be_taken_back_in_time(roadmap):
    assert json.loads(roadmap("--year", 2, "--format", "json").stdout)["kind"] == "personal"
    options = ("--year", 2, "--kind", "prior-gpa", "--format", "json")
    routes = json.loads(roadmap(*options, "--target", 3.5).stdout)["routes"]
    assert all(float(route["minimums"]["prior_gpa"]) > 2 for route in routes)
    assert json.loads(roadmap(*options, "--student", "S0002", "--as-of", 0).stdout)["path"] == [0]
    assert json.loads(roadmap(*options, "--student", "S0002").stdout)["leaf"] is not None


def test_a_degree_class_is_a_target_like_its_gpa(roadmap):
    gpa = PRESETS["4.0"].degree_classes["B"]
    by_class = roadmap("--year", 1, "--target", "B")
    assert by_class.exit_code == 0
    assert f"graduated with {gpa:.2f} or better" in by_class.stdout
    assert by_class.stdout == roadmap("--year", 1, "--target", gpa).stdout


def test_a_request_that_cannot_be_answered_says_why(roadmap):
    for options, message in {
        ("--year", 4): "roadmaps for years 1 to 3",
        ("--year", 1, "--kind", "personal"): "no prior GPA in year 1",
        ("--year", 1, "--target", 33): "off the scale",
        ("--year", 1, "--target", "nan"): "off the scale",
        ("--year", 1, "--target", "Z"): "nor one of A, B",
        ("--year", 1, "--student", "nobody"): "no student",
    }.items():
        result = roadmap(*options)
        assert (result.exit_code, result.stdout) == (1, "")
        assert message in result.stderr


def test_with_a_target_the_years_line_leads_and_every_count_goes_both_ways(roadmap):
    options = ("--year", 1, "--target", "3.0")
    shown = json.loads(roadmap(*options, "--format", "json").stdout)
    line = shown["average"]
    assert shown["outcome"] == "final"
    assert line["reached"] >= 0.8 * line["met"]
    everyone_who_reached = {
        advice["reached"] + advice["reached_without"] for advice in (line, *shown["routes"])
    }
    assert len(everyone_who_reached) == 1
    assert (
        roadmap(*options)
        .stdout.splitlines()[1]
        .startswith(f"Average {line['at_least']:.2f} this year: 8 in 10")
    )
