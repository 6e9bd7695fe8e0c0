"""The forecast on whole universities: `python -m benchmarks.university_forecasts FOLDER`.

The folder holds uit-2017, uit-2022 and midfield-b.
"""

import tempfile
from functools import cache, partial
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.accuracy import CARRIED, FOLDS, RIDGE, markdown, measure, rmse, squared_error_over
from benchmarks.cohort import run_command
from core.forecast.model import FORECASTER
from core.forecast.training import (
    ENOUGH_ALONE,
    UniversityForecast,
    fit_borrowed,
    fit_forecaster,
    loan_to,
    train_forecasts,
    train_university,
)
from core.records.graduates import ENOUGH_STUDENTS, Graduates, graduates
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import as_of
from db import programs, students
from db.database import Database

BORROWED = "Borrowed"
OWN = "Own history"
UIT_DEGREE = ("--credits", 149, "--years", 4)
FIRST_INTAKE_YEAR = 2005  # Intake 8 entered in 2013.
# Each university's scale, and its files in the order of import.
FILES = {
    "uit-2017": ("0-10", "roster.csv", "grades.csv"),
    "uit-2022": ("0-10", "roster.csv", "terms.csv", "degrees.csv"),
    "midfield-b": ("4.0", "terms.csv", "degrees.csv"),
}


@cache
def university(folder: Path, name: str) -> list[Ledger]:
    scale, first, *others = FILES[name]
    with tempfile.TemporaryDirectory() as scratch:
        url = f"sqlite:///{scratch}/benchmark.db"
        run_command(url, "import", folder / name / first, "--scale", scale)
        for file in others:
            run_command(url, "import", folder / name / file)
        database = Database(url)
        with database.read() as connection:
            names = programs.names(connection)
        if name == "uit-2017":
            for program in names:
                run_command(url, "program", program, *UIT_DEGREE)
        with database.read() as connection:
            return [
                Ledger(students.load(connection, programs.get(connection, each).program)) for each in names
            ]


def uit_forecasts(folder: Path) -> pd.DataFrame:
    """Those enrolled in spring 2017 who went on to graduate: what was forecast then, and their official GPA."""
    ledgers = university(folder, "uit-2017")
    borrow = cache(partial(train_university, ledgers))
    parts = []
    for ledger in ledgers:
        forecaster = train_forecasts(ledger, university=borrow)[FORECASTER]
        enrolled = Ledger(ledger.records.take(ledger.records.students.status == Status.ENROLLED))
        forecasts = forecaster.predict(enrolled).for_everyone()
        columns = {
            "entered": enrolled.records.students.cohort.astype(int) + FIRST_INTAKE_YEAR,
            "gpa": forecasts.gpa,
            "low": forecasts.low,
            "high": forecasts.high,
            "carried": np.nan_to_num(enrolled.gpas, nan=forecaster.spread.mean),
        }
        parts.append(pd.DataFrame(columns, index=enrolled.records.students.id))
    outcomes = pd.read_csv(folder / "uit-2022" / "outcomes.csv", index_col="mssv")
    final = outcomes.loc[outcomes["outcome"] == "graduated", "dtb_tichluy"].dropna().rename("final")
    scored = pd.concat(parts).join(final, how="inner")
    return scored.assign(
        miss=scored["final"] - scored["gpa"], held=scored["final"].between(scored["low"], scored["high"])
    )


def uit_table(scored: pd.DataFrame) -> str:
    groups = {f"Entered {year}": group for year, group in scored.groupby("entered")}
    # The first intake's GPAs so far are what the forecast learns from.
    groups["All but the first"] = scored[scored["entered"] > scored["entered"].min()]
    groups["All"] = scored
    return markdown(
        {
            name: {
                "Students": f"{len(group):,}",
                "RMSE: Forecast": f"{rmse(group['miss']):.3f}",
                f"RMSE: {CARRIED}": f"{rmse(group['final'] - group['carried']):.3f}",
                "Finished above the forecast by": f"{group['miss'].mean():.2f}",
                "80% range covers": f"{group['held'].mean():.1%}",
            }
            for name, group in groups.items()
        }
    )


def own_history(ledgers: list[Ledger]) -> dict[str, float]:
    """Cross-validation in each program that needs no loan. Means over programs, weighted by their students."""
    borrow = cache(partial(train_university, ledgers))
    pasts = [past for past in map(graduates, ledgers) if not loan_to(past, borrow)]
    results = [measure(past, repeats=1, against=[RIDGE]) for past in pasts]
    mean = partial(np.average, weights=[len(past) for past in pasts])
    over_ridge = [squared_error_over(RIDGE, each) for each in results]
    return {
        "Programs": len(pasts),
        "Squared error over ridge's": mean(over_ridge),
        "The same, in the worst program": max(over_ridge),
        "Squared error over that of the GPA carried forward": mean(
            [squared_error_over(CARRIED, r) for r in results]
        ),
        "80% range covers": mean([np.mean([ours.coverage for ours, _ in each.values()]) for each in results]),
    }


def borrowed_misses(past: Graduates, lent: UniversityForecast) -> pd.DataFrame:
    """A small program's graduates after year 1, each forecast without their own fold."""
    parts = []
    for fold in range(FOLDS):
        unseen = np.arange(len(past)) % FOLDS == fold
        seen = past.take(~unseen)
        then = as_of(past.take(unseen).ledger, 1)
        final = past.final_gpa[unseen]
        borrowed = fit_borrowed(lent, seen).predict(then).for_everyone()
        own = (
            fit_forecaster(seen).predict(then).for_everyone().gpa if len(seen) >= ENOUGH_STUDENTS else np.nan
        )
        misses = pd.DataFrame({BORROWED: borrowed.gpa, OWN: own, CARRIED: then.gpas}).sub(final, axis=0)
        parts.append(misses.assign(held=(borrowed.low <= final) & (final <= borrowed.high)))
    return pd.concat(parts)


def borrowing_table(ledgers: list[Ledger]) -> str:
    """Only the large programs lend, so that no student who is scored has been seen."""
    pasts = [graduates(ledger) for ledger in ledgers]
    lent = train_university(
        ledger for ledger, past in zip(ledgers, pasts, strict=True) if len(past) >= ENOUGH_ALONE
    )
    small = [past for past in pasts if past.outcome.is_final and 0 < len(past) < ENOUGH_ALONE]
    parts = [borrowed_misses(past, lent) for past in small]
    everyone = pd.concat(parts).dropna(subset=CARRIED)
    groups = {"All small programs": everyone, "Those that could do without": everyone.dropna()}
    return markdown(
        {
            name: {
                "Graduates": f"{len(group):,}",
                **{
                    f"RMSE: {way}": f"{rmse(group[way].to_numpy()):.3f}".replace("nan", "")
                    for way in (BORROWED, OWN, CARRIED)
                },
                "Borrowed 80% range covers": f"{group['held'].mean():.1%}",
            }
            for name, group in groups.items()
        }
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    click.echo(
        f"uit-2017, with no graduates, against the official final GPAs\n\n{uit_table(uit_forecasts(folder))}\n"
    )
    columns = {
        name: {row: f"{value:.3g}" for row, value in own_history(university(folder, name)).items()}
        for name in FILES
    }
    click.echo(f"Programs that learn from their own history\n\n{markdown(columns)}\n")
    click.echo(f"midfield-b's small programs\n\n{borrowing_table(university(folder, 'midfield-b'))}")


if __name__ == "__main__":
    main()
