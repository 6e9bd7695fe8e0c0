"""Running the lab, reading its saved runs, and turning a result into policy."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from app.services.access import ADMIN, STAFF, Caller, log_access, open_program, service
from app.services.demo import is_simulated
from app.services.downloads import Download, csv_download, download
from core.errors import GradepathError
from core.lab.predictors import scale_of
from core.lab.results import IndicatorRule, PublishedTree, Run
from core.lab.setup import LABELS, Setup
from core.progress import Progress, unreported
from core.records.graduates import SMALLEST_GROUP
from core.records.ledger import Ledger
from db import audit, lab, models, programs, scores, settings, students
from db.lab import SavedRun

ADOPTED = "lab"  # The setting that holds a program's `Adopted`.


@dataclass(frozen=True)
class Adopted:
    """What an admin has taken from the lab. It lapses when the program's scale changes."""

    scale: str
    rules: tuple[IndicatorRule, ...] = ()
    tree: PublishedTree | None = None


@service(ADMIN)
def compare(caller: Caller, program: str, setup: Setup, progress: Progress = unreported) -> SavedRun:
    from core.lab.study import run_study  # Only a run waits for scikit-learn.

    with caller.db.read() as connection:
        stored = open_program(connection, caller.user, program)
        ledger = Ledger(students.load(connection, stored.program))
    run = run_study(ledger, setup, progress)
    progress(1, "Saving the run")
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        audit.log(connection, caller.user.username, "ran the lab", program)
        return lab.save(connection, program, stored.revision, caller.user.username, run)


@service(ADMIN)
def score_names(caller: Caller, program: str) -> list[str]:
    with caller.db.read() as connection:
        return scores.names(connection, open_program(connection, caller.user, program))


@service(ADMIN)
def saved_runs(caller: Caller, program: str) -> list[SavedRun]:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return lab.listing(connection, program)


@service(ADMIN)
def get_run(caller: Caller, program: str, run_id: int) -> Run:
    with caller.db.read() as connection:
        return lab.load(connection, _find(connection, caller, program, run_id).id)


@service(ADMIN)
def delete_run(caller: Caller, program: str, run_id: int) -> None:
    """Rules and a tree that were taken from it stay in force. A run that is already gone is no fault."""
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        if any(saved.id == run_id for saved in lab.listing(connection, program)):
            lab.remove(connection, run_id)
            audit.log(connection, caller.user.username, "deleted a lab run", program)


@download
@service(ADMIN)
def run_csv(caller: Caller, program: str, run_id: str) -> Download:
    """One line for each cell of each table, unrounded."""
    saved, run = _exported(caller, program, run_id)
    lines: list[tuple[object, ...]] = [
        ("Summary", "Notes", "", "", "", note) for note in (run.headline, *run.notes)
    ]
    lines += [("Summary", "Set-up", "", name, "", value) for name, value in run.setup.described().items()]
    lines += [
        (table.section, table.title, LABELS.get(table.model, ""), row[0], column, cell)
        for table in run.tables
        for row in table.rows
        for column, cell in list(zip(table.columns, row, strict=True))[1:]
    ]
    return csv_download(
        f"lab-run-{saved.id}.csv", ("section", "table", "model", "row", "column", "value"), lines
    )


@download
@service(ADMIN)
def run_report(caller: Caller, program: str, run_id: str) -> Download:
    from core.lab.report import report  # Draws the trees, and so loads Graphviz.

    saved, run = _exported(caller, program, run_id)
    page = report(run, program, f"Run {saved.id}, {saved.ran_at:%d %B %Y}")
    return Download(f"lab-run-{saved.id}.html", "text/html; charset=utf-8", page.encode())


@service(STAFF)
def adopted(caller: Caller, program: str) -> Adopted:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return _adopted(connection, program)


def adopted_rules(connection: Connection, program: str) -> tuple[IndicatorRule, ...]:
    return _adopted(connection, program).rules


@service(ADMIN)
def adopt_rule(caller: Caller, program: str, run_id: int, index: int) -> None:
    with caller.db.write() as connection:
        run, current = _source(connection, caller, program, run_id)
        if index not in range(len(run.indicators)):
            raise GradepathError(f"Run {run_id} has no such indicator.")
        rule = run.indicators[index]
        others = tuple(other for other in current.rules if other.name != rule.name)
        _keep(
            connection, caller, program, replace(current, rules=(*others, rule)), "adopted an indicator rule"
        )
        models.ask_retraining(connection, program, caller.user.username)


@service(ADMIN)
def drop_rule(caller: Caller, program: str, name: str) -> None:
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        current = _adopted(connection, program)
        rules = tuple(rule for rule in current.rules if rule.name != name)
        _keep(connection, caller, program, replace(current, rules=rules), "dropped an indicator rule")
        models.ask_retraining(connection, program, caller.user.username)


@service(ADMIN)
def publish_tree(caller: Caller, program: str, run_id: int, model: str) -> None:
    """It replaces the tree that was published before."""
    with caller.db.write() as connection:
        run, current = _source(connection, caller, program, run_id)
        if model not in run.trees:
            raise GradepathError(f"Run {run_id} has no tree named “{model}”.")
        tree = run.trees[model]
        if len(tree.nodes) == 1:
            raise GradepathError("This tree has no fork, so it would say the same of every student.")
        if min(node.students for node in tree.nodes) < SMALLEST_GROUP:
            raise GradepathError(
                f"A leaf of this tree has under {SMALLEST_GROUP} students, who could be recognised. "
                f"Run again with a minimal leaf size of {SMALLEST_GROUP} or more."
            )
        score = next(score for score in run.scores if score.name == model)
        published = PublishedTree(tree, run_id, run.year, score, run.baseline)
        _keep(connection, caller, program, replace(current, tree=published), "published a class tree")


@service(ADMIN)
def withdraw_tree(caller: Caller, program: str) -> None:
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        _keep(
            connection,
            caller,
            program,
            replace(_adopted(connection, program), tree=None),
            "withdrew a class tree",
        )


def _find(connection: Connection, caller: Caller, program: str, run_id: int | str) -> SavedRun:
    open_program(connection, caller.user, program)
    for saved in lab.listing(connection, program):
        if str(saved.id) == str(run_id):
            return saved
    raise GradepathError(f"{program} has no saved run numbered {run_id}.")


def _exported(caller: Caller, program: str, run_id: str) -> tuple[SavedRun, Run]:
    with caller.db.read() as connection:
        saved = _find(connection, caller, program, run_id)
        run = lab.load(connection, saved.id)
        if is_simulated(connection):
            run = replace(run, notes=("These records are simulated.", *run.notes))
    log_access(caller, "exported a lab run", program)
    return saved, run


def _adopted(connection: Connection, program: str) -> Adopted:
    stored = programs.load(connection, program)
    scale = scale_of(stored.program.policy) if stored else ""
    found = settings.of_program.load(connection, program, ADOPTED, Adopted)
    return found if found and found.scale == scale else Adopted(scale)


def _source(connection: Connection, caller: Caller, program: str, run_id: int) -> tuple[Run, Adopted]:
    run = lab.load(connection, _find(connection, caller, program, run_id).id)
    current = _adopted(connection, program)
    if run.setup.shuffle:
        raise GradepathError("This run's outcomes were shuffled, so nothing in it can guide advising.")
    if run.scale != current.scale:
        raise GradepathError("The grading scale has changed since this run. Run the lab again.")
    return run, current


def _keep(connection: Connection, caller: Caller, program: str, chosen: Adopted, action: str) -> None:
    settings.of_program.save(connection, program, ADOPTED, chosen)
    audit.log(connection, caller.user.username, action, program)
