"""Training a program's models. The old ones keep serving until all the new ones are stored at once."""

from contextlib import suppress

from app.services.access import ADMIN, Caller, open_program, service
from core.progress import Progress, part_of, unreported
from core.records.ledger import Ledger
from db import audit, models, programs, settings, students

SPLITTING = "splitting"  # The setting that holds an admin's own splitting values, by model name.


@service(ADMIN)
def train(caller: Caller, program: str, progress: Progress = unreported) -> None:
    while not _train_once(caller, program, progress):
        progress(0, "The records changed meanwhile; starting again")


@service(ADMIN)
def train_if_stale(caller: Caller, program: str, progress: Progress = unreported) -> None:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        stale = program in models.stale_programs(connection)
    if stale:
        train(caller, program, progress)


def _train_once(caller: Caller, program: str, progress: Progress) -> bool:
    with caller.db.read() as connection:
        stored = open_program(connection, caller.user, program)
        ledger = Ledger(students.load(connection, stored.program))
        splitting = settings.load(connection, SPLITTING, program, dict[str, int]) or {}
    trained: dict[str, object] = {models.TRAINING: len(ledger.records)}
    # Imported here, so that answering a page or a command never waits for scikit-learn.
    with suppress(ModuleNotFoundError):
        from core.roadmap.training import train_roadmaps

        trained |= train_roadmaps(ledger, splitting, part_of(progress, 0, 0.5))
    with suppress(ModuleNotFoundError):
        from core.forecast.training import train_forecasts

        trained |= train_forecasts(ledger, part_of(progress, 0.5, 0.9))
    with caller.db.write() as connection:
        current = programs.load(connection, program)
        if current is not None and current.revision == stored.revision:
            models.forget(connection, program)
            models.save(connection, program, stored.revision, caller.user.username, trained)
            audit.log(connection, caller.user.username, "trained models", program)
    progress(1, f"{program} is trained")
    # A program that is gone, because its import was undone, needs no second try.
    return current is None or current.revision == stored.revision
