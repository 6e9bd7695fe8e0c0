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
from core.backtest.rewinding import as_it_stood
from core.backtest.training import train_each
from core.caseload.lines import Lines
from core.caseload.queue import queue
from core.caseload.standing import Presence
from core.leaving.attended import Attended
from core.leaving.card import errors, top_tenth
from core.leaving.cases import Cases, Moment
from core.leaving.features import feature_table
from core.leaving.fitting import fit_leaving
from core.leaving.outcome import who_left
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.term_numbers import term_number
from core.records.terms import term_time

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


def with_official_graduates(ledger: Ledger, outcomes: pd.Series) -> Ledger:
    """For scoring only. UIT's table of degrees is not whole, so its later roster says who graduated."""
    students = ledger.records.students
    graduated = (outcomes.reindex(students.id) == "graduated").to_numpy()
    status = np.where(graduated, Status.GRADUATED, Status.LEFT)
    return Ledger(replace(ledger.records, students=replace(students, status=status)))


def uit_outcomes(folder: Path) -> pd.Series:
    return pd.read_csv(folder / "uit-2022" / "outcomes.csv", index_col="mssv")["outcome"]


def scored(folder: Path, name: str, term: str) -> pd.DataFrame:
    """Everyone who took the term, seniors too: the chance then, and whether they left."""
    time = term_time(term)
    today = university(folder, name)
    then = [Ledger(records) for records in as_it_stood([ledger.records for ledger in today], time)]
    model = fit_leaving(then)
    chances = {}
    for ledger in then:
        if calendar := model.calendars.get(ledger.records.program.name):
            attended = Attended.of(ledger, calendar)
            rows = np.flatnonzero(
                attended.number == term_number(calendar.applied_to(ledger.records.program), time)
            )
            table = feature_table(attended, Cases(rows, asked=attended.number[rows]))
            ids = ledger.records.students.id[attended.student[rows]]
            chances |= dict(zip(ids, model.scorers[Moment.FINISHED].chances(table), strict=True))
    if name == "uit-2022":
        today = [with_official_graduates(ledger, uit_outcomes(folder)) for ledger in today]
    return pd.DataFrame({"chance": chances, "left": who_left(today, time)}).dropna().astype({"left": bool})


def queue_table(folder: Path) -> str:
    """The week's list of spring 2017, against who had left by 2022."""
    ledgers = university(folder, "uit-2017")
    rules = {ledger.records.program.name: Lines.usual(ledger.policy) for ledger in ledgers}
    everyone = [standing for trained in train_each(ledgers, rules) for standing in trained.standings]
    queued = {each.student_id for each in queue(everyone)}
    rest = [each for each in everyone if each.student_id not in queued]
    groups = {
        "Queued": list(queued),
        "Others attending": [each.student_id for each in rest if each.presence == Presence.ATTENDING],
        "Not attending": [each.student_id for each in rest if each.presence == Presence.STOPPED],
        "All not queued": [each.student_id for each in rest if each.presence != Presence.PAST],
    }
    left = uit_outcomes(folder) == "left"
    return markdown(
        {
            name: {
                "Students": f"{len(ids):,}",
                "Left later": f"{left.reindex(ids, fill_value=False).mean():.1%}",
            }
            for name, ids in groups.items()
        }
    )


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
    click.echo(f"uit-2017's queue\n\n{queue_table(folder)}")


if __name__ == "__main__":
    main()
