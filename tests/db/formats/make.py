"""`python -m tests.db.formats.make` keeps a small simulated database of the present format.

Run it for each new migration, and again if that changes before its release.
Never remake the file of a format that has been released.
"""

import gzip
import json
import tempfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from click.testing import CliRunner

from app.cli import main
from app.services import accounts, caseload, contacts, lab, notes, plans, sign_in, training
from app.services.access import Caller
from core.lab.setup import Setup
from core.simulate import simulate
from core.users import Role, User
from db import backups, migrations
from db.database import Database
from tests.build import store
from tests.contents import contents

FOLDER = Path(__file__).parent
PROGRAM, STUDENT, PASSWORD = "Simulated", "S0121", "four unrelated words"


def answers(url):
    """What no later release may change: the records, and what follows from them by arithmetic."""

    def ask(*arguments):
        result = CliRunner().invoke(
            main, arguments, env={"GRADEPATH_DATABASE_URL": url}, catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result.stdout

    transcript = json.loads(ask("transcript", "--student", STUDENT, "--json"))
    [plan] = json.loads(ask("plan", "--program", PROGRAM, "--student", STUDENT, "--target", "3", "--json"))
    return {"gpa": transcript["gpa"], "terms": len(transcript["terms"]), "needs": plan["required_average"]}


def fill(db, folder):
    admin = Caller(db, User("admin", Role.ADMIN))
    store(db, simulate(PROGRAM, 150))
    sign_in.with_link(db, sign_in.first_admin_link(db), PASSWORD, "admin")
    accounts.invite(admin, User("advisor1", Role.ADVISOR, programs=frozenset({PROGRAM})), "")
    (folder / "later.csv").write_text("student_id,course,grade,term\nS0150,MAT215,B,Spring 2027\n")
    arguments = ["import", str(folder / "later.csv"), "--program", PROGRAM]
    assert CliRunner().invoke(main, arguments, env={"GRADEPATH_DATABASE_URL": db.url}).exit_code == 0
    lab.compare(admin, PROGRAM, Setup(1, "high-low", models=("tree-gini",), folds=2))
    training.train(admin, PROGRAM)
    plans.agree_plan(admin, STUDENT, Decimal(3), PROGRAM, (), 0)
    notes.add_note(admin, STUDENT, PROGRAM, "Agreed on a plan.", shared=True)
    contacts.log_contact(admin, caseload.caseload(admin).students[0].standing.student_id, PROGRAM, "met")


if __name__ == "__main__":
    revision = migrations.revisions()[-1]
    with tempfile.TemporaryDirectory() as name, closing(Database(f"sqlite:///{name}/made.db")) as made:
        fill(made, Path(name))
        backups.back_up(made, Path(name) / "copy")
        (FOLDER / f"{revision}.db.gz").write_bytes(gzip.compress((Path(name) / "copy").read_bytes(), mtime=0))
        expected = {"rows": {table: len(rows) for table, rows in contents(made).items()}, **answers(made.url)}
        (FOLDER / f"{revision}.json").write_text(json.dumps(expected, indent=2, sort_keys=True) + "\n")
