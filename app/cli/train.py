"""`gradepath train`."""

import click

from app.cli.common import admin, print_progress
from app.services.programs import program_names
from app.services.training import train
from core.errors import GradepathError


@click.command("train")
@click.option("--program", metavar="NAME", help="One program. The default is all of them.")
def train_command(program: str | None) -> None:
    """Learn roadmaps and forecasts from the stored records."""
    caller = admin()
    names = [program] if program else program_names(caller)
    if not names:
        raise GradepathError("There is nothing to train. Store some grades first with `gradepath import`.")
    for name in names:
        missing = train(caller, name, print_progress)
        click.echo("\n".join([f"Trained {name}.", *(f"  {what}" for what in missing)]))
