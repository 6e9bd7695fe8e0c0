import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import event

from core.errors import GradepathError
from db import settings
from db.connections import StorageError
from db.database import Database


def counter(connection):
    return settings.load_for_site(connection, "counter", int) or 0


def test_a_write_that_fails_leaves_nothing(db):
    with pytest.raises(ZeroDivisionError), db.write() as connection:
        settings.save_for_site(connection, "counter", 1)
        raise ZeroDivisionError
    with db.read() as connection:
        assert counter(connection) == 0


def test_a_reader_neither_waits_for_a_writer_nor_sees_it_midway(db):
    with db.read() as reader:
        with db.write() as writer:
            settings.save_for_site(writer, "counter", 1)
            assert counter(reader) == 0
        assert counter(reader) == 0
    with db.read() as reader:
        assert counter(reader) == 1


def test_writers_take_turns_and_lose_no_update(db):
    def add():
        for _ in range(10):
            with db.write() as connection:
                settings.save_for_site(connection, "counter", counter(connection) + 1)

    threads = [threading.Thread(target=add) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with db.read() as connection:
        assert counter(connection) == 40


def test_bookkeeping_waits_for_no_lock_and_is_written_by_closing_time(db):
    db.start_writer()
    with db.write():
        db.write_later(lambda connection: settings.save_for_site(connection, "counter", 7))
    db.close()
    with db.read() as connection:
        assert counter(connection) == 7


def test_the_files_are_readable_only_by_their_owner(tmp_path):
    file = tmp_path / "new" / "records.db"
    db = Database(f"sqlite:///{file}")
    with db.write() as connection:
        settings.save_for_site(connection, "counter", 1)
    assert {path.name: path.stat().st_mode & 0o777 for path in file.parent.iterdir()} == dict.fromkeys(
        ["records.db", "records.db-wal", "records.db-shm", "records.db-turn"], 0o600
    )
    db.close()
    file.chmod(0o644)
    Database(f"sqlite:///{file}").close()
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "url", ["records.db", "sqlite://", "mysql://me:secret@localhost/x", "postgresql://h:port/x"]
)
def test_an_address_that_cannot_work_is_explained(url):
    with pytest.raises(GradepathError, match="must look like sqlite:///"):
        Database(url)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    file = tmp_path / "grades.csv"
    file.write_text("student_id,course,grade\n" * 50)
    with pytest.raises(StorageError, match="not a database"):
        Database(f"sqlite:///{file}")
    assert file.read_text() == "student_id,course,grade\n" * 50


def test_an_unreachable_server_is_explained_without_its_password(tmp_path):
    with pytest.raises(StorageError, match="could not be used") as raised:
        Database(f"postgresql://me:hunter2@/records?host={tmp_path}")
    assert "hunter2" not in str(raised.value)


def test_no_write_can_begin_while_another_commits_and_so_may_checkpoint(tmp_path):
    """That race corrupts a database in SQLite before 3.51.3."""
    db = Database(f"sqlite:///{tmp_path / 'records.db'}")
    free = []

    @event.listens_for(db.engine, "checkin")
    def after_the_commit(*_):
        with closing(sqlite3.connect(tmp_path / "records.db-turn", timeout=0, isolation_level=None)) as other:
            try:
                other.execute("BEGIN IMMEDIATE")
                free.append(True)
            except sqlite3.OperationalError:
                free.append(False)

    with db.write() as connection:
        settings.save_for_site(connection, "counter", 1)
    with db.read():
        pass
    assert free == [False, True]
