"""The frame around every page, at a phone's width."""

from playwright.sync_api import expect

from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import settle
from tests.build import store


def test_the_menu_closes_on_a_phone_once_a_page_is_chosen_and_stays_on_a_desk(admin, server, open_page):
    store(admin.db, simulate("P", 10))
    page = open_page(server, User("admin", Role.ADMIN))
    menu = page.get_by_test_id("stSidebar")
    page.get_by_role("link", name="Import history").click()
    settle(page)
    expect(menu).to_have_attribute("data-collapsed", "false")

    page.set_viewport_size({"width": 390, "height": 800})
    settle(page).reload()
    settle(page).get_by_test_id("stExpandSidebarButton").click()
    page.get_by_role("link", name="My account").click()
    expect(page.get_by_role("heading", name="My account")).to_be_visible()
    expect(menu).to_have_attribute("data-collapsed", "true")
