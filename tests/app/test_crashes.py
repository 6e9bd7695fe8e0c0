"""Real kills, a real limit on the disk, and real processes side by side."""

import signal
from itertools import count

import pytest

from app.services import backups, leaving, training
from app.services.programs import get_program
from core.simulate import simulate
from db import students
from tests.build import store
from tests.contents import contents
from tests.processes import run_command, start_command


def grades_file(folder, name, students):
    rows = (f"{name}{s},C{c},{'ABC'[(s + c) % 3]},3,Fall 2024" for s in range(students) for c in range(8))
    (folder / f"{name}.csv").write_text("student_id,course,grade,credits,term\n" + "\n".join(rows))
    return folder / f"{name}.csv"


@pytest.fixture
def commands(admin, tmp_path):
    """Commands that each change much, on a database that is trained on older records."""
    store(admin.db, simulate("Simulated", 20))
    backups.back_up(admin, tmp_path / "a.backup")
    training.train(admin, "Simulated")
    store(admin.db, simulate("Simulated", 70))
    leaving.refit_if_stale(admin)  # A step of its own, which stands even if a program's training fails.
    return {
        "import": ["import", grades_file(tmp_path, "N", 2000), "--program", "Simulated"],
        "train": ["train", "--program", "Simulated"],
        "restore": ["restore", tmp_path / "a.backup", "--yes"],
    }


@pytest.mark.both_engines
@pytest.mark.parametrize("name", ["import", "train", "restore"])
def test_a_kill_in_the_middle_of_writing_leaves_the_old_state(db, commands, name):
    before = contents(db)
    for step in count():
        code = run_command(db, *commands[name], kill_at=3**step)
        if code != -signal.SIGKILL:
            break
        assert contents(db) == before
    assert step >= 2
    assert code == 0
    assert contents(db) != before


@pytest.mark.parametrize("name", ["import", "train"])
def test_a_full_disk_gives_one_clear_message_and_leaves_the_old_state(db, commands, name, tmp_path):
    with db.engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    before = contents(db)
    assert run_command(db, *commands[name], largest_file=40_000, errors=tmp_path / "errors") == 1
    assert (tmp_path / "errors").read_text().splitlines()[-1].endswith("that its disk has room.")
    assert contents(db) == before
    assert run_command(db, *commands[name]) == 0


@pytest.mark.both_engines
def test_two_imports_into_one_program_both_land_while_a_reader_sees_only_whole_ones(admin, tmp_path):
    db = admin.db
    store(db, simulate("Simulated", 20))
    imports = [
        start_command(db, "import", grades_file(tmp_path, name, 1000), "--program", "Simulated")
        for name in "AB"
    ]

    def size():
        program = get_program(admin, "Simulated").program
        with db.read() as connection:
            return len(students.load(connection, program))

    seen = set()
    while any(process.is_alive() for process in imports):
        seen.add(size())
    assert [process.exitcode for process in imports] == [0, 0]
    assert seen <= {20, 1020, 2020}
    assert size() == 2020
