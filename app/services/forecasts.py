"""Forecasts, the model card, and the switch that says who sees forecasts."""

from enum import StrEnum

from sqlalchemy import Connection

from app.services.access import ADMIN, ANYONE, STAFF, Caller, open_program, service
from core.forecast.model import FORECASTER, Forecaster
from core.users import Role, User
from db import audit, models, settings
from db.models import Trained

AUDIENCE = "forecast audience"


class Audience(StrEnum):
    EVERYONE = "everyone"
    STAFF = "staff"
    NOBODY = "nobody"


_ROLES = {Audience.EVERYONE: ANYONE, Audience.STAFF: STAFF, Audience.NOBODY: frozenset[Role]()}


def stored_audience(connection: Connection, program: str) -> Audience:
    return settings.load(connection, AUDIENCE, program, Audience) or Audience.EVERYONE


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
        settings.save(connection, AUDIENCE, program, Audience(audience))
        models.ask_retraining(connection, program)  # The caseload's reasons follow the switch.
        audit.log(connection, caller.user.username, f"showed forecasts to {audience}", program)
