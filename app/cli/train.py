"""`gradepath train`."""

from collections.abc import Iterable
from contextlib import closing

import click

from app.cli.common import admin, print_progress
from app.services.access import Caller
from app.services.programs import program_names
from app.services.training import due, train
from core.errors import GradepathError
from core.users import User
from db.database import Database

# A process takes about as long to start as this many programs take to train.
PROGRAMS_PER_PROCESS = 3
# Each holds a program in memory, and a connection to the database.
MOST_PROCESSES = 8

Trained = tuple[str, list[str]]  # A program, and why any of its models could not be learned.


@click.command("train")
@click.option("--program", metavar="NAME", help="One program. The default is all of them.")
@click.option("--again", is_flag=True, help="Also train what is up to date.")
def train_command(program: str | None, again: bool) -> None:
    """Learn roadmaps and forecasts for the programs whose records or settings have changed."""
    caller = admin()
    names = [program] if program else program_names(caller)
    if not names:
        raise GradepathError("There is nothing to train. Store some grades first with `gradepath import`.")
    stale = due(caller, names)
    chosen = names if again else stale
    if not chosen:
        click.echo(f"{program or 'Everything'} is up to date.")
    for name, missing in _train_each(caller, chosen):
        click.echo("\n".join([f"Trained {name}.", *(f"  {what}" for what in missing)]))


def _train_each(caller: Caller, names: list[str]) -> Iterable[Trained]:
    worth_starting = min(len(names) // PROGRAMS_PER_PROCESS, MOST_PROCESSES)
    if worth_starting < 2:
        return ((name, train(caller, name, print_progress)) for name in names)

    from joblib import Parallel, cpu_count, delayed

    side_by_side = Parallel(min(worth_starting, cpu_count()), batch_size=1, return_as="generator")
    trained: Iterable[Trained] = side_by_side(
        delayed(_train_apart)(caller.db.url, caller.user, name) for name in names
    )
    return trained


def _train_apart(url: str, user: User, name: str) -> Trained:
    with closing(Database(url)) as db:
        return name, train(Caller(db, user), name)
