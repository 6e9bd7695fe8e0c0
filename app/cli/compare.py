"""`gradepath compare`: a run of the lab from the shell."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from app.cli.common import admin, in_tenths, json_option, print_json, program_option, write_file
from app.services import lab
from core.errors import GradepathError
from core.lab.results import RETAKES_REPLACE, ResultTable
from core.lab.setup import MODELS, OUTCOMES, TREATMENTS, VALIDATIONS, Setup, parse_cuts

_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _number(name: str, text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    default = getattr(Setup, name.replace("-", "_"))
    return click.option(f"--{name}", type=int, default=default, show_default=True, metavar="N", help=text)


@click.command()
@program_option
@click.option(
    "--year", type=int, required=True, metavar="N", help="Use courses up to this year; 0 for scores only."
)
@click.option("--outcome", type=click.Choice(list(OUTCOMES)), default="class", show_default=True)
@click.option(
    "--cuts",
    multiple=True,
    metavar="GPAS",
    help="Such as 2,2.5,3,3.5. Default: the program's classes; for high-low, the median.",
)
@click.option(
    "--predictor", "predictors", multiple=True, metavar="NAME", help="A course or score to use. Default: all."
)
@click.option("--model", "models", multiple=True, type=click.Choice(list(MODELS)), help="Default: all.")
@click.option(
    "--treatment",
    "treatments",
    multiple=True,
    type=click.Choice([*TREATMENTS, "all"]),
    help="Also try oversampling, an elimination or the trees' vote.",
)
@click.option("--validation", type=click.Choice(list(VALIDATIONS)), default="auto", show_default=True)
@_number("folds", "For k-fold.")
@_number("test-percent", "For a random split.")
@_number("min-leaf", "The fewest students in a leaf or a rule. Default: 2%, and at least 10.")
@_number("neighbours", "For nearest-neighbours.")
@click.option("--tune", is_flag=True, help="Choose the leaf size and neighbours inside each training part.")
@_number("trees", "For bagging and the random forest.")
@_number("iterations", "For boosting.")
@_number("keep", "How many predictors an elimination keeps.")
@_number("most-students", "Of more students than this, a seeded sample is studied.")
@click.option(
    "--shuffle", is_flag=True, help="Shuffle the outcomes, to see every model fall to the baseline."
)
@_number("seed", "The same seed and records give the same results.")
@click.option("--csv", type=_FILE, help="Write every table to this CSV file.")
@click.option("--report", type=_FILE, help="Write the report to this HTML file.")
@json_option
def compare_command(
    program: str, csv: Path | None, report: Path | None, as_json: bool, **options: Any
) -> None:
    """Compare classifiers on a program's past students.

    The run is saved, and can be opened on the Lab page. Options that name one thing may be repeated.
    """
    options["cuts"] = tuple(cut for text in options["cuts"] for cut in parse_cuts(text, options["outcome"]))
    options["models"] = options["models"] or tuple(MODELS)
    if "all" in options["treatments"]:
        options["treatments"] = tuple(TREATMENTS)
    setup = Setup(**options)
    caller = admin()
    saved = lab.compare(caller, program, setup, in_tenths())
    run = lab.get_run(caller, program, saved.id)
    for path, export in ((csv, lab.run_csv), (report, lab.run_report)):
        if path:
            try:
                write_file(path, export(caller, program, str(saved.id)).content)
            except GradepathError as error:
                raise GradepathError(f"{error} The run is saved as number {saved.id}.") from None
    if as_json:
        shown = ("headline", "notes", "validation", "students", "tested", "setup", "tables")
        figures = {"run": saved.id, "baseline": run.baseline, "models": run.scores}
        print_json(figures | {name: getattr(run, name) for name in shown})
        return
    click.echo(f"{run.headline}\n")
    for table in run.tables:
        if table.title in ("Accuracy on unseen students", "Accuracy before and after"):
            _print_table(table)
    for rule in run.indicators:
        click.echo(f"{rule.name}. {rule.evidence}")
    if run.indicators:
        click.echo(RETAKES_REPLACE)
    click.echo("\n".join(("", *run.notes)))
    click.echo(f"Saved as run {saved.id}. The Lab page, --csv and --report have every table.")


def _print_table(table: ResultTable) -> None:
    lines = [list(table.columns), *table.printed()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        click.echo("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    click.echo()
