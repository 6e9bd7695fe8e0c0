"""The university's model of who may leave. It is fitted once for each state of the records, for all programs."""

from dataclasses import dataclass, replace

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, service
from app.services.forecasts import Audience, stored_audience
from core.errors import NotEnoughHistory
from core.leaving.card import LeavingCard
from core.leaving.model import Leaving, LeavingModel
from core.records.ledger import Ledger
from db import models, programs, settings, standings, students

# The site's settings. The revision is apart, so that checking it decodes no model.
MODEL = "leaving model"
REVISION = "leaving revision"


@dataclass(frozen=True)
class Fitted:
    revision: str  # Of all programs together.
    model: LeavingModel | None
    missing: str = ""  # Why there is no model.


def fitted_revision(connection: Connection) -> str | None:
    return settings.load_for_site(connection, REVISION, str)


@service(ADMIN)
def refit_if_stale(caller: Caller) -> None:
    """Programs that need no training of their own get their new chances here."""
    while True:
        with caller.db.read() as connection:
            revision = models.university_revision(connection)
            if fitted_revision(connection) == revision:
                return
            everyone = [programs.get(connection, name).program for name in programs.names(connection)]
            ledgers = [Ledger(students.load(connection, program)) for program in everyone]
        fitted = _fit(revision, ledgers)
        chances = {
            ledger.records.program.name: fitted.model.explained(ledger) if fitted.model else {}
            for ledger in ledgers
        }
        with caller.db.write() as connection:
            if models.university_revision(connection) == revision:
                settings.save_for_site(connection, MODEL, fitted)
                settings.save_for_site(connection, REVISION, revision)
                for program in chances.keys() - models.stale_programs(connection):
                    _put_in_caseload(connection, program, chances[program])


def stored(connection: Connection) -> Fitted:
    unfitted = Fitted(revision="", model=None, missing="The chance of leaving has not been learned yet.")
    return settings.load_for_site(connection, MODEL, Fitted) or unfitted


@service(ADMIN)
def leaving_card(caller: Caller) -> LeavingCard:
    """Raises NotEnoughHistory."""
    with caller.db.read() as connection:
        fitted = stored(connection)
    if fitted.model is None:
        raise NotEnoughHistory(fitted.missing)
    return fitted.model.card


def _fit(revision: str, ledgers: list[Ledger]) -> Fitted:
    # Imported here, so that whoever finds the model fresh never waits for scikit-learn.
    from core.leaving.fitting import fit_leaving

    try:
        return Fitted(revision, fit_leaving(ledgers))
    except NotEnoughHistory as reason:
        return Fitted(revision, model=None, missing=str(reason))


def _put_in_caseload(connection: Connection, program: str, chances: dict[str, Leaving]) -> None:
    if stored_audience(connection, program) != Audience.NOBODY:
        standings.rewrite(
            connection, program, lambda each: replace(each, leaving=chances.get(each.student_id))
        )
