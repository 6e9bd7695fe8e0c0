from playwright.sync_api import expect

from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store
from tests.core.lab.samples import simulated


def test_an_admin_runs_the_lab_and_leaves_with_a_rule_and_a_tree(db, server, open_page):
    store(db, simulated(200).records)
    page = open_page(server, User("admin", Role.ADMIN), "/lab")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text("is best: right for")).to_be_visible(timeout=120_000)

    settle(page).get_by_role("tab", name="Indicators").click()
    settle(page).get_by_role("button", name="Adopt").first.click()
    expect(page.get_by_text("In use by advisors")).to_be_visible()

    settle(page).get_by_role("tab", name="Each model").click()
    settle(page).get_by_role("tabpanel").get_by_role("combobox").fill("Tree by Gini")
    page.get_by_role("option", name="Tree by Gini").click()
    settle(page).locator(".node.fork").first.click()
    expect(page.get_by_text("ended as")).to_be_visible()
    settle(page).get_by_role("button", name="Publish for advisors").click()
    expect(page.get_by_role("button", name="Withdraw")).to_be_visible()
