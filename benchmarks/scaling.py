"""Everything else that a user waits for, as whole commands, at several sizes and shapes.

Run it with `python -m benchmarks.scaling`. The last column should stay under 12.
"""

import time
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from app.services import exports
from app.services.access import Caller
from benchmarks.cohort import run_command
from benchmarks.measure import seconds
from benchmarks.university import large_program, scratch, store, with_electives
from core.records.records import Records
from core.users import COMMAND_LINE, Role, User
from db.database import Database
from harness.servers import Server

REPORTS = 50


def export(each: list[Records], file: Path) -> Path:
    url = f"sqlite:///{file.with_suffix('.source.db')}"
    store(url, *each)
    with closing(Database(url)) as db, file.open("wb") as out:
        for records in each:
            name = records.program.name
            content = exports.records(Caller(db, User(COMMAND_LINE, Role.ADMIN)), name).content
            header, _, rows = content.partition(b"\r\n")
            out.write(header + b",program\r\n" if records is each[0] else b"")
            out.write(rows.replace(b"\r\n", f",{name}\r\n".encode()))
    return file


def timed(url: str, *arguments: object) -> float:
    return seconds(partial(run_command, url, *arguments), repeats=1)


def measure(name: str, each: list[Records]) -> dict[str, float]:
    """Work on one program is done on the first."""
    earlier = [replace(r, attempts=r.attempts.take(r.attempts.term != r.program.latest_term)) for r in each]
    before, after = export(earlier, scratch(f"{name}-before.csv")), export(each, scratch(f"{name}-after.csv"))
    url, program = f"sqlite:///{scratch(f'{name}.db')}", ("--program", each[0].program.name)
    times = {
        "Preview": timed(url, "import", before, "--scale", "4.0", "--dry-run"),
        "Import": timed(url, "import", before, "--scale", "4.0"),
        "Import again, with one more term": timed(url, "import", after),
        "Train": timed(url, "train"),
        "Train, with nothing new": timed(url, "train"),
        "Forecast a program": timed(url, "forecast", *program, "--target", 3, "--json"),
        "Plan a program": timed(url, "plan", *program, "--target", 3, "--json"),
        "Export a program": timed(url, "export", *program, "--out", scratch("export.csv")),
        "The week's list": timed(url, "caseload"),
        "Outcomes": timed(url, "outcomes", "--json"),
        f"{REPORTS} PDFs": timed(url, "report", *program, "--most", REPORTS, "--out", scratch("all.zip")),
        "Lab, default comparison": timed(
            url, "compare", *program, "--year", 2, "--outcome", "class", "--json"
        ),
    }
    start = time.perf_counter()
    server = Server.start(scratch(""), url)
    times["Start the server"] = time.perf_counter() - start
    server.stop()
    return times


@click.command()
@click.option("--seed", default=0)
def main(seed: int) -> None:
    shapes = {
        "500": lambda: [large_program(500, seed)],
        "10,000": lambda: [large_program(10_000, seed)],
        "100,000": lambda: [large_program(100_000, seed)],
        "100 × 1,000": lambda: [large_program(1000, seed + n, f"Program {n}", f"P{n}-") for n in range(100)],
        "10,000, 2,000 courses": lambda: [with_electives(large_program(10_000, seed), 2000, seed)],
    }
    results = {}
    for number, (name, make) in enumerate(shapes.items()):
        results[name] = measure(f"shape{number}", make())
        click.echo(f"{name}: { ({work: round(took, 1) for work, took in results[name].items()}) }", err=True)
    click.echo(f"| Seconds | {' | '.join(shapes)} | 100,000 ÷ 10,000 |\n|---|{'--:|' * (len(shapes) + 1)}")
    for work in results["500"]:
        cells = [times[work] for times in results.values()] + [
            results["100,000"][work] / results["10,000"][work]
        ]
        click.echo(f"| {work} | {' | '.join(f'{cell:.1f}' for cell in cells)} |")


if __name__ == "__main__":
    main()
