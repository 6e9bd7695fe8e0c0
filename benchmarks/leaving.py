"""Who may leave, on whole universities: `python -m benchmarks.leaving FOLDER`.

The folder holds uit-2017, uit-2022 and midfield-b.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from benchmarks.accuracy import markdown
from benchmarks.university_forecasts import university
from core.leaving.attended import Attended
from core.leaving.card import errors, top_tenth
from core.leaving.cases import Moment, present_cases
from core.leaving.features import feature_table
from core.leaving.fitting import fit_leaving
from core.leaving.outcome import who_left
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.terms import term_time
from core.records.timeline import rewind

MEASURES = ("AUC: GPA alone", "Logistic", "Boosting", "Top tenth: GPA alone", "Best model")
# What a GPA, a logistic regression and boosting on 13 features of term results reached on the same terms.
REFERENCE = {
    ("midfield-b", "20083"): (0.64, 0.73, 0.75, 0.25, 0.31),
    ("midfield-b", "20111"): (0.74, 0.80, 0.82, 0.33, 0.44),
    ("midfield-b", "20123"): (0.67, 0.79, 0.81, 0.37, 0.48),
    ("uit-2022", "2018 1"): (0.91, 0.93, 0.92, 0.72, 0.84),
    ("uit-2022", "2019 1"): (0.93, 0.94, 0.95, 0.73, 0.90),
    ("uit-2022", "2019 2"): (0.92, 0.95, 0.95, 0.70, 0.88),
}


def as_it_stood(ledger: Ledger, time: float) -> Ledger:
    """With no later grade. A degree is known only of those who took no later course."""
    records = ledger.records
    later = records.program.term_times[records.attempts.term] > time
    is_known = records.students.status_given & (records.per_student(later) == 0)
    moved = records.students.status == Status.MOVED
    status = np.where(is_known | moved, records.students.status, Status.ENROLLED)
    students = replace(records.students, status=status, status_given=is_known)
    then = replace(
        rewind(ledger, ~later).records,
        students=students,
        program=replace(records.program, university_time=time),
    )
    return Ledger(settle(then.take(np.diff(then.offsets) > 0)))


def scored(folder: Path, name: str, term: str) -> pd.DataFrame:
    """Everyone who took the term, those in their last one too: the chance then, and whether they left."""
    time = term_time(term)
    today = university(folder, name)
    begun = [
        ledger
        for ledger in today
        if (ledger.records.program.term_times[ledger.records.attempts.term] <= time).any()
    ]
    then = [as_it_stood(ledger, time) for ledger in begun]
    model = fit_leaving(then)
    chances = {}
    for ledger in then:
        # Nobody knows yet who will graduate after this very term.
        students = replace(ledger.records.students, status=np.full(len(ledger.records), Status.ENROLLED))
        terms = tuple(replace(each, open=False) for each in ledger.records.program.terms)
        program = replace(ledger.records.program, terms=terms)
        everyone = Ledger(replace(ledger.records, students=students, program=program))
        if program.name not in model.calendars:
            continue
        attended = Attended.of(everyone, model.calendars[program.name])
        cases = present_cases(attended)[Moment.FINISHED]
        own = model.scorers[Moment.FINISHED].chances(feature_table(attended, cases))
        chances |= dict(zip(students.id[attended.student[cases.rows]], own, strict=True))
    table = pd.DataFrame({"chance": chances, "left": who_left(today, time)}).dropna()
    table["left"] = table["left"].astype(bool)
    if name == "uit-2022":
        # Its table of degrees is not whole.
        outcomes = pd.read_csv(folder / name / "outcomes.csv", index_col="mssv")["outcome"]
        table["left"] &= outcomes.reindex(table.index) != "graduated"
    return table


def terms_table(folder: Path) -> str:
    rows = {}
    for (name, term), reference in REFERENCE.items():
        table = scored(folder, name, term)
        chances = table["chance"].to_numpy()
        ours = errors(chances, table["left"].to_numpy(), top_tenth(chances))
        rows[f"{name} {term}"] = {
            "Left": ours.left / ours.cases,
            "Expected": ours.expected / ours.cases,
            **dict(zip(MEASURES[:3], reference[:3], strict=True)),
            "Gradepath's AUC": ours.auc,
            **dict(zip(MEASURES[3:], reference[3:], strict=True)),
            "Gradepath's top tenth": ours.found / ours.left,
        }
    figures = pd.DataFrame(rows).T
    figures.loc["Mean"] = figures.mean()
    aucs = {*MEASURES[:3], "Gradepath's AUC"}
    return markdown(
        {
            row: {
                column: f"{value:.3f}" if column in aucs else f"{value:.1%}" for column, value in own.items()
            }
            for row, own in figures.iterrows()
        }
    )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    click.echo(f"Who left in the two terms that followed\n\n{terms_table(folder)}\n")


if __name__ == "__main__":
    main()
