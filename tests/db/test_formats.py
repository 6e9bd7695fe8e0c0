"""A database of every format that was ever released must open whole, in place and as a backup."""

import gzip
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import pytest
from alembic import command
from sqlalchemy import MetaData

from app import config
from app.services import (
    backups,
    caseload,
    erasure,
    forecasts,
    history,
    imports,
    lab,
    lines,
    notes,
    plans,
    privacy,
    sign_in,
)
from app.services.access import Caller
from app.services.single_sign_on import with_claims
from core.caseload.standing import Filter, Section
from core.errors import GradepathError
from core.users import Role, User
from db import backups as copies
from db import migrations, restoring
from db.connections import Connections
from db.database import Database
from tests.contents import contents
from tests.db.formats.make import FOLDER, PASSWORD, PROGRAM, STUDENT, answers
from tests.files import stored, table_of

# What people wrote. Models and the caseload are made again by a training.
KEPT_TABLES = ("accounts", "imports", "lab_runs", "notes", "plans", "programs", "students")


@pytest.fixture(params=["in place", "restored"])
def open_sample(request, database_url, tmp_path):
    """Gives an admin of this test's database, once it holds the named sample."""
    opened = []

    def open_(name):
        file = tmp_path / "kept.backup"
        file.write_bytes(gzip.decompress((FOLDER / f"{name}.db.gz").read_bytes()))
        if request.param == "in place":
            lay_down(file, database_url, revision=name[:4])
        opened.append(Database(database_url))
        admin = Caller(opened[0], User("admin", Role.ADMIN))
        if request.param == "restored":
            backups.restore(admin, file)
        return admin

    yield open_
    opened[0].close()


def lay_down(file, url, revision):
    """The sample in its own format, on either engine."""
    sample, target = Connections(f"sqlite:///{file}"), Connections(url)
    with sample.read() as source, target.write() as connection:
        command.upgrade(migrations.alembic_config(connection), revision)
        own, new = MetaData(), MetaData()
        own.reflect(source)
        new.reflect(connection)
        for table in new.sorted_tables:
            if table.name != "alembic_version":
                copies.copy_rows(source, connection, own.tables[table.name], table)
                restoring.continue_numbering(connection, table)
    for each in (sample, target):
        each.engine.dispose()


@pytest.mark.parametrize("revision", migrations.revisions())
def test_a_kept_database_opens_with_its_records_plans_notes_and_accounts(revision, open_sample, gradepath):
    admin = open_sample(revision)
    expected = json.loads((FOLDER / f"{revision}.json").read_text())
    rows, found = expected.pop("rows"), contents(admin.db)
    assert [len(found[table]) for table in KEPT_TABLES] == [rows[table] for table in KEPT_TABLES]
    assert answers(admin.db.url) == expected
    assert sign_in.with_password(admin.db, "admin", PASSWORD, "")
    assert plans.agreed_plans(admin, STUDENT, PROGRAM)[0].plan.target == 3
    assert plans.follow_plan(admin, STUDENT, PROGRAM).versions
    assert notes.shared_notes(admin, STUDENT, PROGRAM)[0].text == "Agreed on a plan."
    assert lab.get_run(admin, PROGRAM, lab.saved_runs(admin, PROGRAM)[0].id)
    for arguments in (["roadmap", "--year", 1], ["forecast"]):
        assert gradepath(*arguments, "--program", PROGRAM).exit_code == 0
    [handled] = caseload.caseload(admin, chosen=Filter(section=Section.CONTACTED)).students
    outcome = "marked handled" if revision == "0001" else "met"
    assert (handled.latest.outcome, handled.latest.made_by) == (outcome, "admin")
    assert handled.standing.flags
    assert not handled.open_flags
    assert history.undo(admin).entry.id == 1


def test_single_sign_on_accounts_keep_their_students_however_the_issuer_was_typed(
    database_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("GRADEPATH_OIDC_ISSUER", "https://id.invalid/")
    monkeypatch.setenv("GRADEPATH_OIDC_CLIENT_ID", "gradepath")
    file = tmp_path / "kept.backup"
    file.write_bytes(gzip.decompress((FOLDER / "0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(file)) as old, old:
        old.executemany(
            "INSERT INTO accounts (key, username, role, programs, disabled, subject, signed_in_at) "
            "VALUES (?1, ?1, 'advisor', '[]', 0, ?2, ?3)",
            [
                ("plain", "https://id.invalid 1", "2026-01-01 00:00:00"),
                ("slashed", "https://id.invalid/ 2", "2026-01-01 00:00:00"),
                ("earlier", "https://id.invalid 3", "2026-01-01 00:00:00"),
                ("later", "https://id.invalid/ 3", "2026-02-01 00:00:00"),
            ],
        )
    lay_down(file, database_url, "0001")
    with closing(Database(database_url)) as db:
        for subject, username in (("1", "plain"), ("2", "slashed"), ("3", "later")):
            token = with_claims(db, config.provider(), {"sub": subject, "groups": ["gradepath-advisor"]})
            with db.read() as connection:
                assert sign_in.find(connection, token).user == User(username, Role.ADVISOR, linked=True)


def transcripts(gradepath, ids):
    def one(student):
        printed = json.loads(gradepath("transcript", "--student", student, "--json").stdout)
        terms = [
            [
                t["term"],
                t["gpa"],
                [[c["course"], c["grade"], c["credits"], c["counted"]] for c in t["courses"]],
            ]
            for t in printed["terms"]
        ]
        return [*terms, [printed["gpa"], printed["earned_credits"]]]

    return {student: one(student) for student in ids}


def test_several_programs_keep_their_transcripts_settings_log_and_undo_history(open_sample, gradepath):
    """The sample is simulated. It and its expected values were written by the release of format 0001."""
    admin = open_sample("0001-several")
    expected = json.loads((FOLDER / "0001-several.json").read_text())
    log = [entry for entry in privacy.search_log(admin, limit=None) if entry.action != "restored a backup"]
    assert len(log) == expected["log"]
    assert {entry.student_id for entry in log} == {"", "(erased)", "P0121"}
    assert transcripts(gradepath, expected["stored"]) == expected["stored"]
    assert stored(admin, "Art").students.scores["sat"][0] == 1200

    adopted = lab.adopted(admin, "Physik")
    assert (adopted.rules[0].text, adopted.tree is not None) == (expected["rule"], True)
    assert lines.get_lines(admin, "Physik").scholarship == Decimal("2.2")
    assert forecasts.get_audience(admin, "Physik") == "staff"
    assert list(caseload.saved_filters(Caller(admin.db, User("Advisor1", Role.ADVISOR)))) == ["Year 2"]
    same_headers = table_of("program,who,name,course,grade,credits,term,counted,score: sat\nArt,A3,,X1,A,,,,")
    assert imports.remembered_mapping(admin, same_headers).fields == {"student_id": "who"}

    for _ in range(6):
        history.undo(admin)
    assert transcripts(gradepath, expected["undone"]) == expected["undone"]
    # That release had dropped Art's half of the first import's trace.
    with pytest.raises(GradepathError, match="cannot be undone"):
        history.undo(admin)


def test_erasure_reaches_the_copy_that_was_kept_before_a_migration(database_url, tmp_path):
    file = tmp_path / "kept.backup"
    file.write_bytes(gzip.decompress((FOLDER / "0001-several.db.gz").read_bytes()))
    lay_down(file, database_url, "0001")
    with closing(Database(database_url)) as db:
        [copy] = copies.kept_copies(db)
        assert b"Student A1" in copy.read_bytes()
        erasure.erase(Caller(db, User("admin", Role.ADMIN)), "A1")
        assert b"Student A1" not in copy.read_bytes()
        with restoring.opened(db, copy) as kept:
            assert contents(kept)["attempts"] == contents(db)["attempts"]
