"""`gradepath outcomes`."""

from pathlib import Path

import click

from app.cli.common import admin, json_option, print_json, write_file
from app.services.outcomes import outcomes, outcomes_csv, outcomes_pdf
from core.outcomes import tables
from core.outcomes.findings import findings

MOST_ROWS = 30
_MAKERS = {".pdf": outcomes_pdf, ".csv": outcomes_csv}


@click.command("outcomes")
@click.option("--program", metavar="NAME", help="One program. Without it, the whole university.")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Write a .pdf or a .csv.")
@json_option
def outcomes_command(program: str | None, out: Path | None, as_json: bool) -> None:
    """Show who returned, graduated, moved and left, and which courses stop students."""
    if out and as_json:
        raise click.UsageError("Choose --json or --out, not both.")
    if out:
        maker = _MAKERS.get(out.suffix.lower())
        if maker is None:
            raise click.UsageError("The file's name must end in .pdf or .csv.")
        write_file(out, maker(admin(), program or "").content)
        click.echo(f"Wrote {out}.")
        return

    found = outcomes(admin(), program)
    if as_json:
        print_json(tables.as_json(found))
        return
    click.echo(found.name)
    for sentence in findings(found):
        click.echo(f"  {sentence}")
    for table in tables.tables(found):
        click.echo("\n".join(("", table.title, *_aligned(table), *table.notes)))
    if not found.cohorts:
        click.echo("No cohort has ten students yet.")


def _aligned(table: tables.Table) -> list[str]:
    rows = [table.header, *table.rows[:MOST_ROWS]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        lines.append("  ".join((name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]))).rstrip())
    if len(table.rows) > MOST_ROWS:
        lines.append(f"And {len(table.rows) - MOST_ROWS:,} more, which --json and --out FILE.csv have.")
    return lines
