"""`gradepath backtest`."""

import click

from app.cli.common import admin, in_tenths, json_option, print_json
from app.services.backtest import run_backtest
from core.backtest.wording import headline, parts


@click.command("backtest")
@click.option("--term", required=True, metavar="TERM", help="Rewind the records to the end of this term.")
@click.option("--program", metavar="NAME", help="One program. Without it, the whole university.")
@json_option
def backtest_command(term: str, program: str | None, as_json: bool) -> None:
    """Set the advice that an earlier term would have had against what followed."""
    record = run_backtest(admin(), term, program or "", in_tenths())
    if as_json:
        print_json(record)
        return
    click.echo(headline(record))
    for part in parts(record):
        click.echo(f"\n{part.title}: {part.verdict}.")
        for sentence in filter(None, (part.answer, part.detail)):
            click.echo(f"  {sentence}")
