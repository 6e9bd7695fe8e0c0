"""What only a browser shows: a form's values stay there until it is submitted, and clicks have a count."""

from decimal import Decimal

from playwright.sync_api import expect

from app.services import curriculum
from tests.browser.driving import settle
from tests.files import stored, upload

GRADES = "id,course,grade,term\n1,MAT211,F,Fall 2023\n1,MAT211,A,Spring 2024"


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.get_by_label(label, exact=True).blur()


def test_the_check_keeps_what_is_typed_through_a_save_below_it_and_through_a_conflict(
    admin, server, open_page
):
    upload(admin, GRADES)
    page = open_page(server, admin.user, "/curriculum")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    enter(settle(page), "Credits to graduate", "120")
    enter(page, "Most credits in a term", "18")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(settle(page).get_by_label("Credits to graduate")).to_have_value("120")

    expect(page.get_by_role("progressbar")).to_have_count(0)
    curriculum.edit_curriculum(admin, "Test", {}, {"credits_to_graduate": Decimal(130)})
    page.get_by_role("button", name="Save without confirming").dblclick(delay=150)
    expect(settle(page).get_by_text("credits to graduate is now 130")).to_be_visible()
    assert stored(admin).program.known_credits == 130
    page.get_by_role("button", name="Save without confirming").click()
    expect(page.get_by_role("heading", name="Graduating takes 120 credits")).to_be_visible()
