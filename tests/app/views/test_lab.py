import pytest
from streamlit.testing.v1 import AppTest

from app.services import lab
from app.services.access import Caller
from core.lab.results import SECTIONS
from core.lab.setup import Setup
from core.records.ledger import Ledger
from core.users import Role, User
from tests.build import store
from tests.core.lab.samples import QUICK, scored, simulated


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception


@pytest.fixture
def run_id(db, admin):
    store(db, simulated().records)
    return lab.compare(admin, "Test", Setup(2, models=("tree-gini", "bagging"), **QUICK)).id


def test_a_table_of_scores_runs_in_the_background_and_leads_with_a_sentence(db, admin, view, run_jobs):
    store(db, scored([2.2] * 30 + [3.2] * 30, exam=range(60)).records)
    app = view("lab", admin)
    app.multiselect[0].set_value(["naive-bayes"])
    press(app, "Run")
    assert lab.saved_runs(admin, "Test") == []
    run_jobs()
    assert any("Naive Bayes is right for" in text.value for text in app.run().markdown)


def test_a_reloaded_page_still_follows_its_own_run_and_can_cancel_it(db, admin, view, run_jobs):
    store(db, simulated().records)
    press(view("lab", admin), "Run")
    another_admins = view("lab", Caller(db, User("other", Role.ADMIN)))
    assert "Cancel" not in [button.label for button in another_admins.button]
    press(view("lab", admin), "Cancel")
    run_jobs()
    assert lab.saved_runs(admin, "Test") == []


def test_a_mistyped_cut_is_named_and_starts_nothing(admin, run_id, view):
    app = view("lab", admin)
    app.text_input[0].set_value("two")
    press(app, "Run")
    assert "not a list of GPAs" in app.error[0].value
    assert "lab-job-Test" not in app.session_state


@pytest.mark.parametrize("section", SECTIONS)
def test_only_the_open_tab_is_drawn(admin, run_id, view, section):
    run = lab.get_run(admin, "Test", run_id)
    expected = [t.title for t in run.tables if t.section == section and t.model in ("", run.scores[0].name)]
    assert [title.value for title in view("lab", admin, {"lab-tab": section}).subheader] == expected


def panel_text(caller, student):
    def script(caller, ledger):
        from app.components.lab.published import class_tree_panel

        class_tree_panel(caller, "Test", ledger)

    app = AppTest.from_function(
        script, args=(caller, Ledger(simulated().records.take([student]))), default_timeout=60
    )
    app.session_state["class-tree-panel"] = True
    assert not app.run().exception
    return " ".join(text.value for text in app.markdown)


def test_a_published_tree_shows_staff_a_students_path_and_students_nothing(db, admin, run_id):
    advisor, student = (
        Caller(db, User("advisor1", Role.ADVISOR)),
        Caller(db, User("s", Role.STUDENT, "S0001")),
    )
    assert panel_text(advisor, 0) == ""
    lab.publish_tree(admin, "Test", run_id, "tree-gini")
    assert "past students for whom" in panel_text(advisor, 0)
    assert "The path stops at" in panel_text(advisor, 399)
    assert panel_text(student, 0) == ""


def test_a_run_that_another_admin_deleted_meanwhile_takes_no_other_with_it(admin, run_id, view):
    newer = lab.compare(admin, "Test", Setup(2, models=("naive-bayes",), **QUICK))
    assert len({run.title for run in lab.saved_runs(admin, "Test")}) == 2
    app = view("lab", admin)
    lab.delete_run(admin, "Test", newer.id)
    lab.delete_run(admin, "Test", newer.id)
    press(app, f"Delete run {newer.id}")
    assert not app.error
    assert [run.id for run in lab.saved_runs(admin, "Test")] == [run_id]


def test_a_late_click_on_a_dropped_rule_drops_no_other(admin, run_id, view):
    for index in (0, 1):
        lab.adopt_rule(admin, "Test", run_id, index)
    first, second = lab.adopted(admin, "Test").rules
    app = view("lab", admin)
    lab.drop_rule(admin, "Test", first.name)
    press(app, "Drop")
    assert lab.adopted(admin, "Test").rules == (second,)
