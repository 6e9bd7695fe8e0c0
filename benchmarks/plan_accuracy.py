"""Plans against what students went on to do: `python -m benchmarks.plan_accuracy FOLDER`.

The folder holds uit-2017. Its records are cut before 2016, every current student is planned, and the courses
named for their next term are set against those that they really took. The exit code is 1 if a goal is missed.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import click
import pandas as pd

from app.services.access import Caller
from app.services.plans import plan_program
from app.services.training import train
from benchmarks.claims import Claim
from benchmarks.cohort import run_command
from core.planning.planner import Planned
from core.records.units import to_units
from core.users import COMMAND_LINE, Role, User
from db.database import Database

CUT_YEAR = 2016
TARGET = Decimal(7)
MODEST_NEED = Decimal("8.5")  # A sheet that needs less than this has no call for a perfect mark.
PERFECT = "10.0"
REPLACED = "EN001"  # The university says that EN004 took its place.
TAKEN_GOAL = 0.75
# What the university says of its degrees. The records of three years cannot show it.
STATED_LENGTH = ("--credits", "149", "--years", "4")


def plans_at_the_cut(folder: Path, grades: pd.DataFrame, length: tuple[str, ...]) -> list[Planned]:
    roster = pd.read_csv(folder / "roster.csv")
    before = grades[grades.namhoc < CUT_YEAR]
    with tempfile.TemporaryDirectory() as scratch:
        url = f"sqlite:///{scratch}/plans.db"
        roster[roster.mssv.isin(before.mssv)].to_csv(f"{scratch}/roster.csv", index=False)
        before.to_csv(f"{scratch}/grades.csv", index=False)
        run_command(url, "import", f"{scratch}/roster.csv", "--scale", "0-10")
        run_command(url, "import", f"{scratch}/grades.csv")
        plans = []
        with closing(Database(url)) as db:
            caller = Caller(db, User(COMMAND_LINE, Role.ADMIN))
            for program in sorted(set(roster.khoa)):
                if length:
                    run_command(url, "program", program, *length)
                train(caller, program)
                plans += [planned for planned, _ in plan_program(caller, program, TARGET)]
    return plans


def claims(plans: list[Planned], grades: pd.DataFrame) -> Iterator[Claim]:
    sheets = [planned for planned in plans if planned.lines]
    modest = [
        p
        for p in sheets
        if p.plan.verdict != "needs_retakes" and (p.plan.required_average or 0) < MODEST_NEED
    ]
    perfect = sum(any(line.grade == PERFECT for line in planned.lines) for planned in modest)
    yield Claim(
        f"{perfect} of {len(modest):,} sheets that need under {MODEST_NEED} ask for a {PERFECT}", not perfect
    )

    terms = [(term, planned.scheduler.max_load) for planned in sheets for term in planned.terms]
    over = sum(to_units(term.credits) > cap for term, cap in terms)
    yield Claim(f"{over} of {len(terms):,} terms are over the program's maximum load", not over)

    last_year = set(grades[grades.namhoc == CUT_YEAR - 1].mamh) - {REPLACED}
    retired = sum(any(not (line.elective or line.course in last_year) for line in p.lines) for p in sheets)
    yield Claim(
        f"{retired} sheets name {REPLACED}, or a course that was not given in the last year", not retired
    )

    named = _next_term(sheets, grades)
    text = f"students took {named.taken.mean():.1%} of the {len(named):,} courses named for their next term"
    fresh = named[~named.retake].taken.mean()
    again = named[named.retake].taken.mean()
    really = grades[
        (grades.namhoc == CUT_YEAR)
        & (grades.hocky == 1)
        & grades.mssv.isin({p.record.student_id for p in sheets})
    ]
    share = named.taken.sum() / len(really.drop_duplicates(["mssv", "mamh"]))
    detail = f"new courses {fresh:.1%}, retakes {again:.1%}; {share:.0%} of all that they took was named"
    yield Claim(f"{text} ({detail})", named.taken.mean() >= TAKEN_GOAL)


def _next_term(sheets: list[Planned], grades: pd.DataFrame) -> pd.DataFrame:
    """One row for each course named to a student who did come back."""
    taken = grades[(grades.namhoc == CUT_YEAR) & (grades.hocky == 1)].groupby("mssv").mamh.agg(set)
    rows = [
        (student, line.course, line.again, line.course in taken[student])
        for planned in sheets
        if (student := planned.record.student_id) in taken
        for line in planned.terms[0].lines
        if not line.elective
    ]
    return pd.DataFrame(rows, columns=["student", "course", "retake", "taken"])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    grades = pd.read_csv(folder / "uit-2017" / "grades.csv")
    all_hold = True
    for name, length in {"length unknown": (), "length stated": STATED_LENGTH}.items():
        for claim in claims(plans_at_the_cut(folder / "uit-2017", grades, length), grades):
            click.echo(f"{'holds ' if claim.holds else 'MISSED'}  {name}: {claim.text}")
            all_hold = all_hold and claim.holds
    sys.exit(0 if all_hold else 1)


if __name__ == "__main__":
    main()
