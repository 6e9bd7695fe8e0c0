"""Roadmaps on unseen students: `python -m benchmarks.roadmap_accuracy [FOLDER | FILE [import options]]`.

A folder holds the public records that docs/roadmaps.md names. With no argument, the records are simulated.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import RepeatedKFold

from benchmarks.cohort import cohort, run_command
from benchmarks.measure import Options
from core.records.graduates import Graduates, graduates
from core.records.ledger import Ledger
from core.records.timeline import as_of, study_years
from core.roadmap.line import Score, YearResults, score_line, year_results
from core.roadmap.model import PRIOR_GPA, Roadmap, RoadmapKind, kinds_of
from core.roadmap.position import Position, positions
from core.roadmap.routes import advise_from
from core.roadmap.training import train_roadmaps
from db import programs, students
from db.database import Database

FOLDS = 5
REPEATS = 4
TARGET_PERCENTILES = (30, 40, 50, 60, 70, 80)
HIGH_PERCENTILE = 70  # Targets from here up are high.
YEARS_SHOWN = 3
FEWEST_SCORED = 50  # A year with fewer unseen students gets no row.

# The files of each set of records, each with its import options.
IMPORTS = {
    "cs-letter-grades": [("cs-letter-grades.csv", "--program", "CS")],
    "ufcg-transcripts": [("ufcg-transcripts.csv", "--program", "CS", "--scale", "0-10", "--repeats", "all")],
    "uit-2017": [("uit-2017/roster.csv", "--scale", "0-10"), ("uit-2017/grades.csv",)],
    "midfield-b": [("midfield-b/terms.csv", "--scale", "4.0"), ("midfield-b/degrees.csv",)],
}
LATER_OUTCOMES = "uit-2022/outcomes.csv"  # What became of the students of uit-2017.


@dataclass
class Trials:
    """Of one year and kind of roadmap, pooled over folds and programs."""

    estimated: list[float] = field(default_factory=list)
    actual: list[float] = field(default_factory=list)
    leaves: list[int] = field(default_factory=list)
    line_above_a_pass: Score = field(default_factory=Score)
    # By the target's percentile.
    line: defaultdict[int, Score] = field(default_factory=lambda: defaultdict(Score))
    route: defaultdict[int, Score] = field(default_factory=lambda: defaultdict(Score))

    @property
    def rmse(self) -> float:
        return float(root_mean_squared_error(self.actual, self.estimated))

    @property
    def correlation(self) -> float:
        return float(np.corrcoef(self.estimated, self.actual)[0, 1])


Results = defaultdict[tuple[int, str], Trials]
DEFAULT = "default"  # In place of a kind: the roadmap that a year opens on.


def _at_year_end(roadmap: Roadmap, then: Ledger, results: YearResults) -> Iterator[tuple[Roadmap, Position]]:
    """Each student's own roadmap, and their position. A blank meets no minimum, as in training."""
    other = roadmap.other_tracks or roadmap
    both = zip(positions(roadmap, then), positions(other, then), results.prior.tolist(), strict=True)
    for on_main, on_other, prior in both:
        own, position = (other, on_other) if on_main.other_track else (roadmap, on_main)
        merits = dict.fromkeys(own.asked, -np.inf) | position.merits
        merits[PRIOR_GPA] = -np.inf if np.isnan(prior) else prior
        yield own, Position(merits=merits, prior_merit=None if np.isnan(prior) else prior)


def _met_route(roadmap: Roadmap, position: Position, target: Decimal) -> bool:
    """Whether they went on to meet the minimums of the first route that the year began with."""
    settled = {PRIOR_GPA: position.merits[PRIOR_GPA]}
    route = advise_from(roadmap, replace(position, merits=settled), target).routes[0]
    return all(position.merits[on] >= split.merit for on, split in roadmap.hurdles[route.leaf].items())


def try_out(models: dict[str, object], unseen: Graduates, targets: dict[int, Decimal], into: Results) -> None:
    roadmaps: dict[tuple[int, RoadmapKind], Roadmap] = {
        (model.year, model.kind): model for model in models.values() if isinstance(model, Roadmap)
    }
    for (year, kind), roadmap in roadmaps.items():
        # Only those who have gone beyond a year have all its grades.
        through = unseen.take(unseen.ledger.records.per_student(study_years(unseen.ledger) > year) > 0)
        if not len(through):
            continue
        results = year_results(through, year)
        placed = list(_at_year_end(roadmap, as_of(through.ledger, year), results))
        is_default = kind == next(choice for choice in kinds_of(year) if (year, choice) in roadmaps)
        for trials in [into[year, kind], into[year, DEFAULT]] if is_default else [into[year, kind]]:
            trials.estimated += [own.merits(at.prior_merit)[own.walk(at.merit_in)] for own, at in placed]
            trials.actual += results.final.tolist()
            trials.leaves.append(len(roadmap.leaves))
        for percentile, target in targets.items() if is_default else ():
            met = np.array([_met_route(own, position, target) for own, position in placed])
            reached = results.final >= roadmap.merit_of(target)
            into[year, DEFAULT].route[percentile] += Score.of(met=met, reached=reached)
            into[year, DEFAULT].line[percentile] += score_line(roadmap.lines, results, target)
            into[year, DEFAULT].line_above_a_pass += score_line(
                roadmap.lines, results, target, above_a_pass=True
            )


def _targets(past: Graduates) -> dict[int, Decimal]:
    policy = past.ledger.policy
    merits = np.percentile(policy.merit(past.final_gpa), TARGET_PERCENTILES)
    gpas = (Decimal(f"{policy.from_merit(merit):.2f}") for merit in merits)
    return dict(zip(TARGET_PERCENTILES, gpas, strict=True))


def cross_validate(ledgers: list[Ledger], repeats: int = REPEATS) -> Results:
    """All of the training is redone in each fold, on records that lack the students who are scored."""
    results: Results = defaultdict(Trials)
    folds = RepeatedKFold(n_splits=FOLDS, n_repeats=repeats, random_state=0)
    for ledger in ledgers:
        past = graduates(ledger)
        for _, test in folds.split(past.final_gpa) if len(past) >= FOLDS else ():
            held_out = past.take(test)
            others = ~np.isin(ledger.records.students.id, held_out.ledger.records.students.id)
            try_out(
                train_roadmaps(Ledger(ledger.records.take(others)), {}), held_out, _targets(past), results
            )
    return results


def against_later_outcomes(ledgers: list[Ledger], outcomes: Path) -> Results:
    """Students who were too junior to learn from, against the official GPA that they later graduated with."""
    table = pd.read_csv(outcomes)
    official = table[table["outcome"] == "graduated"].set_index("mssv")["dtb_tichluy"]
    results: Results = defaultdict(Trials)
    for ledger in ledgers:
        past = graduates(ledger)
        ids = ledger.records.students.id
        finals = official.reindex(ids).to_numpy(float)
        juniors = ~np.isnan(finals) & ~np.isin(ids, past.ledger.records.students.id)
        try_out(train_roadmaps(ledger, {}), Graduates(ledger, finals).take(juniors), _targets(past), results)
    return results


def imported(folder: Path, imports: list[tuple[str, ...]]) -> list[Ledger]:
    """Every program of these files."""
    with tempfile.TemporaryDirectory() as scratch:
        url = f"sqlite:///{scratch}/benchmark.db"
        for file, *options in imports:
            run_command(url, "import", folder / file, *options)
        with Database(url).read() as connection:
            stored = (programs.load(connection, name) for name in programs.names(connection))
            return [Ledger(students.load(connection, each.program)) for each in stored]


def measurements(arguments: list[str]) -> Iterator[tuple[str, Results]]:
    if not arguments:
        yield "Simulated", cross_validate([Ledger(cohort(Options(), 1000))])
        return
    path = Path(arguments[0])
    if not path.is_dir():
        options = Options(file=path, import_options=tuple(arguments[1:]))
        yield path.stem, cross_validate([Ledger(cohort(options, 0))])
        return
    for name, imports in IMPORTS.items():
        ledgers = imported(path, imports)
        # Dozens of programs are steady enough without repeating.
        yield name, cross_validate(ledgers, repeats=1 if name == "midfield-b" else REPEATS)
        if name == "uit-2017":
            yield f"{name}, later graduates", against_later_outcomes(ledgers, path / LATER_OUTCOMES)


def _shares(scores: dict[int, Score]) -> list[str]:
    overall = sum(scores.values(), Score())
    high = sum((score for percentile, score in scores.items() if percentile >= HIGH_PERCENTILE), Score())
    return [_percent(share) for share in (overall.got_there, overall.covered, high.covered)]


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def main(arguments: list[str]) -> None:
    advice = []
    trees = []
    for name, results in measurements(arguments):
        if not results:
            sys.exit(f"{name} has too little history for a roadmap.")
        for year in sorted(year for year, kind in results if kind == DEFAULT and year <= YEARS_SHOWN):
            trials = results[year, DEFAULT]
            if len(trials.actual) < FEWEST_SCORED:
                continue
            above_a_pass = _percent(trials.line_above_a_pass.got_there)
            advice.append([name, str(year), *_shares(trials.line), above_a_pass, *_shares(trials.route)])
            gain = ""
            if (year, "personal") in results and (year, "prior-gpa") in results:
                gain = f"{1 - results[year, 'personal'].rmse / results[year, 'prior-gpa'].rmse:.0%}"
            figures = [f"{trials.correlation:.2f}", f"{trials.rmse:.3f}", f"{np.mean(trials.leaves):.1f}"]
            trees.append([name, str(year), *figures, gain])
    shares = ["got there", "covered", "covered, high targets"]
    of_line = [f"Line: {share}" for share in (*shares, "got there, above a pass")]
    of_route = [f"Route: {share}" for share in shares]
    _print_table(["Records", "Year", *of_line, *of_route], advice)
    _print_table(
        ["Records", "Year", "Correlation", "RMSE", "Leaves", "`personal` RMSE below `prior-gpa`"], trees
    )


if __name__ == "__main__":
    main(sys.argv[1:])
