import json

import pytest

from app.services.forecasts import Audience, set_audience
from core.records.ledger import Ledger
from core.records.records import Status
from core.simulate import simulate
from tests.build import store

RECORDS = simulate("P", 80)


def test_it_trains_and_covers_every_enrolled_student_or_one(db, gradepath):
    store(db, RECORDS)
    rows = json.loads(gradepath("forecast", "--program", "P", "--target", "3,3", "--json").stdout)
    assert [row["student"] for row in rows] == RECORDS.students.id[
        RECORDS.students.status == Status.ENROLLED
    ].tolist()
    assert all(
        row["low"] <= row["gpa"] <= row["high"] and 0 <= row["chance"] <= 1
        for row in rows
        if row["comparable"]
    )
    last = rows[-1]
    (one,) = json.loads(
        gradepath("forecast", "--program", "P", "--student", last["student"], "--json").stdout
    )
    assert one == last | {"chance": None}
    span = f"{last['low']:.2f} to {last['high']:.2f}"
    assert span in gradepath("forecast", "--program", "P", "--student", last["student"]).stdout
    assert span in gradepath("forecast", "--program", "P", "--target", "3.3").stdout


def test_a_degree_class_is_the_target_of_its_weakest_gpa(db, gradepath):
    store(db, RECORDS)
    weakest = RECORDS.program.policy.degree_classes["B"]
    by_class = gradepath("forecast", "--program", "P", "--target", "B", "--json")
    by_number = gradepath("forecast", "--program", "P", "--target", str(weakest), "--json")
    assert by_class.exit_code == 0
    assert json.loads(by_class.stdout) == json.loads(by_number.stdout)


def test_a_graduate_gets_the_gpa_that_they_graduated_with(db, gradepath):
    store(db, RECORDS)
    graduate = RECORDS.take(RECORDS.students.status == Status.GRADUATED).take([0])
    done = gradepath(
        "forecast", "--program", "P", "--student", graduate.students.id[0], "--target", "1", "--json"
    )
    (row,) = json.loads(done.stdout)
    assert (
        row["low"] == row["high"] == pytest.approx(Ledger(graduate).gpas[0], abs=1e-4) and row["chance"] == 1
    )


def test_refusals_name_their_cause_and_print_no_json(db, admin, gradepath):
    store(db, simulate("P", 20))

    def refusal(*options):
        done = gradepath("forecast", "--program", "P", "--json", *options)
        assert done.exit_code and not done.stdout
        return done.stderr

    assert "at least 30 graduates" in refusal()
    assert "off the scale" in refusal("--target", "7")
    assert "no student with the ID" in refusal("--student", "nobody")
    set_audience(admin, "P", Audience.NOBODY)
    assert "switched off" in refusal()
