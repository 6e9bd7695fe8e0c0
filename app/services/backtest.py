"""The track record: whether the advice of an earlier term would have been right."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, open_program, service
from app.services.lines import stored_lines
from core.backtest import terms
from core.backtest.record import TrackRecord
from core.progress import Progress, unreported
from core.records.ledger import Ledger
from core.records.program import Program
from db import audit, models, programs, settings, students

SAVED = "track record"  # The setting, of the site or of a program, that holds the latest.


@dataclass(frozen=True)
class SavedRecord:
    record: TrackRecord
    revision: str  # Of all programs together.
    ran_at: datetime


@service(ADMIN)
def past_terms(caller: Caller, program: str = "") -> list[str]:
    """The latest first. With no program, here and below, the university is meant."""
    with caller.db.read() as connection:
        return [term.name for term in terms.past_terms(_covered(connection, caller, program))]


@service(ADMIN)
def run_backtest(
    caller: Caller, term: str, program: str = "", progress: Progress = unreported
) -> TrackRecord:
    """It changes no record and no model."""
    from core.backtest.running import backtest  # Only a run waits for scikit-learn.

    progress(0, "Reading the records")
    with caller.db.read() as connection:
        _covered(connection, caller, program)
        everyone = _covered(connection, caller, "")
        chosen = terms.find_term(everyone, term)
        revision = models.university_revision(connection)
        today = [Ledger(students.load(connection, each)) for each in everyone]
        rules = {each.name: stored_lines(connection, each) for each in everyone}
    record = backtest(today, chosen, rules, program or None, progress)

    saved = SavedRecord(record, revision, programs.now())
    with caller.db.write() as connection:
        if program:
            open_program(connection, caller.user, program)
            settings.of_program.save(connection, program, SAVED, saved)
        else:
            settings.save_for_site(connection, SAVED, saved)
        audit.log(connection, caller.user.username, "ran a backtest", program)
    return record


@service(ADMIN)
def saved_record(caller: Caller, program: str = "") -> tuple[SavedRecord | None, bool]:
    """The latest, and whether the records are still as they were for it."""
    with caller.db.read() as connection:
        if program:
            open_program(connection, caller.user, program)
            saved = settings.of_program.load(connection, program, SAVED, SavedRecord)
        else:
            saved = settings.load_for_site(connection, SAVED, SavedRecord)
        return saved, saved is not None and saved.revision == models.university_revision(connection)


def _covered(connection: Connection, caller: Caller, program: str) -> list[Program]:
    if program:
        return [open_program(connection, caller.user, program).program]
    return [programs.get(connection, name).program for name in programs.names(connection)]
