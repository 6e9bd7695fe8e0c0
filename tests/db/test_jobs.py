from datetime import timedelta

import pytest

from core.users import Role, User
from db import jobs
from db.jobs import State
from db.programs import now

ADMIN = User("admin", Role.ADMIN)


@pytest.fixture
def connection(db):
    with db.write() as connection:
        yield connection


@pytest.fixture
def wait(monkeypatch):
    clock = [now()]
    monkeypatch.setattr(jobs, "now", lambda: clock[0])
    return lambda span: clock.__setitem__(0, clock[0] + span + timedelta(seconds=1))


def test_a_double_click_makes_one_job_and_it_is_claimed_once(connection):
    job_id = jobs.add(connection, "lab.run", ADMIN, "P", b"{}")
    assert jobs.add(connection, "lab.run", ADMIN, "P", b"{}") == job_id
    jobs.claim(connection, jobs.next_waiting(connection, training=False))
    assert jobs.next_waiting(connection, training=False) is None


def test_a_silent_workers_job_is_retried_and_its_late_answer_is_ignored(connection, wait):
    job_id = jobs.add(connection, "lab.run", ADMIN, "P", b"{}")
    first = jobs.claim(connection, job_id)
    for state in (State.RUNNING, State.WAITING):
        wait(jobs.LEASE)
        jobs.recover(connection)
        assert jobs.find(connection, job_id).state == state
    second = jobs.claim(connection, job_id)
    jobs.finish(connection, first, b"1")
    jobs.finish(connection, second, b"2")
    assert jobs.stored(connection, job_id, "result") == b"2"


def test_a_worker_that_was_only_held_up_keeps_its_job(connection, wait):
    claim = jobs.claim(connection, jobs.add(connection, "lab.run", ADMIN, "P", b"{}"))
    for _ in range(3):
        wait(10 * jobs.LEASE)
        jobs.recover(connection)
        jobs.report(connection, claim, 0.5, "Working")
    assert jobs.held_claims(connection) == {claim}


def test_a_job_that_keeps_killing_its_worker_fails_but_restarts_of_the_server_do_not_count(connection):
    job_id = jobs.add(connection, "lab.run", ADMIN, "P", b"{}")
    for crashed in [False] * 5 + [True] * jobs.MOST_ATTEMPTS:
        assert jobs.find(connection, job_id).state == State.WAITING
        jobs.release(connection, jobs.claim(connection, job_id), crashed)
    assert "cut off 3 times" in jobs.find(connection, job_id).error


def test_a_program_is_not_trained_twice_at_once(connection):
    jobs.claim(connection, jobs.add(connection, "training.train", ADMIN, "P", b"{}"))
    jobs.add(connection, "training.train_if_stale", ADMIN, "P", b"{}")
    other = jobs.add(connection, "training.train", ADMIN, "Q", b"{}")
    assert jobs.next_waiting(connection, training=True) == other


def test_finished_jobs_keep_no_arguments_and_go_after_a_day(connection, wait):
    job_id = jobs.add(connection, "lab.run", ADMIN, "P", b'{"secret": 1}')
    jobs.finish(connection, jobs.claim(connection, job_id), b"1")
    assert b"secret" not in jobs.stored(connection, job_id, "arguments")
    wait(jobs.KEPT_FOR)
    jobs.forget_old(connection)
    assert jobs.find(connection, job_id) is None
