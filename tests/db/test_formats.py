"""A database of every format that was ever released must open whole."""

import gzip
import json

import pytest

from app.services import backups, caseload, imports, lab, notes, plans, sign_in
from db import migrations
from db.database import Database
from tests.contents import contents
from tests.db.formats.make import FOLDER, PASSWORD, PROGRAM, STUDENT, answers


@pytest.mark.parametrize("revision", migrations.revisions())
def test_a_kept_database_opens_with_its_records_models_plans_and_accounts(
    revision, admin, gradepath, tmp_path
):
    file = tmp_path / "kept.db"
    file.write_bytes(gzip.decompress((FOLDER / f"{revision}.db.gz").read_bytes()))
    expected = json.loads((FOLDER / f"{revision}.json").read_text())
    Database(f"sqlite:///{file}").close()
    backups.restore(admin, file)

    rows = expected.pop("rows")
    assert {table: len(found) for table, found in contents(admin.db).items() if table in rows} == rows
    assert answers(admin.db.url) == expected
    assert sign_in.with_password(admin.db, "admin", PASSWORD, "")
    assert plans.agreed_plans(admin, STUDENT, PROGRAM)[0].plan.target == 3
    assert notes.shared_notes(admin, STUDENT, PROGRAM)[0].text == "Agreed on a plan."
    assert caseload.caseload(admin).students
    assert lab.get_run(admin, PROGRAM, lab.saved_runs(admin, PROGRAM)[0].id)
    for command in (["roadmap", "--year", 1], ["forecast"]):
        assert gradepath(*command, "--program", PROGRAM).exit_code == 0
    assert imports.undo(admin).id == 1
