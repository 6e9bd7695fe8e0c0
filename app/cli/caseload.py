"""`gradepath caseload`."""

import click

from app.cli.common import admin, json_option, print_json, print_progress
from core.words import count


@click.command("caseload")
@click.option("--program", metavar="NAME", help="Only this program. Default: the whole university.")
@click.option("--advisor", metavar="NAME", help="Only this advisor's students.")
@json_option
def caseload_command(program: str | None, advisor: str | None, as_json: bool) -> None:
    """Print this week's list of students to talk to. With --json, every enrolled student."""
    from app.services.caseload import caseload_programs, whole_caseload
    from app.services.leaving import refit_if_stale
    from app.services.training import train_if_stale

    caller = admin()
    for name in caseload_programs(caller, program, advisor):
        train_if_stale(caller, name, print_progress)
    refit_if_stale(caller)
    lines = whole_caseload(caller, program, advisor)
    if as_json:
        print_json(lines)
        return
    queued = [line for line in lines if line.queued]
    click.echo(
        f"This week: {len(queued):,} of {count(len(lines), 'enrolled student')}, the most urgent first."
    )
    for line in queued:
        who = (line.student, line.name, line.program, line.gpa and f"GPA {line.gpa}")
        click.echo(f"\n{'  '.join(filter(None, who))}")
        for reason in line.reasons:
            click.echo(f"  {reason}")
    if stopped := [line.student for line in lines if line.presence == "stopped"]:
        click.echo(f"\nNot attending ({len(stopped):,}): {', '.join(stopped)}")
