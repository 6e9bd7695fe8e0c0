import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import make_url, text

from app.services import accounts, backups, erasure, history, notes, privacy, sign_in, training
from app.services.access import Caller
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from db import backups as copies
from db import restoring
from db.database import Database
from tests.build import store
from tests.contents import contents, traces
from tests.files import stored, upload

pytestmark = pytest.mark.both_engines

NAME = "Quillon Zebrawood"
FILE = f"id,name,course,grade\n4711,{NAME},MAT101,A\n4711,{NAME},MAT102,B\n4712,Student Two,MAT101,C"
OLD_PASSWORD, NEW_PASSWORD = "four unrelated words", "five more unrelated words"


def ids(admin):
    return stored(admin).students.id.tolist()


def test_a_restore_revives_no_student_account_or_password_and_keeps_the_newer_log(
    admin, tmp_path, quick_hashes
):
    upload(admin, FILE)
    notes.add_note(admin, "4712", "Test", f"Works with {NAME}.", shared=False)
    for name in ("removed", "disabled", "changed"):
        link = accounts.invite(admin, User(name, Role.ADVISOR), "").link
        sign_in.with_link(admin.db, link.partition("token=")[2], OLD_PASSWORD)
    backups.back_up(admin, tmp_path / "earlier")
    erasure.erase(admin, "4711")
    accounts.remove_account(admin, "removed")
    accounts.set_disabled(admin, "disabled", True)
    accounts.change_password(Caller(admin.db, User("changed", Role.ADVISOR)), OLD_PASSWORD, NEW_PASSWORD)
    upload(admin, "id,course,grade\n4713,MAT101,B")
    now, log = contents(admin.db)["accounts"], privacy.search_log(admin)

    backups.restore(admin, tmp_path / "earlier")

    assert ids(admin) == ["4712"]
    assert contents(admin.db)["accounts"] == now
    assert privacy.search_log(admin)[1:] == log
    assert NAME.encode() not in traces(admin.db)
    assert erasure.holdings(admin, "4711").erased


def test_a_new_database_takes_a_backups_accounts_log_and_erasures(admin, tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'lost.db'}")) as lost:
        earlier = Caller(lost, admin.user)
        upload(earlier, FILE)
        accounts.invite(earlier, User("head", Role.ADVISOR), "")
        erasure.erase(earlier, "4711")
        backups.back_up(earlier, tmp_path / "saved")
    accounts.invite(admin, User("first", Role.ADMIN), "")
    backups.restore(admin, tmp_path / "saved")
    assert accounts.get_account(admin, "head") and erasure.holdings(admin, "4711").erased
    assert len(privacy.search_log(admin, action="invited")) == 2


def test_a_later_backup_over_an_earlier_one_brings_its_erasures_and_accounts(admin, tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'lost.db'}")) as lost:
        earlier = Caller(lost, admin.user)
        upload(earlier, FILE)
        accounts.invite(earlier, User("dismissed", Role.ADVISOR), "")
        backups.back_up(earlier, tmp_path / "monday")
        erasure.erase(earlier, "4711")
        accounts.remove_account(earlier, "dismissed")
        backups.back_up(earlier, tmp_path / "friday")
    for day in ("monday", "friday"):
        replaced = backups.restore(admin, tmp_path / day)
    assert NAME.encode() not in replaced.read_bytes() + traces(admin.db)
    upload(admin, FILE)
    assert ids(admin) == ["4712"]
    assert accounts.get_account(admin, "dismissed") is None


def test_a_restore_brings_back_no_mention_that_was_struck_and_strikes_no_other(admin, tmp_path):
    upload(admin, FILE)
    for note in ("Copied from Quillon.", "Room 4711 is free."):
        notes.add_note(admin, "4712", "Test", note, shared=False)
    backups.back_up(admin, tmp_path / "earlier")
    copied, _room = erasure.holdings(admin, "4711").mentions
    erasure.erase(admin, "4711", strike=[copied.key])
    backups.restore(admin, tmp_path / "earlier")
    texts = {note.text for note in notes.private_notes(admin, "4712", "Test")}
    assert texts == {"Copied from (erased).", "Room 4711 is free."}


def test_a_name_typed_without_its_accents_is_a_possible_mention(admin):
    upload(admin, FILE.replace(NAME, "José Núñez"))
    notes.add_note(admin, "4712", "Test", "Lives with Jose Nunez.", shared=False)
    [mention] = erasure.holdings(admin, "4711").mentions
    assert mention.words == ("Jose", "Nunez")


def test_a_student_who_is_only_in_an_automatic_copy_is_erased_there_with_the_models(admin):
    store(admin.db, simulate("Test", 120))
    training.train(admin, "Test")
    upload(admin, FILE)
    copy = copies.keep_copy(admin.db, "restore-1")
    history.undo(admin)
    assert erasure.holdings(admin, "4711").copies == 1
    erasure.erase(admin, "4711")
    assert NAME.encode() not in copy.read_bytes()
    with restoring.opened(admin.db, copy) as kept:
        assert (len(contents(kept)["students"]), contents(kept)["models"]) == (121, [])


def test_a_damaged_copy_is_named_and_holds_nothing_up(admin, gradepath):
    upload(admin, FILE)
    damaged, sound = (copies.keep_copy(admin.db, f"restore-{number}") for number in (1, 2))
    damaged.write_bytes(damaged.read_bytes()[:9000])
    result = gradepath("erase", "--student", "4711", "--yes")
    assert (result.exit_code, ids(admin)) == (0, ["4712"])
    assert f"{damaged} is damaged" in result.stderr
    assert NAME.encode() not in sound.read_bytes()


def test_possible_mentions_are_listed_and_the_chosen_ones_struck_in_the_copies_too(admin, gradepath):
    upload(admin, FILE)
    notes.add_note(admin, "4711", "Test", "Quillon came by.", shared=False)
    for note in ("Copied from quillon (4711).", "Room 4711 is free.", f"Met {NAME}.", "Call 47111."):
        notes.add_note(admin, "4712", "Test", note, shared=False)
    copy = copies.keep_copy(admin.db, "restore-1")
    copied, room = erasure.holdings(admin, "4711").mentions
    assert (copied.words, room.words) == (("quillon", "4711"), ("4711",))
    assert copied.key in gradepath("erase", "--student", "4711").stdout
    with pytest.raises(GradepathError, match="Nothing was erased"):
        erasure.erase(admin, "4711", strike=["wrong"])

    assert "Room 4711" in gradepath("erase", "--student", "4711", "--yes", "--strike", copied.key).stdout
    assert [note.text for note in notes.private_notes(admin, "4712", "Test")] == [
        "Call 47111.",
        "Met (erased).",
        "Room 4711 is free.",
        "Copied from (erased) ((erased)).",
    ]
    assert b"quillon" not in copy.read_bytes().lower()


def test_what_each_engine_keeps_behind_the_scenes_is_cleaned_or_reported(admin, engine, monkeypatch):
    upload(admin, FILE)
    if engine == "sqlite":
        monkeypatch.setattr("db.copies._READER_PATIENCE_MS", 50)
        with closing(sqlite3.connect(admin.db.file, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM grades").fetchall()
            [warning] = erasure.erase(admin, "4711").warnings
        assert warning.startswith("Another program is reading")
        assert erasure.erase(admin, "4711").warnings == []
        assert NAME.encode() not in traces(admin.db)
        return

    def statistics():
        with admin.db.read() as connection:
            return repr(connection.execute(text("SELECT * FROM pg_stats WHERE schemaname = 'public'")).all())

    with admin.db.write() as connection:
        connection.exec_driver_sql("ANALYZE")
    assert NAME in statistics()
    respelled = make_url(admin.db.url).set(host="localhost").render_as_string(hide_password=False)
    with closing(Database(respelled)) as same:
        copy = copies.keep_copy(same, "restore-1")
    erasure.erase(admin, "4711")
    assert NAME not in statistics()
    assert NAME.encode() not in copy.read_bytes()


def test_imports_pass_an_erased_student_over_until_they_are_allowed_again(admin, gradepath):
    upload(admin, FILE)
    erasure.erase(admin, "4711")
    summary = upload(admin, FILE)
    assert [(row.row, row.reason) for row in summary.skipped] == [
        (2, "The student was erased"),
        (3, "The student was erased"),
    ]
    assert "Passed over 2 rows about erased students" in " ".join(summary.notes)
    with pytest.raises(GradepathError, match="was erased"):
        upload(admin, f"id,name,program\n4711,{NAME},Latin", program="")
    assert ids(admin) == ["4712"]
    assert NAME.encode() not in traces(admin.db)

    assert gradepath("erase", "--student", "4711", "--allow-again").exit_code == 0
    assert upload(admin, FILE).skipped == []
    assert ids(admin) == ["4711", "4712"]


def test_a_table_with_no_ids_brings_no_erased_student_back_and_gives_nobody_their_id(admin):
    outcomes = "Mode,Target\n1,Dropout\n1,Graduate\n2,Graduate"
    upload(admin, outcomes)
    erasure.erase(admin, "Test-00003")
    assert [(row.row, row.reason) for row in upload(admin, outcomes).skipped] == [
        (4, "The student was erased")
    ]
    upload(admin, "Mode,Target\n1,Dropout\n1,Dropout", without_ids="add")
    assert ids(admin) == ["Test-00001", "Test-00002", "Test-00004", "Test-00005"]


@pytest.mark.parametrize("spelling", ["4711.0", "'4711", " 4711 "])
def test_an_erased_id_is_known_as_a_spreadsheet_writes_it(admin, spelling):
    upload(admin, FILE)
    erasure.erase(admin, "4711")
    upload(admin, FILE.replace("4711", spelling))
    assert ids(admin) == ["4712"]
