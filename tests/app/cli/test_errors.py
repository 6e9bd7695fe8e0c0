"""What the machine or the person gets wrong ends in one line, and not in a traceback."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import make_url

from core.errors import GradepathError
from core.simulate import simulate
from db.database import Database
from db.programs import programs
from tests.build import store
from tests.files import upload

GRADES = "id,name,course,grade\n1,Nguyễn Ễ,MAT101,A"


def run(*arguments, prelude="", **environment):
    code = f"{prelude}\nfrom app.cli import main; main()"
    return subprocess.run(
        [sys.executable, "-c", code, *arguments], env=os.environ | environment, capture_output=True
    )


@contextmanager
def other_database(server, options):
    name = f"other_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name} {options}")
        connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'x'")
        yield make_url(server).set(database=name), connection
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")
        connection.execute(f"DROP ROLE {name}")


def refusal(url):
    with pytest.raises(GradepathError) as refused:
        Database(url.render_as_string(hide_password=False))
    return str(refused.value)


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_postgresql_database_that_is_not_in_utf8_is_refused(postgres_server, encoding):
    with other_database(postgres_server, f"ENCODING {encoding} LOCALE 'C' TEMPLATE template0") as (url, _):
        assert f"is in {encoding}" in refusal(url)


def test_a_postgresql_database_that_cannot_be_written_says_why(postgres_server):
    with other_database(postgres_server, "") as (url, connection):
        assert "lacks a right" in refusal(url.set(username=url.database, password="x"))
        connection.execute(f"ALTER DATABASE {url.database} SET default_transaction_read_only = on")
        assert "read-only" in refusal(url)


@pytest.mark.both_engines
@pytest.mark.parametrize("damage", [b"\xff\x00", b"[]", b'{"policy": 1}'])
def test_a_damaged_program_is_named_by_any_command_and_by_a_backup(admin, gradepath, tmp_path, damage):
    upload(admin, GRADES)
    with admin.db.write() as connection:
        connection.execute(programs.update().values(definition=damage, revision="damaged" + damage.hex()))
    for command in (["transcript", "--student", "1"], ["backup", tmp_path / "copy"]):
        assert "The stored program Test is damaged" in gradepath(*command).stderr
    assert "is damaged" in gradepath("restore", tmp_path / "copy", "--yes").stderr


def test_an_argument_that_is_not_utf8_is_refused(database_url):
    result = run("transcript", "--student", b"Jos\xe9")
    assert result.returncode == 2
    assert "“Jos?” is not UTF-8" in result.stderr.decode()


def test_redirected_output_is_utf8_whatever_the_code_page(admin):
    upload(admin, GRADES)
    assert "Nguyễn Ễ" in run("transcript", "--student", "1", PYTHONIOENCODING="cp1252").stdout.decode()


HUGE = "9" * 30


@pytest.mark.parametrize(
    "arguments",
    [
        ["roadmap", "--year", HUGE],
        ["roadmap", "--year", 1, "--student", "S0150", "--as-of", HUGE],
        ["roadmap", "--year", 1, "--target", "1e-999999"],
        ["plan", "--target", "1e-999999"],
        ["forecast", "--target", "1e999999"],
        ["report", "--year", HUGE, "--out", "a.zip"],
        ["report", "--most", HUGE, "--out", "a.zip"],
        ["compare", "--year", HUGE],
        ["compare", "--year", 1, "--folds", HUGE],
    ],
)
def test_a_huge_or_tiny_number_is_refused(db, gradepath, arguments):
    store(db, simulate("Simulated", 150))
    result = gradepath(*arguments, "--program", "Simulated")
    assert result.exit_code != 0
    assert "Error: " in result.stderr


def test_a_written_file_is_private_and_a_failed_one_leaves_the_older_as_it_was(admin, gradepath, tmp_path):
    store(admin.db, simulate("Simulated", 30))
    assert gradepath("report", "--student", "S0030", "--out", tmp_path / "a.pdf").exit_code == 0
    assert (tmp_path / "a.pdf").stat().st_mode & 0o777 == 0o600

    (folder := tmp_path / "exports").mkdir()
    (folder / "a.csv").write_text("older")
    full_disk = (
        "import app.cli.records as command, resource, signal; write = command.write_file\n"
        "def limited(*arguments):\n"
        "    signal.signal(signal.SIGXFSZ, signal.SIG_IGN); resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))\n"
        "    write(*arguments)\n"
        "command.write_file = limited"
    )
    result = run("export", "--program", "Simulated", "--out", folder / "a.csv", prelude=full_disk)
    assert b"could not be written" in result.stderr
    assert {file.name: file.read_text() for file in folder.iterdir()} == {"a.csv": "older"}
