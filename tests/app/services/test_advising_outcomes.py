from datetime import timedelta

from sqlalchemy import select

from app.services import caseload, contacts, erasure, outcomes
from app.services.training import train
from core.caseload.contacts import Outcome
from core.outcomes.advising import Advising, advising
from core.simulate import simulate
from db import programs, queued
from tests.build import store


def test_a_program_that_queued_under_ten_cannot_be_had_by_subtraction():
    waits = {"large": [timedelta(days=days) for days in range(1, 12)] + [None], "small": [None] * 3}
    assert advising(waits, "small") is None
    assert advising(waits, None) == advising(waits, "large") == Advising(12, 11, 7, 6.0)
    assert advising(waits | {"other": [None] * 7}, None).queued == 22


def test_the_wait_runs_from_first_being_queued_to_the_first_contact(admin, monkeypatch):
    store(admin.db, simulate("P", 400))
    train(admin, "P")
    first, second, *_ = (row.standing.student_id for row in caseload.caseload(admin).students)
    before = outcomes.outcomes(admin).advising
    assert before.contacted == 0
    today = programs.now()
    for days, student in ((2, first), (9, first), (9, second)):
        monkeypatch.setattr(programs, "now", lambda days=days: today + timedelta(days=days))
        contacts.log_contact(admin, student, "P", Outcome.MET)
        train(admin, "P")
    assert outcomes.outcomes(admin).advising == Advising(before.queued, 2, 1, None)


def test_a_contact_still_counts_when_the_student_is_on_the_queue_a_term_later(admin, monkeypatch):
    store(admin.db, simulate("P", 400))
    train(admin, "P")
    student = caseload.caseload(admin).students[0].standing.student_id
    contacts.log_contact(admin, student, "P", Outcome.MET)
    later = programs.now() + timedelta(weeks=20)
    with admin.db.write() as connection:
        queued.note(connection, "P", [student], later)
    assert outcomes.outcomes(admin).advising.within_a_week == 1


def test_erasing_a_student_forgets_that_they_were_queued(admin):
    store(admin.db, simulate("P", 400))
    train(admin, "P")
    student = caseload.caseload(admin).students[0].standing.student_id
    before = outcomes.outcomes(admin).advising.queued
    erasure.erase(admin, student)
    assert outcomes.outcomes(admin).advising.queued == before - 1
    with admin.db.read() as connection:
        assert student not in set(connection.scalars(select(queued.queued.c.student_id)))
