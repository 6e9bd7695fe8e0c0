"""`import --from`, against a registrar's database on either engine, and the two whole universities."""

import json
import sqlite3
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import make_url

from db import programs
from tests.build import real_file
from tests.contents import traces

SECRET = "hunter2hunter2"
TABLE = """
    CREATE TABLE marks (student_id TEXT, course TEXT, grade TEXT, credits NUMERIC(4, 2), term DATE);
    INSERT INTO marks VALUES ('007', 'MAT101', 'A', 3, '2024-01-15'), ('007', 'CHM101', 'C', 1.5, '2024-01-15'),
        ('007', 'ART101', NULL, NULL, '2024-09-15');
"""
QUERY = "SELECT * FROM marks WHERE course LIKE '%101' AND course <> ':a'"


@pytest.fixture(params=["sqlite", "postgresql"])
def registrar(request, tmp_path):
    if request.param == "sqlite":
        with closing(sqlite3.connect(tmp_path / "registrar.db")) as connection:
            connection.executescript(TABLE)
        return f"sqlite:///{tmp_path / 'registrar.db'}"
    url = request.getfixturevalue("postgres_server")
    with psycopg.connect(url) as connection:
        connection.execute(f"DROP TABLE IF EXISTS marks; {TABLE}")
    address = make_url(url)
    return address.set(password=address.password or SECRET).render_as_string(hide_password=False)


def test_a_query_is_imported_and_undone_and_its_password_is_kept_nowhere(registrar, gradepath, db):
    result = gradepath("import", "--from", registrar, "--query", QUERY, "--program", "P", "--snapshot")
    assert "1 student and 3 grades" in result.stdout
    assert json.loads(gradepath("transcript", "--student", "007", "--json").stdout)["gpa"] == "3.33"
    assert SECRET.encode() not in traces(db)
    assert gradepath("undo").exit_code == 0
    with db.read() as connection:
        assert programs.names(connection) == []


@pytest.mark.parametrize(
    "query", ["DELETE FROM marks RETURNING *", "SELECT 1; COMMIT; DELETE FROM marks", "SELECT * FROM nowhere"]
)
def test_a_query_that_writes_or_fails_is_refused_in_a_line(registrar, gradepath, query):
    refused = gradepath("import", "--from", registrar, "--query", query, "--program", "P")
    assert refused.exit_code == 1
    assert SECRET not in refused.output and refused.stderr.count("\n") == 1
    assert "3 grades" in gradepath("import", "--from", registrar, "--query", QUERY, "--program", "P").stdout


@pytest.mark.parametrize(
    "address",
    [
        f"postgresql://me:{SECRET}@/records?host={{}}",
        f"postgresql://me:x@{SECRET}@/records?host={{}}",
        f"unknown://me:{SECRET}@/records",
        f"not a URL {SECRET}",
        "sqlite:///{}/missing.db",
    ],
)
def test_an_address_that_cannot_be_read_is_refused_without_its_password(gradepath, tmp_path, address):
    refused = gradepath("import", "--from", address.format(tmp_path), "--query", QUERY)
    assert (refused.exit_code, SECRET in refused.output) == (1, False)
    assert not (tmp_path / "missing.db").exists()


def test_a_file_or_a_query_is_needed(gradepath):
    assert "both --from and --query" in gradepath("import", "--query", QUERY).stderr


def imported(gradepath, name, *options):
    result = gradepath("import", real_file(name), *options, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_uits_roster_and_grades_go_in_unedited_and_make_next_to_no_graduates(gradepath):
    imported(gradepath, "uit-2017/roster.csv", "--scale", "0-10")
    summary = imported(gradepath, "uit-2017/grades.csv")
    assert (summary["students"], summary["grades"], summary["skipped"]) == (1950, 46260, [])
    assert sum(program["statuses"]["graduated"] for program in summary["programs"]) < 19


def test_midfields_three_files_go_in_with_each_student_in_one_of_85_majors(gradepath):
    assert len(imported(gradepath, "midfield-b/terms.csv")["programs"]) == 85
    imported(gradepath, "midfield-b/degrees.csv")
    summary = imported(gradepath, "midfield-b/students.csv", "--map", "group=sex")
    statuses = [program["statuses"] for program in summary["programs"]]
    assert sum(own["enrolled"] + own["graduated"] + own["left"] for own in statuses) == 16176
    assert 8991 <= sum(own["graduated"] for own in statuses) < 9040, "next to none are presumed"
