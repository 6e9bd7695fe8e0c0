import pytest
from click.testing import CliRunner

from app.cli import main
from app.services.access import Caller
from core.users import Role, User
from db.database import Database


@pytest.fixture
def database_url(tmp_path, monkeypatch):
    url = f"sqlite:///{tmp_path / 'test.db'}"
    monkeypatch.setenv("GRADEPATH_DATABASE_URL", url)
    return url


@pytest.fixture
def db(database_url):
    database = Database(database_url)
    yield database
    database.engine.dispose()


@pytest.fixture
def admin(db):
    return Caller(db, User("admin", Role.ADMIN))


@pytest.fixture
def gradepath(database_url):
    """Run the command line on this test's database."""
    return lambda *arguments: CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
