import json
import subprocess
import sys
from decimal import Decimal

import pytest

from app.services import (
    accounts,
    erasure,
    forecasts,
    jobs,
    notes,
    plans,
    privacy,
    sign_in,
    students,
)
from app.services.access import Caller, log_access
from app.services.backups import backup_file
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from db import backups, models, restoring
from tests.build import store
from tests.contents import contents, traces

ID, NAME, EMAIL, USERNAME = "ZX-90210", "Quillon Zebrawood", "qz@mail.invalid", "qzebra"
STUDENT = User(USERNAME, Role.STUDENT, ID)
CLASSMATE = "S0060"


@pytest.fixture
def student(admin, gradepath, tmp_path, quick_hashes, run_jobs):
    """A student who has left a mark in every place that can hold one."""
    store(admin.db, simulate("Simulated", 60))
    for grade in "CB":
        file = tmp_path / f"{ID}.csv"
        others = "".join(f"N{n},,,MAT211,A,Fall 2026,enrolled\n" for n in range(10))
        own = f"{ID},{NAME},{EMAIL},MAT211,{grade},Fall 2026,enrolled\n"
        file.write_text(f"student_id,name,email,course,grade,term,status\n{own}{others}")
        assert gradepath("import", file, "--program", "Simulated").exit_code == 0
    link = accounts.invite(admin, STUDENT, "").link
    sign_in.with_link(admin.db, link.partition("token=")[2], "four unrelated words")
    caller = Caller(admin.db, STUDENT)
    jobs.submit(admin, backup_file)
    jobs.submit(admin, erasure.holdings, student_id=ID)
    run_jobs()
    plans.agree_plan(caller, ID, Decimal(3), "Simulated", (), 0)
    notes.add_note(admin, ID, "Simulated", "Agreed to see a tutor.", shared=True)
    notes.add_note(admin, ID, "Simulated", "Kept to ourselves.", shared=False)
    notes.add_note(
        admin, CLASSMATE, "Simulated", f"Studies with {NAME.upper()} ({ID}), not {ID}1.", shared=False
    )
    students.student_record(caller, ID, "Simulated")
    students.student_record(admin, ID, "Simulated")
    return caller


@pytest.mark.both_engines
def test_erasure_leaves_neither_id_nor_name_in_any_file_and_retrains(admin, student, gradepath):
    db = admin.db
    copy, entries = backups.keep_copy(db, "migration-0000"), len(privacy.search_log(admin))
    jobs.submit(admin, erasure.holdings, student_id=ID)
    assert "Add --yes" in gradepath("erase", "--student", ID).stderr
    assert NAME.encode() in traces(db)

    assert gradepath("erase", "--student", ID, "--yes").exit_code == 0

    left = (traces(db) + copy.read_bytes()).lower().replace(f"{ID}1".lower().encode(), b"")
    assert [mark for mark in (ID, NAME, EMAIL, USERNAME) if mark.lower().encode() in left] == []
    assert len(privacy.search_log(admin)) > entries
    assert (
        notes.private_notes(admin, CLASSMATE, "Simulated")[0].text
        == f"Studies with (erased) ((erased)), not {ID}1."
    )
    with db.read() as connection:
        assert models.stale_programs(connection) == []
    with restoring.opened(db, copy) as old:
        assert len(contents(old)["students"]) == len(contents(db)["students"]) == 70
    assert "Nothing is held" in gradepath("erase", "--student", f"{ID}0", "--yes").stderr


def test_a_view_that_is_logged_late_and_an_undone_import_bring_no_erased_student_back(
    admin, student, gradepath
):
    admin.db.start_writer()
    erasure.erase(admin, ID)
    log_access(student, "viewed something else", "Simulated", (ID,))
    admin.db.flush()
    assert gradepath("undo").exit_code == 0
    entry = privacy.search_log(admin, action="something else")[0]
    assert (entry.username, entry.student_id) == ("(erased)", "(erased)")
    assert NAME.encode() not in traces(admin.db)


def test_erasure_removes_what_a_killed_backup_left_behind(admin, tmp_path):
    store(admin.db, simulate("Simulated", 3))
    (folder := tmp_path / "backups").mkdir()
    dies_before_the_rename = (
        "import os, pathlib, sys; from db import restoring, backups, database; os.fsync = lambda _: os._exit(9); "
        "backups.back_up(database.Database(sys.argv[1]), pathlib.Path(sys.argv[2]))"
    )
    subprocess.run([sys.executable, "-c", dies_before_the_rename, admin.db.url, folder / "a"], check=False)
    [draft] = folder.glob("*/backup")
    assert b"S0001" in draft.read_bytes()
    erasure.erase(admin, "S0001")
    assert list(folder.iterdir()) == list(admin.db.file.parent.glob("*.scratch")) == []


def test_the_only_student_of_a_program_can_be_erased(db, gradepath):
    store(db, simulate("Simulated", 1))
    assert gradepath("erase", "--student", "S0001", "--yes").exit_code == 0
    assert b"S0001" not in traces(db)


def test_a_removed_account_leaves_no_name_behind_either(admin, student):
    accounts.remove_account(admin, USERNAME)
    erasure.erase(admin, ID)
    assert USERNAME.encode() not in traces(admin.db)


def test_a_student_downloads_all_of_their_data_but_no_secret_and_no_private_note(admin, student):
    content = privacy.own_data(student, ID).content.decode()
    data = json.loads(content)
    [record] = data["records"]
    assert (record["name"], record["grades"][0]["course"], record["grades"][0]["grade"]) == (
        NAME,
        "MAT211",
        "B",
    )
    assert [note["text"] for note in data["notes"]] == ["Agreed to see a tutor."]
    assert {"plans", "accounts", "audit", "standings"} <= data.keys()
    assert notes.WROTE_NOTE not in content, "two entries beside one shared note would betray the other"
    assert "argon2" not in content and CLASSMATE not in content
    notes.private_notes(admin, ID, "Simulated")
    forecasts.set_audience(admin, "Simulated", forecasts.Audience.STAFF)
    for maker in (student, admin):
        data = json.loads(privacy.own_data(maker, ID).content)
        assert "standings" not in data
        assert not any("note" in entry["action"] or "id" in entry for entry in data["audit"])
        assert "id" not in data["notes"][0]


@pytest.mark.both_engines
def test_the_log_says_who_saw_whom_once_per_view_and_every_time_for_an_export(admin):
    store(admin.db, simulate("Simulated", 20))
    advisor = Caller(admin.db, User("advisor1", Role.ADVISOR))
    for _ in range(3):
        log_access(advisor, "viewed record", "Simulated", ("S0001",))
        log_access(admin, "exported records", "Simulated")
    log_access(advisor, "viewed record", "Simulated", ("S0005",))

    def found(**search):
        return [(entry.username, entry.student_id) for entry in privacy.search_log(admin, **search)]

    assert found(student_id="S0001") == [("admin", "")] * 3 + [("advisor1", "S0001")]
    assert found(username="ADVISOR", days=1) == [("advisor1", "S0005"), ("advisor1", "S0001")]
    assert found(action="%") == []


@pytest.mark.parametrize("student_id", ["", "(erased)"])
def test_the_logs_own_markers_are_not_students(admin, student_id):
    log_access(admin, "viewed record", ids=("", "gone"))
    with pytest.raises(GradepathError, match="Nothing is held"):
        erasure.erase(admin, student_id)
