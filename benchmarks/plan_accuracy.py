"""Plans against what students went on to do: `python -m benchmarks.plan_accuracy FOLDER`.

The folder holds uit-2017. Its records are cut before 2016, every current student is planned, and the courses
named for their next term are set against those that they really took. The exit code is 1 if a goal is missed.
The planner's rules were chosen with that term in view, so the year before is measured too, with no goal.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import click
import pandas as pd

from benchmarks.claims import Claim
from benchmarks.university_forecasts import university
from core.backtest.courses import named_lines
from core.backtest.rewinding import as_it_stood
from core.backtest.scoring import courses_taken_after
from core.backtest.training import train_each
from core.caseload.lines import Lines
from core.planning.electives import elective_ideas
from core.planning.planner import Planned
from core.records.ledger import Ledger
from core.records.term_numbers import term_number
from core.records.terms import term_time
from core.records.units import to_units

CUT_YEAR = 2016
CUT = term_time("2015 3")  # The summer before it.
EARLIER_CUT = term_time("2014 3")
TARGET = Decimal(7)
MODEST_NEED = Decimal("8.5")  # A sheet that needs less than this has no call for a perfect mark.
PERFECT = "10.0"
REPLACED = "EN001"  # The university says that EN004 took its place.
TAKEN_GOAL = 0.75


def plans_at_the_cut(today: list[Ledger], length_stated: bool, cut: float = CUT) -> list[Planned]:
    records = [ledger.records for ledger in today]
    if not length_stated:
        records = [replace(each, program=replace(each.program, given=frozenset())) for each in records]
    then = [Ledger(each) for each in as_it_stood(records, cut)]
    rules = {each.program.name: Lines.usual(each.program.policy) for each in records}
    return [
        planned
        for trained in train_each(then, rules)
        for planned, _chance in trained.planner.plan_each(trained.current, TARGET)
    ]


def claims(plans: list[Planned], grades: pd.DataFrame, taken: dict[str, set[str]]) -> Iterator[Claim]:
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

    yield taken_claim(sheets, taken, CUT)


def taken_claim(sheets: list[Planned], taken: dict[str, set[str]], cut: float) -> Claim:
    named = _next_term(sheets, taken, cut)
    text = f"students took {named.taken.mean():.1%} of the {len(named):,} courses named for their next term"
    fresh = named[~named.retake].taken.mean()
    again = named[named.retake].taken.mean()
    everything = sum(len(taken.get(p.record.student_id, ())) for p in sheets)
    share = named.taken.sum() / everything
    ideas = _ideas_taken(sheets, taken, cut)
    detail = f"new courses {fresh:.1%}, retakes {again:.1%}; {share:.0%} of all that they took was named"
    detail += f", and {sum(ideas) / everything:.0%} suggested for electives"
    detail += f"; they took {sum(ideas) / len(ideas):.0%} of the suggestions"
    return Claim(f"{text} ({detail})", named.taken.mean() >= TAKEN_GOAL)


def _ideas_taken(sheets: list[Planned], taken: dict[str, set[str]], cut: float) -> list[bool]:
    """For each course suggested for next term's electives, to a student who did come back."""
    found = []
    for planned in sheets:
        student = planned.record.student_id
        ideas = elective_ideas(planned)
        coming = term_number(planned.record.records.program, cut) + 1
        if student in taken and ideas and ideas.period == planned.scheduler.calendar.name(coming):
            found += [course.code in taken[student] for course in (*ideas.courses, *ideas.sooner)]
    return found


def _next_term(sheets: list[Planned], taken: dict[str, set[str]], cut: float) -> pd.DataFrame:
    """One row for each course named to a student who did come back."""
    rows = [
        (student, line.course, line.again, line.course in taken[student])
        for planned in sheets
        if (student := planned.record.student_id) in taken
        for line in named_lines(planned, cut)
    ]
    return pd.DataFrame(rows, columns=["student", "course", "retake", "taken"])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    grades = pd.read_csv(folder / "uit-2017" / "grades.csv")
    today = university(folder, "uit-2017")
    taken = courses_taken_after(today, CUT)
    all_hold = True
    for name, length_stated in {"length unknown": False, "length stated": True}.items():
        for claim in claims(plans_at_the_cut(today, length_stated), grades, taken):
            click.echo(f"{'holds ' if claim.holds else 'MISSED'}  {name}: {claim.text}")
            all_hold = all_hold and claim.holds
    plans = plans_at_the_cut(today, length_stated=True, cut=EARLIER_CUT)
    sheets = [planned for planned in plans if planned.lines]
    earlier = taken_claim(sheets, courses_taken_after(today, EARLIER_CUT), EARLIER_CUT)
    click.echo(f"no goal a year earlier: {earlier.text}")
    sys.exit(0 if all_hold else 1)


if __name__ == "__main__":
    main()
