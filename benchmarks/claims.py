"""Check the manual's claims of accuracy on real records: `python -m benchmarks.claims FOLDER`.

The folder holds cs-letter-grades.csv, ufcg-transcripts.csv, uit-2017 and uit-2022. The exit code is 1 if a claim
is missed.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.accuracy import TREE, measure, table
from benchmarks.cohort import cohort
from benchmarks.measure import Options
from benchmarks.roadmap_accuracy import DEFAULT, cross_validate
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.roadmap.line import Score

LETTERS = "cs-letter-grades.csv"
IMPORT_OPTIONS = {LETTERS: (), "ufcg-transcripts.csv": ("--scale", "0-10", "--repeats", "all")}


class Claim(NamedTuple):
    text: str
    holds: bool


def forecast_claims(past: Graduates) -> Iterator[Claim]:
    results = measure(past, repeats=1)
    for year, (ours, peers) in results.items():
        ratio = (ours.error / peers[TREE]) ** 2
        yield Claim(f"year {year}: the forecast halves the tree's squared error ({ratio:.2f})", ratio <= 0.5)
        covers = 0.76 <= ours.coverage <= 0.84
        yield Claim(f"year {year}: the 80% range covers 76% to 84% ({ours.coverage:.1%})", covers)
    columns = "| After year 1 | After year 2 | After year 3 |"
    yield Claim("the table has a column for each year before the last", columns in table(results))


def roadmap_claims(past: Graduates) -> Iterator[Claim]:
    """The first year's line, and the personal roadmap against the one that forks on the prior GPA."""
    results = cross_validate([past.ledger], repeats=1)
    line = sum(results[1, DEFAULT].line.values(), Score())
    yield Claim(
        f"76% to 85% who meet the line get there ({line.got_there:.0%})", 0.76 <= line.got_there <= 0.85
    )
    yield Claim(f"the line covers 75% of those who do ({line.covered:.0%})", line.covered >= 0.75)
    for year in (2, 3):
        personal = results[year, "personal"]
        on_prior = results[year, "prior-gpa"]
        gain = 1 - personal.rmse / on_prior.rmse
        yield Claim(f"year {year}: the personal roadmap errs less ({gain:.0%})", gain > 0)
        leaves = np.mean(personal.leaves)
        prior_leaves = np.mean(on_prior.leaves)
        sizes = f"{leaves:.1f} and {prior_leaves:.1f}"
        yield Claim(f"year {year}: it has no more leaves ({sizes})", leaves <= prior_leaves)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    all_hold = True
    for name, import_options in IMPORT_OPTIONS.items():
        records = cohort(Options(file=folder / name, import_options=import_options), size=0)
        past = graduates(Ledger(records))
        claims = list(roadmap_claims(past))
        if name == LETTERS:
            claims += forecast_claims(past)
        for claim in claims:
            click.echo(f"{'holds ' if claim.holds else 'MISSED'}  {name}, {claim.text}")
            all_hold = all_hold and claim.holds
    sys.exit(0 if all_hold else 1)


if __name__ == "__main__":
    main()
