from core.simulate import simulate
from tests.build import store


def test_a_backtest_runs_as_a_job_and_its_answer_outlasts_a_reload(view, admin, run_jobs):
    store(admin.db, simulate("P", 300))
    page = view("accuracy", admin)
    term = page.selectbox[0].value
    next(button for button in page.button if button.label == "Test the advice").click().run()
    assert next(
        button for button in view("accuracy", admin).button if button.label == "Test the advice"
    ).disabled
    run_jobs()
    assert page.run().main.subheader[0].value.startswith(f"After {term}, Gradepath")
    assert not view("accuracy", admin).main.info

    store(admin.db, simulate("P", 310))
    assert "records have changed" in view("accuracy", admin).main.info[0].value
