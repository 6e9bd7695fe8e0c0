"""`gradepath forecast`."""

import math
from decimal import Decimal

import click
import numpy as np

from app.cli.common import admin, json_option, print_json, print_progress, program_option
from app.services.forecasts import ProgramForecast, forecast_students
from app.services.programs import get_program
from app.services.training import train_if_stale
from core.arrays import Floats
from core.records.targets import read_target
from core.words import chance, gpa_text


@click.command("forecast")
@program_option
@click.option(
    "--student", "student_id", metavar="ID", help="One student. The default is all who are enrolled."
)
@click.option("--target", "target_text", metavar="GPA", help="The GPA to graduate with, or a degree class.")
@json_option
def forecast_command(program: str, student_id: str | None, target_text: str | None, as_json: bool) -> None:
    """Forecast the final GPA, with its 80% range and the chance of a target."""
    caller = admin()
    target = None
    if target_text is not None:
        target = read_target(get_program(caller, program).program.policy, target_text)
    train_if_stale(caller, program, print_progress)
    result = forecast_students(caller, program, student_id, target)
    if as_json:
        print_json(_rows(result, target))
    elif result.outlook:
        click.echo("\n".join(result.outlook.sentences))
    elif len(result.ids):
        click.echo("\n".join(_table(result, target)))
    else:
        click.echo(f"Nobody is enrolled in {program}.")


def _rows(result: ProgramForecast, target: Decimal | None) -> list[dict[str, object]]:
    """An unknown number is NaN here and null in the JSON."""
    forecasts = result.forecasts
    classes = forecasts.class_chances()
    columns = {
        "student": result.ids.tolist(),
        "gpa": _rounded(forecasts.gpa),
        "low": _rounded(forecasts.low),
        "high": _rounded(forecasts.high),
        "chance": [None] * len(result.ids) if target is None else _rounded(forecasts.chance(float(target))),
        "comparable": forecasts.comparable.tolist(),
        "completion": _rounded(forecasts.completion),
        "classes": [
            dict(zip(classes, row, strict=True)) for row in zip(*map(_rounded, classes.values()), strict=True)
        ],
    }
    source = {
        "past_students": forecasts.source.students,
        "borrowed": forecasts.source.borrowed,
        "outcome": forecasts.source.outcome.name,
    }
    return [dict(zip(columns, row, strict=True)) | source for row in zip(*columns.values(), strict=True)]


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = np.round(values, 4).tolist()
    return rounded


def _table(result: ProgramForecast, target: Decimal | None) -> list[str]:
    forecasts = result.forecasts
    ranges = zip(forecasts.gpa.tolist(), forecasts.low.tolist(), forecasts.high.tolist(), strict=True)
    columns = {
        "Student": result.ids.tolist(),
        "Forecast (80% range)": [
            "no comparable history" if math.isnan(gpa) else f"{gpa:.2f} ({low:.2f} to {high:.2f})"
            for gpa, low, high in ranges
        ],
    }
    if target is not None:
        shares = forecasts.chance(float(target)).tolist()
        exact = {0.0: "none", 1.0: "certain"}
        columns[f"{gpa_text(target)} or better"] = [
            "" if math.isnan(p) else exact.get(p) or chance(p) for p in shares
        ]
    if not np.isnan(forecasts.completion).all():
        columns["Completing"] = [chance(share) for share in forecasts.completion.tolist()]
    cells = [[name, *values] for name, values in columns.items()]
    widths = [max(map(len, column)) for column in cells]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*cells, strict=True)]
    source = forecasts.source
    return [*lines, f"\nIf each student graduates. Based on {source.who}.", *source.caveats]
