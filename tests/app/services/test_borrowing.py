import json

import pytest

from app.services import borrowing
from app.services.forecasts import model_card
from app.services.training import train, train_if_stale
from core.records.presets import PRESETS
from core.simulate import simulate
from db import models
from tests.build import store


def stale(db):
    with db.read() as connection:
        return models.stale_programs(connection)


@pytest.mark.both_engines
def test_the_university_is_fitted_once_for_all_small_programs_on_its_scale(db, admin, monkeypatch):
    fits = []
    fit = borrowing.train_university
    monkeypatch.setattr(borrowing, "train_university", lambda ledgers: fits.append(1) or fit(ledgers))
    store(db, simulate("Large", 250, prefix="L"))
    store(db, simulate("German", 20, policy=PRESETS["german"], prefix="G"))
    for name in "ABC":
        store(db, simulate(name, 20, prefix=name))
    missing = {name: " ".join(train(admin, name)) for name in stale(db)}
    assert len(fits) == 1
    assert [name for name, text in missing.items() if "A forecast needs" in text] == ["German"]
    assert model_card(admin, "C")[0].model.source.programs == 4
    assert stale(db) == []


def test_a_small_program_gains_a_forecast_when_a_large_one_arrives_and_says_whose_it_is(
    db, admin, gradepath, view
):
    store(db, simulate("Small", 20))
    train(admin, "Small")
    store(db, simulate("Vast", 250, prefix="V"))
    train_if_stale(admin, "Vast")
    assert stale(db) == ["Small"]
    rows = json.loads(gradepath("forecast", "--program", "Small", "--json").stdout)
    assert {(row["borrowed"], row["outcome"]) for row in rows} == {(True, "final")}
    assert "borrowed from 2 programs" in gradepath("forecast", "--program", "Small").stdout
    assert (
        "borrowed from 2 programs"
        in view("accuracy", admin, {"accuracy-part": "Model card"}, program="Small").main.info[0].value
    )
