import pytest

from app.services.access import Caller
from app.services.forecasts import Audience, set_audience, student_outlook
from app.services.students import student_record
from app.services.training import train
from core.simulate import simulate
from core.users import Role, User
from tests.build import store


@pytest.mark.both_engines
def test_the_switch_hides_forecasts_from_students_or_from_all(db, admin):
    store(db, simulate("P", 80, advisors=1))
    train(admin, "P")
    ledger = student_record(admin, "S0080").ledger
    callers = admin, Caller(db, User("advisor1", Role.ADVISOR)), Caller(db, User("s", Role.STUDENT, "S0080"))

    def shown():
        return [student_outlook(caller, "P", ledger, None) is not None for caller in callers]

    assert shown() == [True, True, True]
    set_audience(admin, "P", Audience.STAFF)
    assert shown() == [True, True, False]
    set_audience(admin, "P", Audience.NOBODY)
    assert shown() == [False, False, False]
