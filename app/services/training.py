"""Training a program's models. The old ones keep serving until all the new ones are stored at once."""

from sqlalchemy import Connection

from app.services import borrowing, leaving, outcomes
from app.services.access import ADMIN, Caller, open_program, service
from app.services.forecasts import Audience, stored_audience
from app.services.lab import adopted_rules
from app.services.lines import stored_lines
from app.services.roadmaps import stored_splitting
from core.caseload.queue import queue
from core.forecast.training import UniversityForecast
from core.outcomes import digest
from core.progress import Progress, unreported
from core.records.ledger import Ledger
from core.records.program import Program
from core.training import TrainingSettings, learn
from db import audit, models, plans, programs, queued, standings, students, traces


@service(ADMIN)
def train(caller: Caller, program: str, progress: Progress = unreported) -> list[str]:
    """Gives the reasons why any model could not be learned."""
    while not _train_once(caller, program, progress):
        progress(0, "The records changed meanwhile; starting again")
    with caller.db.read() as connection:
        return models.missing(connection, program)


@service(ADMIN)
def train_if_stale(caller: Caller, program: str, progress: Progress = unreported) -> None:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        stale = program in models.stale_programs(connection)
    if stale:
        train(caller, program, progress)


@service(ADMIN)
def due(caller: Caller, among: list[str]) -> list[str]:
    """Those of these programs that need training, once what all programs share is up to date."""
    with caller.db.read() as connection:
        for program in among:
            open_program(connection, caller.user, program)
    leaving.refit_if_stale(caller)
    with caller.db.write() as connection:
        borrowing.renew_old_loans(connection, caller.user.username)
        stale = set(models.stale_programs(connection))
    return [program for program in among if program in stale]


def _train_once(caller: Caller, program: str, progress: Progress) -> bool:
    leaving.refit_if_stale(caller)
    with caller.db.read() as connection:
        stored = open_program(connection, caller.user, program)
        ledger = Ledger(students.load(connection, stored.program))
        choices, agreed = _choices(connection, stored.program), plans.latest(connection, program)
        changes = traces.latest_changes(connection, program)
        counted = outcomes.digest_of(connection, stored, ledger)
        fitted = leaving.stored(connection)
    loan = None

    def borrow() -> UniversityForecast | None:
        nonlocal loan
        with caller.db.read() as connection:
            loan = borrowing.loan_for(connection, stored.program)
        return loan.forecast

    learned = learn(ledger, choices, agreed, changes, progress, university=borrow, leaving=fitted.model)
    with caller.db.write() as connection:
        current = programs.load(connection, program)
        if current is None:
            return True  # Its import was undone meanwhile.
        if current.revision != stored.revision or _choices(connection, current.program) != choices:
            return False
        if leaving.fitted_revision(connection) != fitted.revision:
            return False
        models.forget(connection, program)
        models.save(
            connection,
            program,
            stored.revision,
            caller.user.username,
            learned.models | {digest.MODEL: counted, models.TRAINING: None},
        )
        if loan:
            borrowing.keep(connection, program, loan, caller.user.username)
        borrowing.renew_old_loans(connection, caller.user.username)
        standings.save(connection, program, learned.standings)
        on_queue = [each.student_id for each in queue(learned.standings)]
        queued.note(connection, program, on_queue, programs.now())
        audit.log(connection, caller.user.username, "trained models", program)
    return True


def _choices(connection: Connection, program: Program) -> TrainingSettings:
    return TrainingSettings(
        stored_splitting(connection, program.name),
        stored_lines(connection, program),
        adopted_rules(connection, program.name),
        stored_audience(connection, program.name) != Audience.NOBODY,
    )
