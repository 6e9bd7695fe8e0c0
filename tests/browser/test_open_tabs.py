"""A tab that was left open stops showing what its reader may no longer see."""

import pytest
from playwright.sync_api import expect

from app.services import erasure, forecasts
from app.services.training import train
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store

ID = "S0137"


@pytest.fixture(autouse=True)
def trained(admin):
    store(admin.db, simulate("P", 150, advisors=1))
    train(admin, "P")


def open_grades(page):
    page.get_by_role("tab", name="Grades").click()
    return settle(page)


def test_an_erased_students_transcript_is_not_drawn_again(admin, server, open_page):
    page = open_page(server, User("advisor1", Role.ADVISOR), f"/student?id={ID}")
    erasure.erase(admin, ID)
    expect(open_grades(page).get_by_role("tab")).to_have_count(0)


def test_a_forecast_that_was_hidden_from_students_goes_with_the_next_click(admin, server, open_page):
    page = open_page(server, User("student", Role.STUDENT, ID))
    assert "chance" in page.inner_text("body")
    forecasts.set_audience(admin, "P", forecasts.Audience.STAFF)
    assert "chance" not in open_grades(page).inner_text("body")
