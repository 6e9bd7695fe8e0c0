import csv
import io
import subprocess
import sys
from dataclasses import replace

import pytest

from app.services import jobs, lab
from core.errors import GradepathError
from core.lab.setup import Setup
from db import models
from tests.build import store
from tests.core.lab.samples import simulated

SETUP = Setup(1, models=("tree-gini", "naive-bayes"), folds=2)
ODD_TITLE = "<b>Bold</b> & [a](b)"


@pytest.fixture
def run_id(db, admin):
    records = simulated().records
    courses = tuple(
        replace(course, title=ODD_TITLE, code=f"={course.code}") for course in records.program.courses
    )
    store(db, replace(records, program=replace(records.program, courses=courses)))
    return lab.compare(admin, "Test", SETUP).id


def rules_in_force(db):
    with db.read() as connection:
        return lab.adopted_rules(connection, "Test")


@pytest.mark.both_engines
def test_a_saved_set_up_runs_again_as_a_job_to_the_same_results(admin, run_id, run_jobs):
    first = lab.get_run(admin, "Test", run_id)
    job = jobs.submit(admin, lab.compare, program="Test", setup=first.setup)
    run_jobs()
    again = jobs.result(admin, job)
    assert [saved.id for saved in lab.saved_runs(admin, "Test")] == [again.id, run_id]
    assert lab.get_run(admin, "Test", again.id) == first
    assert lab.score_names(admin, "Test") == ["entrance_exam", "school_average"]


def test_a_cancelled_run_saves_nothing(admin, run_id, run_jobs):
    jobs.cancel(admin, jobs.submit(admin, lab.compare, program="Test", setup=SETUP))
    run_jobs()
    assert len(lab.saved_runs(admin, "Test")) == 1


def test_adopting_and_dropping_a_rule_change_the_caseloads_rules(db, admin, run_id, run_jobs):
    run_jobs()
    rule = lab.get_run(admin, "Test", run_id).indicators[0]
    for _ in range(2):
        lab.adopt_rule(admin, "Test", run_id, 0)
    lab.delete_run(admin, "Test", run_id)
    assert rules_in_force(db) == (rule,)
    with db.read() as connection:
        assert models.stale_programs(connection) == ["Test"]
    lab.drop_rule(admin, "Test", rule.name)
    assert rules_in_force(db) == ()


def test_a_change_of_scale_ends_what_was_adopted(db, admin, run_id):
    lab.adopt_rule(admin, "Test", run_id, 0)
    lab.publish_tree(admin, "Test", run_id, "tree-gini")
    store(db, simulated(scale="german").records)
    assert (rules_in_force(db), lab.adopted(admin, "Test").tree) == ((), None)
    with pytest.raises(GradepathError, match="scale has changed"):
        lab.adopt_rule(admin, "Test", run_id, 0)


@pytest.mark.parametrize(
    ("change", "message"), [({"min_leaf": 2}, "under 10 students"), ({"shuffle": True}, "shuffled")]
)
def test_a_tree_that_exposes_students_or_means_nothing_is_not_published(admin, run_id, change, message):
    with pytest.raises(GradepathError, match=message):
        lab.publish_tree(admin, "Test", lab.compare(admin, "Test", replace(SETUP, **change)).id, "tree-gini")


def test_the_csv_has_every_cell_unrounded_and_no_formula(admin, run_id):
    run, content = lab.get_run(admin, "Test", run_id), lab.run_csv(admin, "Test", str(run_id)).content
    lines = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    results = [line for line in lines if line["section"] != "Summary"]
    assert len(results) == sum(len(table.rows) * (len(table.columns) - 1) for table in run.tables)
    assert float(results[0]["value"]) == run.scores[0].accuracy
    assert not any(cell.startswith("=") for line in lines for cell in line.values())


def test_the_report_has_every_table_and_the_tree_and_keeps_titles_as_text(admin, run_id):
    page = lab.run_report(admin, "Test", str(run_id)).content.decode()
    assert page.count("<table>") == len(lab.get_run(admin, "Test", run_id).tables) + 1
    assert page.count("<svg") == 1
    assert "&lt;b&gt;Bold" in page and "<b>" not in page


@pytest.mark.parametrize("wanted", ["99", "one", ""])
def test_a_run_that_does_not_exist_is_named(admin, run_id, wanted):
    with pytest.raises(GradepathError, match="no saved run"):
        lab.run_csv(admin, "Test", wanted)


def test_reading_a_run_a_tree_or_a_rule_needs_no_scikit_learn(admin, run_id):
    lab.adopt_rule(admin, "Test", run_id, 0)
    script = f"""
import sys, app.components.lab.results, app.components.lab.form
from app.cli.common import admin
from app.services import lab
assert lab.run_report(admin(), "Test", "{run_id}") and lab.adopted(admin(), "Test").rules
print(sorted({{"sklearn", "scipy"}} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
