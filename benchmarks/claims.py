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

from benchmarks.accuracy import RIDGE, TREE, measure, rmse
from benchmarks.cohort import cohort
from benchmarks.measure import Options
from benchmarks.roadmap_accuracy import DEFAULT, cross_validate
from benchmarks.university_forecasts import uit_forecasts
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.roadmap.line import Score

LETTERS = "cs-letter-grades.csv"
IMPORT_OPTIONS = {LETTERS: (), "ufcg-transcripts.csv": ("--scale", "0-10", "--repeats", "all")}


class Claim(NamedTuple):
    text: str
    holds: bool


def forecast_claims(past: Graduates, name: str) -> Iterator[Claim]:
    for year, (ours, peers) in measure(past, against=(TREE, RIDGE)).items():
        over_ridge = (ours.error / peers[RIDGE]) ** 2
        yield Claim(f"year {year}: the forecast is no worse than ridge ({over_ridge:.2f})", over_ridge <= 1)
        if name == LETTERS:
            over_tree = (ours.error / peers[TREE]) ** 2
            yield Claim(
                f"year {year}: it halves the tree's squared error ({over_tree:.2f})", over_tree <= 0.5
            )
            covers = 0.76 <= ours.coverage <= 0.84
            yield Claim(f"year {year}: the 80% range covers 76% to 84% ({ours.coverage:.1%})", covers)


def no_graduates_claims(folder: Path) -> Iterator[Claim]:
    scored = uit_forecasts(folder)
    error = rmse(scored["miss"])
    yield Claim(f"the forecast's RMSE is at most 0.27 ({error:.3f})", error <= 0.27)
    coverage = scored["held"].mean()
    yield Claim(f"the 80% range covers 75% to 85% ({coverage:.1%})", 0.75 <= coverage <= 0.85)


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
    claims = {"uit-2017": list(no_graduates_claims(folder))}
    for name, import_options in IMPORT_OPTIONS.items():
        records = cohort(Options(file=folder / name, import_options=import_options), size=0)
        past = graduates(Ledger(records))
        claims[name] = [*roadmap_claims(past), *forecast_claims(past, name)]
    for name, about_it in claims.items():
        for claim in about_it:
            click.echo(f"{'holds ' if claim.holds else 'MISSED'}  {name}, {claim.text}")
    sys.exit(0 if all(claim.holds for about_it in claims.values() for claim in about_it) else 1)


if __name__ == "__main__":
    main()
