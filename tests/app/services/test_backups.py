import sqlite3
from contextlib import closing

import pytest

from app.services import accounts, backups, demo, privacy, sign_in
from app.services.access import Caller
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from db import backups as files
from db import restoring
from db.database import Database
from harness.servers import sign_in_token
from tests.build import store
from tests.contents import contents


@pytest.fixture
def backup(admin, tmp_path):
    store(admin.db, simulate("Simulated", 30))
    accounts.invite(admin, User("head", Role.ADVISOR, programs=frozenset({"Simulated"})), "")
    backups.back_up(admin, tmp_path / "a.backup")
    return tmp_path / "a.backup"


@pytest.mark.both_engines
def test_a_restore_puts_everything_back_under_a_reader_and_keeps_what_was_there(admin, backup):
    db, before = admin.db, contents(admin.db)
    store(db, simulate("Later", 10))
    cookie, later = sign_in_token(db, admin.user), contents(db)
    with db.read() as reader:
        assert sign_in.find(reader, cookie)
        kept = backups.restore(admin, backup)
        assert sign_in.find(reader, cookie)
    assert contents(db) == before | {"accounts": later["accounts"]}
    with db.read() as reader:
        assert sign_in.find(reader, cookie) is None
    assert privacy.search_log(admin)[0].action == "restored a backup"
    with restoring.opened(db, kept) as old:
        assert contents(old)["students"] == later["students"]


@pytest.mark.both_engines
def test_a_backup_is_private_and_leaves_out_a_write_under_way(admin, tmp_path):
    store(admin.db, simulate("Simulated", 30))
    with admin.db.write() as writer:
        writer.exec_driver_sql("DELETE FROM students")
        files.back_up(admin.db, tmp_path / "b.backup")
    assert (tmp_path / "b.backup").stat().st_mode & 0o777 == 0o600
    with restoring.opened(admin.db, tmp_path / "b.backup") as copy:
        assert len(contents(copy)["students"]) == 30


@pytest.mark.parametrize("damage", ["text", "empty", "cut short", "newer"])
def test_a_bad_backup_changes_nothing(admin, backup, damage):
    if damage == "newer":
        with closing(sqlite3.connect(backup)) as connection, connection:
            connection.execute("UPDATE alembic_version SET version_num = '9999'")
    else:
        whole = backup.read_bytes()
        backup.write_bytes(
            {"text": b"a,b\n" * 999, "empty": b"", "cut short": whole[: len(whole) // 2]}[damage]
        )
    before = contents(admin.db)
    with pytest.raises(GradepathError, match="Nothing was changed"):
        backups.restore(admin, backup)
    assert contents(admin.db) == before


def test_real_records_cannot_be_restored_into_the_demo(admin, backup, tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'demo.db'}")) as simulated:
        demo.fill(simulated)
        with pytest.raises(GradepathError, match="takes no real records"):
            backups.restore(Caller(simulated, admin.user), backup)


def test_the_commands_overwrite_nothing_unasked(gradepath, db, backup):
    assert "exists already" in gradepath("backup", backup).stderr
    assert "the database itself" in gradepath("backup", db.file, "--overwrite").stderr
    assert "could not be written" in gradepath("backup", backup.parent / "missing" / "a.backup").stderr
    assert gradepath("backup", backup, "--overwrite").exit_code == 0
    assert "Add --yes" in gradepath("restore", backup).stderr
    assert "Restored 1 program" in gradepath("restore", backup, "--yes").stdout
