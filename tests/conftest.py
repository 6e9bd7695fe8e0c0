import os
import sys
from pathlib import Path

import pytest
from argon2 import PasswordHasher
from click.testing import CliRunner

from app.cli import main
from app.services.access import Caller, register_all
from core.progress import unreported
from core.users import Role, User
from db.database import Database
from harness import postgres
from harness.servers import Server
from tests.skipping import missing

VIEWS = Path(__file__).parents[1] / "app" / "views"


@pytest.fixture(autouse=True)
def _own_surroundings(tmp_path, monkeypatch):
    """No test may reach the real data folder, or be steered by the developer's settings."""
    # Streamlit leaves the page as __main__, which a later test's new process would run again.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    for name in [name for name in os.environ if name.startswith("GRADEPATH_") and "_TEST_" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("app.config.user_data_path", lambda *_, **__: tmp_path / "gradepath")
    monkeypatch.setattr("db.backups.user_data_path", lambda *_, **__: tmp_path / "gradepath")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def pytest_configure(config):
    config.addinivalue_line("markers", "both_engines: run on PostgreSQL as well as on SQLite")


def pytest_generate_tests(metafunc):
    """Everything in tests/db runs on both engines, and so does whatever is marked."""
    in_db = metafunc.definition.path.parent == Path(__file__).parent / "db"
    if "engine" in metafunc.fixturenames and (
        in_db or metafunc.definition.get_closest_marker("both_engines")
    ):
        metafunc.parametrize("engine", ["sqlite", "postgresql"])


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres_server():
    if not postgres.is_available():
        missing(postgres.NOT_AVAILABLE)
    with postgres.server() as url:
        yield url


@pytest.fixture
def database_url(engine, tmp_path, monkeypatch, request):
    if engine == "sqlite":
        url = f"sqlite:///{tmp_path / 'test.db'}"
    else:
        url = postgres.empty_database(request.getfixturevalue("postgres_server"))
    monkeypatch.setenv("GRADEPATH_DATABASE_URL", url)
    return url


@pytest.fixture
def db(database_url):
    database = Database(database_url)
    yield database
    database.close()


@pytest.fixture
def admin(db):
    return Caller(db, User("admin", Role.ADMIN))


@pytest.fixture
def gradepath(database_url):
    """Run the command line on this test's database."""
    return lambda *arguments: CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)


@pytest.fixture
def quick_hashes(monkeypatch):
    monkeypatch.setattr(
        "app.services.sign_in._hasher", PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    )


@pytest.fixture
def run_jobs(db):
    """Do here and now what the server's worker would: every waiting job, and every training that is due."""
    from app.services.jobs import perform, queue_trainings
    from db import jobs

    def run():
        register_all()
        while True:
            with db.write() as connection:
                queue_trainings(connection)
                job_id = jobs.next_waiting(connection, False) or jobs.next_waiting(connection, True)
                claim = job_id and jobs.claim(connection, job_id)
            if not claim:
                return
            perform(db, job_id, claim, unreported)

    return run


@pytest.fixture
def view(monkeypatch):
    """`view("student", caller, id="S0001")` runs that page inside the app, and gives its AppTest."""
    import streamlit as st
    from streamlit.testing.v1 import AppTest

    from app.components import session
    from app.services.demo import is_simulated
    from app.web.site import Visit

    class Visits:
        def get(self, _key):
            return st.session_state["test-visit"]

    monkeypatch.setattr(session, "OPEN_VISITS", Visits())

    def run(name, caller, state=None, **query):
        with caller.db.read() as connection:
            simulated = is_simulated(connection)
        app = AppTest.from_file(str(VIEWS.parent / "main.py"), default_timeout=60)
        visit = Visit(caller, "", simulated, simulated, 0, 0, 0)
        for key, value in {"test-visit": visit, **(state or {})}.items():
            app.session_state[key] = value
        app.switch_page(f"views/{name}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception, app.exception[0].stack_trace
        return app

    return run


@pytest.fixture
def start_server(tmp_path):
    """`start_server(db)` or `start_server(command="demo")`, with any settings for its environment."""
    started = []

    def start(db=None, **settings):
        started.append(Server.start(tmp_path, db.url if db else "", **settings))
        started[-1].db = db
        return started[-1]

    yield start
    for server in started:
        server.stop()
