from decimal import Decimal

from app.services import forecasts
from app.services.students import student_record


def outlook(caller, world):
    ledger = student_record(world.admin, world.student_id).ledger
    return forecasts.student_outlook(caller, world.program, ledger, Decimal(3))


CALLS = {
    "forecasts.get_audience": ("admin", lambda caller, world: forecasts.get_audience(caller, world.program)),
    "forecasts.set_audience": (
        "admin",
        lambda caller, world: forecasts.set_audience(caller, world.program, "staff"),
    ),
    "forecasts.student_outlook": ("admin advisor student", outlook),
    "forecasts.forecast_students": (
        "admin",
        lambda caller, world: forecasts.forecast_students(caller, world.program),
    ),
    "forecasts.model_card": ("admin", lambda caller, world: forecasts.model_card(caller, world.program)),
}
