import os
import signal

import pytest

from app.services import jobs, privacy
from app.services.jobs import State
from app.worker.dispatcher import Dispatcher
from core.plain import to_json
from core.simulate import simulate
from db import jobs as stored_jobs
from harness.servers import wait_until
from tests.build import store
from tests.processes import CHORES

pytestmark = pytest.mark.both_engines


@pytest.fixture
def until(db):
    """Let two workers, as of two servers, go on until the condition holds."""
    workers = [Dispatcher(db, CHORES) for _ in range(2)]

    def step_and_check(condition):
        for worker in workers:
            worker.step()
        return condition()

    yield lambda condition: wait_until(lambda: step_and_check(condition))
    for worker in workers:
        worker.stop()


@pytest.fixture
def holding(admin, until, tmp_path):
    with admin.db.write() as connection:
        job_id = stored_jobs.add(
            connection, "chores.hold", admin.user, "", to_json({"folder": str(tmp_path)})
        )
    until(lambda: jobs.status(admin, job_id).doing == "Holding")
    return job_id


def processes(folder):
    return [int(file.stem) for file in folder.glob("*.pid")]


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_long_job_runs_once_and_holds_up_no_training(admin, until, holding, tmp_path):
    store(admin.db, simulate("Simulated", 20), by="registrar")
    until(lambda: jobs.training_status(admin, "Simulated") is None)
    assert [entry.username for entry in privacy.search_log(admin, action="trained")] == ["registrar"]
    (tmp_path / "go").touch()
    until(lambda: jobs.status(admin, holding).state == State.DONE)
    assert len(processes(tmp_path)) == 1


def test_a_killed_job_is_done_again(admin, until, holding, tmp_path):
    os.kill(processes(tmp_path)[0], signal.SIGKILL)
    (tmp_path / "go").touch()
    until(lambda: jobs.status(admin, holding).state == State.DONE)
    assert len(processes(tmp_path)) == 2


def test_cancelling_ends_the_process(admin, until, holding, tmp_path):
    jobs.cancel(admin, holding)
    until(lambda: is_gone(processes(tmp_path)[0]))
    assert jobs.status(admin, holding).state == State.CANCELLED
