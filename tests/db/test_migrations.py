import shutil
import signal
import subprocess
import sys

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import CheckConstraint, create_engine, inspect

from core.errors import GradepathError
from core.simulate import simulate
from db import attempts, backups, migrations, restoring
from db.connections import Connections, StorageError
from db.database import Database
from db.migrations import tables_0002
from db.schema import all_tables, made_on
from tests.build import store
from tests.contents import contents

NEXT = f"{len(migrations.revisions()) + 1:04}"


@pytest.fixture
def next_release(tmp_path):
    """Gives the folder of a release with one more migration, which ends with the given line."""

    def make(last_line="pass"):
        folder = shutil.copytree(migrations.FOLDER, tmp_path / "migrations")
        (folder / "versions" / f"{NEXT}_later.py").write_text(
            "import os\nfrom alembic import op\n"
            f"revision, down_revision = {NEXT!r}, {migrations.revisions()[-1]!r}\n"
            "def upgrade():\n"
            "    op.execute('CREATE TABLE later AS SELECT * FROM students')\n"
            "    op.execute(\"UPDATE students SET name = name || '!'\")\n"
            f"    {last_line}\n"
        )
        return folder

    return make


def open_elsewhere(url, folder):
    code = (
        "import pathlib, sys; from db import migrations; from db.database import Database\n"
        "migrations.FOLDER = pathlib.Path(sys.argv[2]); Database(sys.argv[1]); print('alembic' in sys.modules)"
    )
    return subprocess.Popen([sys.executable, "-c", code, url, folder], stdout=subprocess.PIPE, text=True)


def test_the_migrations_build_exactly_the_declared_tables(database_url):
    empty = Connections(database_url)
    is_made = made_on(empty.engine.dialect.name)
    with empty.write() as connection:
        command.upgrade(migrations.alembic_config(connection), "head")
        context = MigrationContext.configure(
            connection, opts={"compare_type": True, "include_object": is_made}
        )
        assert compare_metadata(context, all_tables()) == []
        for table in all_tables().sorted_tables:
            made = {check["name"] for check in inspect(connection).get_check_constraints(table.name)}
            assert made == {rule.name for rule in table.constraints if isinstance(rule, CheckConstraint)}
    assert tables_0002.GRADES_VIEW == attempts.GRADES_VIEW


def test_a_current_database_opens_without_importing_alembic(tmp_path):
    url = f"sqlite:///{tmp_path / 'current.db'}"
    Database(url).close()
    assert open_elsewhere(url, migrations.FOLDER).communicate()[0].strip() == "False"


def test_a_migration_is_preceded_by_a_private_backup_that_restores(db, next_release, monkeypatch):
    store(db, simulate("Simulated", 20))
    before = contents(db)
    with monkeypatch.context() as later:
        later.setattr(migrations, "FOLDER", next_release())
        Database(db.url).close()
    assert len(contents(db)["later"]) == 20
    [copy] = backups.kept_copies(db)
    assert copy.stat().st_mode & 0o777 == 0o600
    with restoring.opened(db, copy) as old:
        assert contents(old)["students"] == before["students"]


def test_remaking_a_table_keeps_the_rows_that_refer_to_it(tmp_path, next_release, monkeypatch):
    url = f"sqlite:///{tmp_path / 'old.db'}"
    store(Database(url), simulate("Simulated", 20))
    remake = "with op.batch_alter_table('programs') as table: table.alter_column('revision', nullable=True)"
    monkeypatch.setattr(migrations, "FOLDER", next_release(remake))
    db = Database(url)
    assert len(contents(db)["students"]) == 20
    with db.write() as connection:
        connection.exec_driver_sql("DELETE FROM programs")
    assert contents(db)["students"] == []


def test_a_database_from_a_newer_release_is_refused_untouched(db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = contents(db)
    with pytest.raises(GradepathError, match="newer release"):
        Database(db.url)
    assert contents(db) == before


def test_another_applications_database_is_refused(tmp_path):
    url = f"sqlite:///{tmp_path / 'other.db'}"
    with create_engine(url).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE students (name TEXT)")
    with pytest.raises(GradepathError, match="not Gradepath's"):
        Database(url)


def test_a_process_killed_in_a_migration_leaves_the_old_format(db, next_release):
    store(db, simulate("Simulated", 20))
    before = contents(db)
    assert open_elsewhere(db.url, next_release("os.kill(os.getpid(), 9)")).wait() == -signal.SIGKILL
    assert contents(db) == before


def test_a_disk_that_fills_in_a_migration_leaves_the_old_format(tmp_path, next_release, monkeypatch):
    db = Database(f"sqlite:///{tmp_path / 'full.db'}")
    store(db, simulate("Simulated", 20))
    before = contents(db)
    fill = "op.execute('PRAGMA max_page_count=1'); op.execute('UPDATE later SET name = zeroblob(999999)')"
    monkeypatch.setattr(migrations, "FOLDER", next_release(fill))
    with pytest.raises(StorageError, match="disk is full"):
        Database(db.url)
    assert contents(db) == before


def test_two_processes_that_start_together_migrate_once(db, next_release):
    store(db, simulate("Simulated", 20))
    folder = next_release("import time; time.sleep(0.5)")
    assert [process.wait() for process in [open_elsewhere(db.url, folder) for _ in range(2)]] == [0, 0]
    assert all("!" in row and "!!" not in row[:60] for row in contents(db)["students"])
