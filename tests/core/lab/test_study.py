from dataclasses import replace

import numpy as np
import pytest

from core.errors import GradepathError
from core.lab.results import SECTIONS, Run
from core.lab.setup import MODELS, Setup
from core.lab.study import run_study
from core.plain import from_json, to_json
from core.records.ledger import Ledger
from tests.core.lab.samples import QUICK, scored, simulated, table

SETUP = Setup(2, treatments=("vote",), **QUICK)


@pytest.fixture(scope="module")
def run():
    return run_study(simulated(), SETUP)


def test_a_run_has_every_model_and_section_and_leads_with_the_best(run):
    assert {score.name for score in run.scores} == set(MODELS)
    assert tuple(dict.fromkeys(table.section for table in run.tables)) == SECTIONS
    assert run.headline.startswith(
        f"{MODELS[run.scores[0].name]} is best: right for {run.scores[0].accuracy:.1%}"
    )
    assert all(score.accuracy > run.baseline for score in run.scores)
    assert all(len(row) == len(table.columns) for table in run.tables for row in table.rows)


def test_a_run_is_plain_data_and_holds_no_student(run):
    stored = to_json(run)
    assert from_json(stored, Run) == run
    assert not any(student.encode() in stored for student in simulated().records.students.id)


def test_the_same_set_up_gives_the_same_run_whatever_the_order_of_students(run):
    records = simulated().records
    assert run_study(Ledger(records.take(np.arange(len(records))[::-1])), SETUP) == run


def test_the_confusion_matrix_adds_up_to_the_accuracy(run):
    counts = np.array([row[1:6] for row in table(run, "Confusion matrix", run.scores[0].name).rows])
    assert (counts.sum(), counts.trace() / counts.sum()) == (run.tested, run.scores[0].accuracy)


def test_the_forecast_reads_classes_in_the_german_direction():
    assert run_study(simulated(scale="german"), Setup(2, models=("forecast",), **QUICK)).scores[0].kappa > 0.6


def test_the_forecast_sees_no_score_that_was_left_out():
    random = np.random.default_rng(0)
    gpas = random.uniform(2, 4, 150)
    ledger, setup = (
        scored(gpas, answer=gpas, noise=random.random(150)),
        Setup(1, "high-low", models=("forecast",)),
    )
    assert run_study(ledger, setup).scores[0].accuracy > 0.9
    assert run_study(ledger, replace(setup, predictors=("noise",))).scores[0].accuracy < 0.65


def test_completion_has_the_forecast_and_says_how_many_leavers_are_found():
    run = run_study(
        simulated(1000), Setup(1, "completion", models=("forecast", "naive-bayes"), validation="k-fold")
    )
    found = table(run, "Sensitivity, training against test").by_column()
    sensitivity = dict(zip(found["Model"], found["Test"], strict=True))
    assert sensitivity["Majority baseline"] == 0 < min(sensitivity["Naive Bayes"], sensitivity["Forecast"])


def test_leaves_under_ten_students_show_no_figures():
    run = run_study(simulated(), Setup(2, models=("tree-gini",), min_leaf=2, **QUICK))
    students = table(run, "The tree as rules", "tree-gini").by_column()["Students"]
    assert None in students and min(filter(None, students)) >= 10


def test_progress_only_rises_and_can_stop_the_run():
    seen = []

    def progress(done, _doing):
        seen.append(done)
        if done > 0.9:
            raise GradepathError("Cancelled")

    with pytest.raises(GradepathError, match="Cancelled"):
        run_study(simulated(), Setup(1, models=("bagging",), treatments=("oversample",), **QUICK), progress)
    assert len(seen) > 5 and seen == sorted(seen)
