import json

import pytest

from core.lab.setup import MODELS
from tests.build import real_file, store
from tests.core.lab.samples import simulated

QUICK = ("--trees", 10, "--iterations", 5, "--folds", 2)


@pytest.fixture
def compare(db, gradepath):
    store(db, simulated().records)
    return lambda *options: gradepath("compare", "--program", "Test", "--year", 2, *QUICK, *options)


def test_json_has_the_baseline_and_every_model_and_progress_goes_elsewhere(compare):
    result = compare("--outcome", "class", "--cuts", "2.5,3", "--json")
    printed = json.loads(result.stdout)
    assert {model["name"] for model in printed["models"]} == set(MODELS)
    assert all(printed["baseline"] < model["accuracy"] <= 1 for model in printed["models"])
    assert "A from 3, B from 2.5, and C for the rest" in printed["notes"][1]
    assert "Fold 1" in result.stderr


def test_the_text_leads_with_the_sentence_and_files_are_written(compare, tmp_path):
    files = "--csv", tmp_path / "run.csv", "--report", tmp_path / "run.html"
    result = compare("--outcome", "high-low", "--model", "svm", "--treatment", "all", *files)
    assert result.stdout.startswith("Support vector machine is right for")
    assert "Vote of the trees" in result.stdout
    assert all("Vote of the trees" in path.read_text(encoding="utf-8") for path in files[1::2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--cuts", "two"), "not a list of GPAs"),
        (("--year", 9), "has 4 years"),
        (("--program", "Law"), "Choose from: Test"),
    ],
)
def test_a_mistake_is_one_message_and_no_output(compare, options, message):
    result = compare(*options, "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cs-letter-grades.csv", ("--scale", "4.0")),
        ("ufcg-transcripts.csv", ("--scale", "0-10", "--repeats", "all")),
    ],
)
def test_on_real_records_the_forecast_gets_about_four_in_five_classes_right(gradepath, name, options):
    assert gradepath("import", real_file(name), "--program", "Real", *options).exit_code == 0
    result = gradepath("compare", "--program", "Real", "--year", 2, "--model", "forecast", "--json")
    assert json.loads(result.stdout)["models"][0]["accuracy"] > 0.77
