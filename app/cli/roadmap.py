"""`gradepath roadmap`."""

from dataclasses import asdict
from typing import Any

import click

from app.cli.common import admin, print_json, print_progress, program_option
from app.services.roadmaps import get_roadmap
from app.services.students import student_record
from app.services.training import train_if_stale
from core.records.ledger import StudentLedger
from core.records.program import MOST_YEARS, Program
from core.records.targets import read_target
from core.roadmap import wording
from core.roadmap.line_wording import line_sentences
from core.roadmap.model import KINDS, GradeSplit, RoadmapKind
from core.roadmap.routes import Advice, Route, advise


@click.command("roadmap")
@program_option
@click.option("--year", type=int, required=True, metavar="N", help="The year of study, from 1.")
@click.option("--kind", type=click.Choice(KINDS), help="The default is personal, or courses in year 1.")
@click.option("--student", "student_id", metavar="ID", help="Show this student's path.")
@click.option(
    "--as-of",
    type=click.IntRange(0, MOST_YEARS),
    metavar="N",
    help="Take the student as of the end of year N.",
)
@click.option("--target", "target_text", metavar="GPA", help="The GPA or degree class to graduate with.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "svg", "dot"]), default="text", show_default=True
)
def roadmap_command(
    program: str,
    year: int,
    kind: RoadmapKind | None,
    student_id: str | None,
    as_of: int | None,
    target_text: str | None,
    form: str,
) -> None:
    """Show a year's roadmap, a student's path on it, and the minimum grades for a target."""
    if as_of is not None and student_id is None:
        raise click.UsageError("--as-of needs --student.")
    caller = admin()
    train_if_stale(caller, program, print_progress)
    current, roadmap = get_roadmap(caller, program, year, kind)
    target = None if target_text is None else read_target(current.policy, target_text)
    ledger = None if student_id is None else student_record(caller, student_id, program, as_of).ledger
    advice = advise(roadmap, ledger, target)
    if form == "json":
        print_json(_json(advice, current, ledger))
    elif form == "text":
        click.echo("\n\n".join("\n".join(lines) for lines in _text(advice, current, ledger)))
    else:
        click.echo(_drawing(advice, current, form).encode())


def _text(advice: Advice, program: Program, ledger: StudentLedger | None) -> list[list[str]]:
    routes = []
    for route in (*advice.routes, *advice.retake_routes):
        headline, *rest = wording.route_text(route, advice, program, ledger).sentences
        routes.append([headline, *(f"  {line}" for line in rest)])
    if ledger is None:
        lead = line_sentences(advice) or [wording.overview(advice, program)]
    else:
        lead = wording.path_sentences(advice, program)
    return [
        [wording.title(advice, program), *lead],
        *routes,
        wording.outline(advice, program),
        [wording.about(advice)],
    ]


def _drawing(advice: Advice, program: Program, form: str) -> str:
    # Imported here, so that the other formats do not wait for Graphviz.
    from core.roadmap.picture import picture
    from core.trees.drawing import draw_dot, draw_svg

    drawn = picture(advice, program)
    if form == "dot":
        return draw_dot(drawn.nodes, drawn.path, drawn.route)
    return draw_svg(
        drawn.nodes,
        path=drawn.path,
        route=drawn.route,
        closed=drawn.closed,
        title=wording.title(advice, program),
    )


def _split_json(split: GradeSplit) -> dict[str, Any]:
    return {"on": split.on, "at_least": split.at_least.text, "below": split.below, "meets": split.meets}


def _json(advice: Advice, program: Program, ledger: StudentLedger | None) -> dict[str, Any]:
    roadmap = advice.roadmap
    prior = advice.position.prior_merit

    def route_json(route: Route) -> dict[str, Any]:
        reached, reached_without = roadmap.really_reached(route.leaf, route.target)
        return {
            "leaf": route.leaf,
            "gpa": route.gpa,
            "meets_target": route.meets_target,
            "minimums": {on: grade.text for on, grade in roadmap.minimums[route.leaf].items()},
            "met": route.met,
            "reached": reached,
            "reached_without": reached_without,
            "reached_adjusted": route.reached,
            "reached_without_adjusted": route.reached_without,
            "landed": route.tally.landed,
            "landed_reached": route.tally.landed_reached,
            "open": route.open,
            "blocked": route.blocked,
            "retakes": wording.route_text(route, advice, program, ledger).retakes,
        }

    nodes = [
        {
            "id": node.id,
            "students": node.students,
            "gpa": advice.gpas[node.id],
            "split": None if node.split is None else _split_json(node.split),
        }
        for node in roadmap.nodes
    ]
    return {
        "program": program.name,
        "year": roadmap.year,
        "kind": roadmap.kind,
        "outcome": roadmap.outcome.name,
        "forks_on": "terms" if roadmap.by_terms else "courses",
        "tracks": None if roadmap.tracks is None else sorted(roadmap.tracks),
        "prior_gpa": None if prior is None else roadmap.gpa_of(prior),
        "average": None if advice.line is None else asdict(advice.line),
        "splitting": roadmap.splitting,
        "slope": roadmap.slope,
        "nodes": nodes,
        "stability": roadmap.stability,
        "path": None if ledger is None else advice.path,
        "leaf": advice.leaf,
        "routes": [route_json(route) for route in advice.routes],
        "retake_routes": [route_json(route) for route in advice.retake_routes],
    }
