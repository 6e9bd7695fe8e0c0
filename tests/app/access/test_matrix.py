"""Every service against every kind of caller. Each area lists its calls in a calls_*.py beside this file."""

import csv
import inspect
import io
import re
import shutil
import sys
from contextlib import closing, suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from app.services import access, training
from app.services.access import ROLES, SERVICES, Caller, Forbidden, service_name
from app.services.downloads import Download
from core.errors import GradepathError, NotEnoughHistory
from core.records.records import Status
from core.simulate import simulate
from core.users import Role, User
from db.database import Database
from tests.build import store

access.register_all()
CALLS = {
    name: call
    for file in sorted(Path(__file__).parent.glob("calls_*.py"))
    for name, call in import_module(f"tests.app.access.{file.stem}").CALLS.items()
}

RECORDS = simulate("Simulated", 200)
_people = RECORDS.students
_people.name[:] = "=" + _people.name  # A spreadsheet would run these.
_ours = (
    (_people.status == Status.ENROLLED) & (_people.advisor == "advisor1") & (_people.cohort == "Fall 2024")
)
STUDENT = _people.id[_ours][0]
ADMIN = User("admin", Role.ADMIN)
# Who may see the student; who may see only others of that program; who has nothing to do with the program.
ENTITLED = [
    ADMIN,
    User("advisor1", Role.ADVISOR),
    User("head", Role.ADVISOR, programs=frozenset({"Simulated"})),
    User("student", Role.STUDENT, STUDENT),
]
NEIGHBOURS = [User("advisor2", Role.ADVISOR), User("classmate", Role.STUDENT, _people.id[-1])]
STRANGERS = [
    User("head2", Role.ADVISOR, programs=frozenset({"Other"})),
    User("visitor", Role.STUDENT, "X0001"),
]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('world') / 'world.db'}")) as db:
        store(db, RECORDS)
        store(db, simulate("Other", 10, prefix="X"))
        training.train(Caller(db, ADMIN), "Simulated")
    return db.file


@pytest.fixture
def attempt(original, tmp_path, quick_hashes):
    """Make a service's call as this user, in a world of its own."""
    numbers = count()

    def run(name, user):
        folder = tmp_path / str(next(numbers))
        folder.mkdir()
        with closing(Database(f"sqlite:///{shutil.copy(original, folder)}")) as db:
            world = SimpleNamespace(
                program="Simulated", student_id=STUDENT, admin=Caller(db, ADMIN), tmp_path=folder
            )
            try:
                return CALLS[name][1](Caller(db, user), world)
            except NotEnoughHistory as answer:
                return answer

    return run


def spelled_out(value):
    with np.printoptions(threshold=sys.maxsize):
        return repr(value)


def formulas_in(answer):
    if not (isinstance(answer, Download) and answer.media_type.startswith("text/csv")):
        return []
    rows = csv.reader(io.StringIO(answer.content.decode("utf-8-sig")))
    return [cell for row in rows for cell in row if cell.startswith("=")]


def test_no_page_shares_a_cache_or_a_file_between_users():
    sources = Path(access.__file__).parents[1].rglob("*.py")
    shared = re.compile(r"\.(cache_data|cache_resource|download_button)\b")
    assert [file.name for file in sources if shared.search(file.read_text(encoding="utf-8"))] == []


def test_every_service_is_listed_with_its_roles():
    assert {name: set(roles.split()) for name, (roles, _) in CALLS.items()} == ROLES


def test_whatever_takes_a_caller_is_a_service():
    unchecked = [
        service_name(function)
        for name, module in list(sys.modules.items())
        if name.startswith("app.services.") and module is not access
        for function in vars(module).values()
        if inspect.isfunction(function)
        and function.__module__ == name
        and not function.__name__.startswith("_")
        and list(inspect.signature(function).parameters)[:1] == ["caller"]
        and SERVICES.get(service_name(function)) is not function
    ]
    assert unchecked == []


@pytest.mark.parametrize("name", sorted(CALLS))
def test_a_service_answers_those_entitled_and_tells_nobody_else_of_the_student(name, attempt):
    roles, parameters = CALLS[name][0].split(), inspect.signature(SERVICES[name]).parameters
    of_one_student = (
        "student_id" in parameters and parameters["student_id"].default is inspect.Parameter.empty
    )
    for user in ENTITLED + NEIGHBOURS + STRANGERS:
        if user.role not in roles:
            # Refused before it looks at its arguments or at the database.
            with pytest.raises(Forbidden):
                SERVICES[name](Caller(None, user))
        elif user in ENTITLED:
            assert not formulas_in(attempt(name, user))
        elif of_one_student or (user in STRANGERS and "program" in parameters):
            with pytest.raises(Forbidden):
                attempt(name, user)
        else:
            with suppress(GradepathError):
                assert STUDENT not in spelled_out(attempt(name, user)), user
