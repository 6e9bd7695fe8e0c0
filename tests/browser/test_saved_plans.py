"""Two people with one student's plan, each in a browser of their own."""

import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from app.services.plans import agreed_plans
from app.services.training import train
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store

ID = "S0137"
SAVE = "Save as the agreed plan"


@pytest.fixture
def pages(admin, server, open_page):
    store(admin.db, simulate("P", 150, advisors=1))
    train(admin, "P")
    advisor = open_page(server, User("advisor1", Role.ADVISOR), f"/student?id={ID}")
    return advisor, open_page(server, User("student", Role.STUDENT, ID))


def aim_at(page, gpa):
    page.get_by_label("Target GPA").fill(gpa)
    page.keyboard.press("Enter")
    settle(page)


def pin_first_course(page, grade):
    page.locator("select[data-action=pin]").first.select_option(grade)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).click()
    settle(page)


def leave_and_come_back(page):
    page.get_by_role("link", name="Caseload").click()
    settle(page).go_back()
    settle(page)


def printed(page):
    pdf = page.request.get(page.get_by_role("link", name="PDF").get_attribute("href")).body()
    return " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())


def test_an_advisor_who_comes_back_sees_and_prints_the_plan_saved_since_and_a_draft_is_called_one(pages):
    advisor, student = pages
    pin_first_course(advisor, "A")
    press(advisor, SAVE)
    expect(advisor.get_by_text("Agreed plan:")).to_be_visible()

    settle(student).reload()
    press(settle(student), "Unpin all grades")
    aim_at(student, "2.777")
    assert "Draft, not saved" in printed(student)
    student.get_by_role("button", name=SAVE).dblclick()
    settle(student)

    leave_and_come_back(advisor)
    expect(advisor.get_by_text("Agreed plan: 2.777, saved by student")).to_be_visible()
    expect(advisor.get_by_text("pinned ×")).to_have_count(0)
    assert "Agreed plan: 2.777, saved by student" in printed(advisor)
    assert "pinned" not in printed(advisor)

    aim_at(advisor, "3.333")
    leave_and_come_back(advisor)
    expect(advisor.get_by_label("Target GPA")).to_have_value("3.333")
    expect(advisor.get_by_text("Draft, not saved")).to_be_visible()


def test_changing_a_grade_before_saving_does_not_replace_a_newer_plan(pages, admin):
    advisor, student = pages
    aim_at(student, "2.6")
    press(student, SAVE)

    pin_first_course(advisor, "A")
    pin_first_course(advisor, "B")
    press(advisor, SAVE)
    expect(advisor.get_by_text("Yours was not saved")).to_be_visible()
    assert [saved.saved_by for saved in agreed_plans(admin, ID, "P")] == ["student"]

    press(advisor, "Replace theirs with mine")
    assert [saved.saved_by for saved in agreed_plans(admin, ID, "P")] == ["advisor1", "student"]


def test_moving_a_course_or_slowing_down_changes_the_term_of_graduation(pages):
    _, student = pages
    finish = student.get_by_text("At this pace you finish in")
    before = finish.inner_text().split()[-2:]
    later_terms = student.locator("details.card:not([open])").count()
    assert later_terms == student.locator("details.card").count() - 1

    move = student.locator("select[data-action=move]").first
    move.select_option(move.locator("option").last.get_attribute("value"))
    assert settle(student) and finish.inner_text().split()[-2:] != before
    press(student, "Undo all moves")
    assert finish.inner_text().split()[-2:] == before

    student.get_by_label("Pace").fill("6")
    student.get_by_role("option", name="6 credits a term", exact=True).click()
    assert settle(student).locator("details.card").count() > later_terms + 1
