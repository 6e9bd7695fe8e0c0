"""`make bench`: each figure as a ratio to its peer in the same run, as a Markdown table."""

import shlex
from importlib import import_module
from pathlib import Path

import click

from benchmarks.measure import Options, Row

TOPICS = ("importing", "study", "drawing", "commands", "pages")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def times(ratio: float, target: float) -> str:
    return f"{ratio:.3g}× faster" if target > 1 else f"{1 / ratio:.2g}× the peer"


def line(row: Row) -> str:
    ratio = row.peer / row.ours
    target = f"{times(row.target, row.target)}{'' if ratio >= row.target else ', **missed**'}"
    peer = f"{row.peer_name}: {duration(row.peer)}"
    return (
        f"| {row.work} | {duration(row.ours)} | {peer} | {times(ratio, row.target)} | {target} | {row.note} |"
    )


@click.command()
@click.argument("topics", nargs=-1, type=click.Choice(TOPICS))
@click.option("--seed", default=0)
@click.option(
    "--file", type=click.Path(exists=True, path_type=Path), help="Grades to use in place of simulated ones."
)
@click.option("--import-options", default="", help='What the file needs, such as "--scale 0-10".')
def main(topics: tuple[str, ...], seed: int, file: Path | None, import_options: str) -> None:
    options = Options(seed, file, tuple(shlex.split(import_options)))
    click.echo("| Work | Gradepath | Peer | Ratio | Target | Note |\n|---|--:|---|---|---|---|")
    for topic in topics or TOPICS:
        for row in import_module(f"benchmarks.{topic}").run(options):
            click.echo(line(row))


main()
