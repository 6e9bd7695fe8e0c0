from decimal import Decimal

import pytest
from playwright.sync_api import expect

from app.services import contacts, lines, notes, training
from core.caseload.lines import Measure, StandingRule
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store

ADMIN = User("admin", Role.ADMIN)


@pytest.fixture
def trained(admin):
    store(admin.db, simulate("P", 150))
    training.train(admin, "P")


def test_a_double_click_logs_one_contact_with_the_student_named_and_it_can_be_undone(
    trained, server, open_page, admin
):
    page = open_page(server, ADMIN)
    cards = page.locator("li.student")
    name = cards.first.get_by_role("link").inner_text()
    before = cards.count()
    cards.first.get_by_role("button").click()
    dialog = settle(page).get_by_role("dialog")
    expect(dialog.get_by_role("heading", name=name)).to_be_visible()
    dialog.get_by_text("Referred").click()
    dialog.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_text(f"Logged for {name}: referred.")).to_be_visible()
    expect(cards).to_have_count(before - 1)
    assert len(contacts.contacts_file(admin).content.splitlines()) == 2
    settle(page).get_by_role("button", name="Undo").dblclick()
    expect(cards.first).to_contain_text(name)
    assert len(contacts.contacts_file(admin).content.splitlines()) == 1


def test_pdfs_and_searches_stay_with_their_own_list(trained, server, open_page):
    page = open_page(server, ADMIN)
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="A PDF for each student").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Download the PDFs")).to_be_visible(timeout=60_000)
    settle(page).get_by_text("All current", exact=True).click()
    expect(page.get_by_role("link", name="Download the PDFs")).to_have_count(0)
    page.get_by_role("link", name="Student", exact=True).click()
    expect(page.get_by_role("heading", name="Find a student")).to_be_visible()
    settle(page).get_by_placeholder("Name or ID").fill("S0140")
    expect(page.locator("li.student")).to_have_count(1)
    page.get_by_role("link", name="Caseload").click()
    expect(page.locator("li.student")).to_have_count(20)


def test_a_notes_draft_survives_a_change_of_tab_and_the_note_can_be_unshared(
    trained, server, open_page, admin
):
    page = open_page(server, ADMIN, "/student?id=S0140")
    page.get_by_role("tab", name="Notes").click()
    settle(page).get_by_label("New note").fill("Half a thought")
    for tab in ("Grades", "Notes"):
        page.get_by_role("tab", name=tab).click()
        settle(page)
    expect(page.get_by_label("New note")).to_have_value("Half a thought")
    page.get_by_role("button", name="Share with the student").dblclick()
    expect(settle(page).get_by_label("New note")).to_have_value("")
    settle(page).get_by_role("button", name="Edit").click()
    page.get_by_text("Shared with the student").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("No notes have been shared yet.")).to_be_visible()
    assert [note.text for note in notes.private_notes(admin, "S0140", "P")] == ["Half a thought"]


def test_two_admins_editing_the_rules_see_the_conflict_and_lose_no_edit(trained, server, open_page, admin):
    first, second = (open_page(server, ADMIN, "/lines") for _ in range(2))
    first.get_by_label("Probation line").fill("1.5")
    first.get_by_role("button", name="Save").click()
    settle(first)
    second.get_by_label("Rule 1").click()
    second.get_by_role("option", name="Term GPA").click()
    second.get_by_label("Is short of").first.fill("1")
    second.get_by_role("button", name="Save").click()
    expect(second.get_by_text("Somebody else has saved meanwhile. Probation line: 1.50.")).to_be_visible()
    assert lines.get_lines(admin, "P").probation == Decimal("1.5")
    settle(second).get_by_role("button", name="Save mine instead").click()
    expect(second.get_by_role("button", name="Save", exact=True)).to_be_visible()
    assert lines.get_lines(admin, "P").rules == (StandingRule(Measure.TERM_GPA, Decimal(1)),)
