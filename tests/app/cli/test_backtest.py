import json

from app.services import backtest
from core.simulate import simulate
from db import models
from tests.build import store
from tests.files import upload


def test_a_backtest_scores_each_kind_of_advice_and_changes_nothing(admin, gradepath):
    store(admin.db, simulate("P", 700))
    with admin.db.read() as connection:
        revision = models.university_revision(connection)
    found = json.loads(gradepath("backtest", "--term", "spring 2024", "--json").stdout)
    assert found["term"] == "Spring 2024"
    assert 0 < found["leaving"]["left"] < found["leaving"]["students"]
    assert found["forecast"]["miss"] < found["forecast"]["baseline_miss"]
    assert found["courses"]["taken"] > 0.5 * found["courses"]["named"]
    with admin.db.read() as connection:
        assert models.university_revision(connection) == revision
        assert models.stale_programs(connection) == ["P"]


def test_the_latest_term_is_too_early_to_tell(admin, gradepath):
    store(admin.db, simulate("P", 150))
    latest = backtest.past_terms(admin)[0]
    assert json.loads(gradepath("backtest", "--term", latest, "--json").stdout)["leaving"] is None
    assert "The queue: Too early to tell." in gradepath("backtest", "--term", latest, "--program", "P").stdout


def test_a_program_that_had_no_student_yet_had_no_advice(admin, gradepath):
    rows = "student_id,program,course,grade,term\ns1,Old,A1,A,Fall 2020\ns2,New,B1,B,Fall 2022"
    upload(admin, rows, program="")
    assert (
        gradepath("backtest", "--term", "Fall 2020", "--program", "New").stdout.count("No advice then") == 4
    )


def test_a_mistaken_request_says_what_is_wrong(admin, gradepath):
    upload(admin, "student_id,course,grade\ns1,CALC,A")
    assert "needs records with dated terms" in gradepath("backtest", "--term", "Fall 2020").stderr
    store(admin.db, simulate("P", 30))
    assert "The latest are " in gradepath("backtest", "--term", "Fall 1900").stderr
    assert "Choose from: P" in gradepath("backtest", "--term", "Fall 2020", "--program", "Q").stderr
