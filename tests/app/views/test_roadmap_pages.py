import pytest

from app.services.roadmaps import get_roadmap
from app.services.training import train
from core.simulate import simulate
from tests.build import store


def test_an_admin_tries_the_papers_splitting_value_and_publishes_it(db, admin, view):
    store(db, simulate("EE", 300))
    train(admin, "EE")
    page = view("accuracy", admin, {"accuracy-part": "Precision"})
    assert "graduates it never saw" in page.subheader[0].value
    page.session_state["accuracy-part"] = "Precision"
    page.number_input[0].set_value(77).run()
    assert get_roadmap(admin, "EE", 1)[1].splitting != 77
    page.session_state["accuracy-part"] = "Precision"
    next(button for button in page.button if button.label == "Publish this tree").click().run()
    assert not page.exception
    assert get_roadmap(admin, "EE", 1)[1].splitting == 77


@pytest.mark.parametrize("name", ["roadmaps", "accuracy"])
def test_with_too_little_history_a_page_says_what_is_missing(db, admin, view, name):
    store(db, simulate("EE", 40))
    train(admin, "EE")
    assert "at least 50 graduates" in view(name, admin, {"accuracy-part": "Precision"}).info[0].value
