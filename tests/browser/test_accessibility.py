import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from app.navigation import PAGES
from app.services.training import train
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}
# Faults in Streamlit's own widgets, by rule and a piece of the element. docs/accessibility.md lists them.
STREAMLITS_OWN = {"list": "stSidebarNavItems", "listitem": "st-emotion-cache"}
STUDENT = "S0170"


@pytest.fixture
def trained(browser, admin, start_server):
    store(admin.db, simulate("P", 200))
    train(admin, "P")
    return start_server(admin.db)


def serious_faults(page):
    found = Axe().run(settle(page), options=WCAG).response["violations"]
    return {
        (rule["id"], node["html"][:200])
        for rule in found
        for node in rule["nodes"]
        if rule["impact"] in ("serious", "critical")
        and not re.search(STREAMLITS_OWN.get(rule["id"], "$^"), node["html"])
    }


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault_in_what_we_draw(trained, open_page, scheme):
    page, faults = (
        open_page(trained, User("admin", Role.ADMIN), f"/student?id={STUDENT}", scheme=scheme),
        set(),
    )
    for tab in ("Plan", "Roadmap", "Grades", "Progress", "Notes"):
        page.get_by_role("tab", name=tab).click()
        faults |= serious_faults(page)
    # Only colours differ in the dark, and the pages that advisors use have all of ours.
    for section in list(PAGES.values())[: 1 if scheme == "dark" else None]:
        for _, title, *_ in section:
            page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
            faults |= serious_faults(page)
    assert faults == set()


def tab_to(page, control):
    for _ in range(80):
        if control.evaluate("element => element.getRootNode().activeElement === element"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The Tab key never reaches {control}")


def test_a_student_can_set_a_target_try_a_grade_and_save_the_plan_by_keyboard(trained, open_page):
    page = open_page(trained, User("student", Role.STUDENT, STUDENT))
    tab_to(page, page.get_by_label("Target GPA"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("2.6\n")
    expect(page.get_by_role("heading", name="To graduate with 2.60")).to_be_visible()
    # Later terms are folded.
    grade = settle(page).get_by_label("Grade in").filter(visible=True).first
    tab_to(page, grade)
    page.keyboard.press("Home")
    expect(page.get_by_role("heading", name="With 1 pinned grade")).to_be_visible()
    expect(grade).to_be_focused()
    expect(grade).to_have_value("A")
    tab_to(settle(page), page.get_by_role("button", name="Save as the agreed plan"))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Agreed plan: 2.60, saved by student")).to_be_visible()
