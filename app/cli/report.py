"""`gradepath report`."""

from pathlib import Path

import click

from app.cli.common import admin, print_progress, write_file
from core.caseload.standing import Filter, Reason
from core.intake.limits import MOST_ROWS
from core.records.program import MOST_YEARS

_REASONS = {str(reason.name).lower().replace("_", "-"): reason.value for reason in Reason}


@click.command("report")
@click.option("--student", "student_id", metavar="ID", help="One student, as a PDF.")
@click.option("--program", metavar="NAME", help="Without --student: its students, as a ZIP of PDFs.")
@click.option("--cohort", metavar="NAME", help="Only this cohort.")
@click.option("--year", type=click.IntRange(1, MOST_YEARS), help="Only those enrolled in this year of study.")
@click.option("--reason", type=click.Choice(list(_REASONS)), help="Only those with this open flag.")
@click.option("--most", type=click.IntRange(1, MOST_ROWS), help="Only so many, from the top of the caseload.")
@click.option("--target", metavar="GPA", help="Default: the agreed plan's, else the next round GPA.")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The file to write."
)
def report_command(
    student_id: str | None,
    program: str | None,
    cohort: str | None,
    year: int | None,
    reason: str | None,
    most: int | None,
    target: str | None,
    out: Path,
) -> None:
    """Print the standing, roadmap path and plan on two pages."""
    from app.services.reports import list_reports, student_report
    from app.services.students import student_record
    from app.services.training import train_if_stale

    caller = admin()
    if student_id is not None:
        train_if_stale(caller, student_record(caller, student_id, program).program, print_progress)
        made = student_report(caller, student_id, program, target)
    elif program and out.suffix.lower() == ".zip":
        train_if_stale(caller, program, print_progress)
        chosen = Filter(program, cohort, year, _REASONS.get(reason or ""))
        made = list_reports(caller, "", chosen, target, most, print_progress)
    else:
        raise click.UsageError(
            "Name one student with --student, or a list with --program and --out FILE.zip."
        )
    write_file(out, made.content)
    click.echo(f"Wrote {out}.")
