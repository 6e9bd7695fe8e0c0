from dataclasses import replace

import numpy as np
import pytest

from core.lab import models
from core.lab.sample import draw_sample
from core.lab.setup import MODELS, TREATMENTS, Setup
from core.lab.splits import folds
from core.lab.study import run_study
from core.lab.validation import tuned, validate
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import Status
from tests.build import listed_course, records_of
from tests.core.lab.samples import QUICK, filled, scored, simulated, table

GPAS = [3.7, 3.2, 2.7, 2.2, 1.7]


@pytest.mark.parametrize(
    ("train", "test", "baseline"),
    [([2, 22, 38, 8, 2], [0, 23, 31, 10, 1], "47.69%"), ([1, 41, 46, 14, 4], [0, 31, 54, 18, 1], "51.92%")],
)
def test_the_papers_cohorts_give_the_papers_baselines(train, test, baseline):
    gpas = np.repeat(GPAS * 2, train + test)
    ledger = scored(gpas, cohort=["2005"] * sum(train) + ["2006"] * sum(test), exam=range(len(gpas)))
    run = run_study(ledger, Setup(2, models=("naive-bayes",)))
    assert (run.validation, run.tested, f"{run.baseline:.2%}") == ("cohorts", sum(test), baseline)


def test_with_shuffled_outcomes_no_model_beats_the_baseline():
    run = run_study(
        simulated(600), Setup(2, "high-low", shuffle=True, tune=True, validation="k-fold", **QUICK)
    )
    assert {score.name for score in run.scores} == set(MODELS)
    assert [score.accuracy for score in run.scores] == pytest.approx([run.baseline] * len(MODELS), abs=0.08)
    assert run.headline.startswith("No model is clearly better")


def test_neither_selecting_from_noise_nor_oversampling_it_beats_the_baseline():
    """Done before the split, picking 5 of 150 columns, or copying a small class, would flatter both."""
    random = np.random.default_rng(0)
    noise = {f"s{index}": random.normal(size=120) for index in range(150)}
    setup = Setup(
        1, models=("naive-bayes", "nearest-neighbours"), treatments=tuple(TREATMENTS), keep=5, **QUICK
    )
    run = run_study(scored([2.2] * 54 + [3.2] * 66, **noise), replace(setup, shuffle=True))
    after = np.array([row[2:] for row in table(run, "Accuracy before and after").rows])
    assert after.shape == (2, len(TREATMENTS))
    assert after.max() < run.baseline + 0.08
    assert after.mean() == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("treatment", ["", *TREATMENTS])
def test_nothing_about_the_test_students_reaches_a_learner(treatment, monkeypatch):
    sample, _ = draw_sample(simulated(), Setup(2))
    split, lessons = folds(sample.y, 3, 0)[0], []
    tested = np.isin(sample.rows, split.test)
    changed = replace(
        sample, x=np.where(tested[:, None], -9, sample.x), value=np.where(tested, 0, sample.value)
    )

    def spy(train, setup):
        lessons.append((train.x.tolist(), train.y.tolist(), setup.neighbours))
        return lambda test: np.zeros(len(test), dtype=int)

    monkeypatch.setitem(models.LEARNERS, "nearest-neighbours", spy)
    for version in (sample, changed):
        validate(version, [split], ["nearest-neighbours"], Setup(2, tune=True), treatment)
    assert np.isnan(sample.x[split.train]).any()
    assert lessons[: len(lessons) // 2] == lessons[len(lessons) // 2 :]


def test_tuning_prefers_more_neighbours_for_noisy_grades():
    assert tuned("nearest-neighbours", filled(simulated()), Setup(2, tune=True)).neighbours > 1


def test_a_cohort_of_one_class_teaches_only_that_class():
    ledger = scored([3.2] * 50 + [3.2, 2.2] * 25, cohort=["2020"] * 50 + ["2021"] * 50, exam=range(100))
    run = run_study(ledger, Setup(1, models=("svm", "boosting", "tree-gini"), **QUICK))
    assert {score.accuracy for score in run.scores} == {0.5}


def test_undated_gaps_do_not_give_leavers_away():
    random, courses = np.random.default_rng(0), [listed_course(f"C{index}") for index in range(8)]
    rows = [
        (f"{n:03}", c.code, str(random.integers(50, 100)))
        for n in range(200)
        for c in courses[: 8 if n % 2 else 2]
    ]
    records = records_of(rows, PRESETS["0-100"], courses)
    people = replace(records.students, status=np.resize([Status.LEFT, Status.GRADUATED], 200))
    setup = Setup(
        1, "completion", models=("tree-gini", "naive-bayes", "random-forest", "nearest-neighbours"), **QUICK
    )
    assert run_study(Ledger(replace(records, students=people)), setup).scores[0].accuracy < 0.62
