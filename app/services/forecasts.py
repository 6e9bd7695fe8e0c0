"""Forecasts, the model card, and the switch that says who sees forecasts."""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import Connection

from app.services.access import ADMIN, ANYONE, STAFF, Caller, log_access, open_program, open_student, service
from core.arrays import Texts
from core.caseload.standing import Standing
from core.errors import GradepathError
from core.forecast.card import CARD, ModelCard
from core.forecast.model import FORECASTER, Forecaster, Forecasts
from core.forecast.outlook import Outlook, outlook
from core.records.graduates import final_gpas
from core.records.ledger import Ledger, StudentLedger
from core.records.records import Status
from core.users import Role, User
from db import audit, models, settings, standings, students
from db.models import Trained

AUDIENCE = "forecast audience"


class Audience(StrEnum):
    EVERYONE = "everyone"
    STAFF = "staff"
    NOBODY = "nobody"


_ROLES = {Audience.EVERYONE: ANYONE, Audience.STAFF: STAFF, Audience.NOBODY: frozenset[Role]()}


@dataclass(frozen=True)
class ProgramForecast:
    ids: Texts
    forecasts: Forecasts
    outlook: Outlook | None  # Where one student was asked for.


def stored_audience(connection: Connection, program: str) -> Audience:
    return settings.of_program.load(connection, program, AUDIENCE, Audience) or Audience.EVERYONE


def stored_forecaster(connection: Connection, user: User, program: str) -> Trained[Forecaster] | None:
    """None where forecasts are switched off for this user. Raises NotEnoughHistory."""
    if user.role not in _ROLES[stored_audience(connection, program)]:
        return None
    return models.load(connection, program, FORECASTER, Forecaster)


@service(ADMIN)
def get_audience(caller: Caller, program: str) -> Audience:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return stored_audience(connection, program)


@service(ADMIN)
def set_audience(caller: Caller, program: str, audience: Audience) -> None:
    with caller.db.write() as connection:
        open_program(connection, caller.user, program)
        settings.of_program.save(connection, program, AUDIENCE, Audience(audience))
        # The caseload's reasons follow the switch. What is hidden goes at once, and the rest with a training.
        if audience == Audience.NOBODY:
            standings.rewrite(connection, program, Standing.without_forecasts)
        models.ask_retraining(connection, program, caller.user.username)
        audit.log(connection, caller.user.username, f"showed forecasts to {audience}", program)


@service(ANYONE)
def student_outlook(
    caller: Caller, program: str, ledger: StudentLedger, target: Decimal | None
) -> Outlook | None:
    """For a ledger that the caller already holds. None where forecasts are switched off for them."""
    with caller.db.read() as connection:
        stored = open_program(connection, caller.user, program)
        trained = stored_forecaster(connection, caller.user, program)
    return outlook(trained.model, ledger, target, stored.changed_at.date()) if trained else None


@service(ADMIN)
def forecast_students(
    caller: Caller, program: str, student_id: str | None = None, target: Decimal | None = None
) -> ProgramForecast:
    """For one student, or for all who are enrolled."""
    with caller.db.read() as connection:
        stored = open_program(connection, caller.user, program)
        if target is not None:
            stored.program.policy.check_target(target)
        if student_id is None:
            ledger = Ledger(students.load(connection, stored.program, status=Status.ENROLLED))
        else:
            ledger = open_student(connection, caller.user, student_id, program)
        trained = stored_forecaster(connection, caller.user, program)
    if trained is None:
        raise GradepathError(f"Forecasts are switched off for {program}. The model card has the switch.")
    log_access(caller, "exported forecasts", program, (student_id or "",))
    ids, forecasts = ledger.records.students.id, trained.model.predict(ledger)
    if student_id is None:
        return ProgramForecast(ids, forecasts, None)
    student = ledger.student(0)
    if student.status == Status.GRADUATED:
        forecasts = forecasts.settled_at(final_gpas(ledger))
    return ProgramForecast(ids, forecasts, outlook(trained.model, student, target, stored.changed_at.date()))


@service(ADMIN)
def model_card(caller: Caller, program: str) -> tuple[Trained[Forecaster], ModelCard]:
    """It shows while forecasts are switched off too, since it is what the switch is decided on."""
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        trained = models.load(connection, program, FORECASTER, Forecaster)
        return trained, models.load(connection, program, CARD, ModelCard).model
