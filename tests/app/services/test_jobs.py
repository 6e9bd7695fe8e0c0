from dataclasses import replace

import pytest

from app.services import backups, erasure, jobs, training
from app.services.access import Caller, Forbidden
from app.services.jobs import State
from core.simulate import simulate
from core.users import Role, User
from tests.build import store

ADVISOR = User("advisor1", Role.ADVISOR)


@pytest.fixture(autouse=True)
def _records(db):
    store(db, simulate("Simulated", 20))


@pytest.mark.both_engines
def test_a_job_gives_what_the_service_would_and_its_refusals_too(admin, run_jobs):
    found, missing = (jobs.submit(admin, erasure.holdings, student_id=id) for id in ("S0001", "nobody"))
    run_jobs()
    assert jobs.result(admin, found).name == "Student S0001"
    assert "Nothing is held" in jobs.status(admin, missing).error


def test_a_job_is_only_its_owners_and_only_with_the_rights_that_asked(admin, run_jobs):
    job_id = jobs.submit(admin, backups.backup_file)
    run_jobs()
    assert jobs.result_file(admin, job_id).content.startswith(b"SQLite format 3")
    for user in (User("other", Role.ADMIN), ADVISOR, replace(admin.user, role=Role.ADVISOR)):
        for ask in (jobs.status, jobs.result, jobs.result_file, jobs.cancel):
            with pytest.raises(Forbidden):
                ask(Caller(admin.db, user), job_id)
    with pytest.raises(Forbidden):
        jobs.submit(Caller(admin.db, ADVISOR), backups.backup_file)


def test_a_failed_training_shows_its_error_and_waits_for_a_change(admin, run_jobs, monkeypatch):
    tries = []

    def fail(*_):
        tries.append(1)
        raise MemoryError

    with monkeypatch.context() as broken:
        broken.setattr(training, "_train_once", fail)
        run_jobs()
        run_jobs()
    job = jobs.training_status(admin, "Simulated")
    assert (len(tries), job.state, "MemoryError" in job.error) == (1, State.FAILED, True)
    assert jobs.training_status(Caller(admin.db, ADVISOR), "Simulated").error == ""
    store(admin.db, simulate("Simulated", 21))
    run_jobs()
    assert jobs.training_status(admin, "Simulated") is None
