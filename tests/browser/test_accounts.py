import re

from playwright.sync_api import expect

from app.services import accounts
from core.simulate import simulate
from core.users import Role, User
from tests.browser.driving import set_password, settle
from tests.build import store


def test_the_first_admin_invites_an_advisor_whose_tab_ends_when_they_are_disabled(db, server, open_page):
    store(db, simulate("Simulated", 20))
    admin = set_password(open_page(server, path=re.search(r"http\S+/welcome\S+", server.output)[0]))
    assert [(cookie["name"], cookie["httpOnly"]) for cookie in admin.context.cookies()] == [
        ("gradepath", True)
    ]
    admin.get_by_role("link", name="Accounts").click()
    admin.get_by_role("tab", name="Invite someone").click()
    settle(admin).get_by_label("Username", exact=True).fill("advisor1")
    admin.get_by_role("button", name="Make the invitation link").click()
    expect(admin.get_by_text("advisor1 will see 5 students")).to_be_visible()

    advisor = set_password(open_page(server, path=admin.get_by_test_id("stCode").inner_text()))
    advisor.get_by_role("button", name="Sign out").click()
    expect(advisor.get_by_role("heading", name="Sign in")).to_be_visible()
    advisor.goto("/student?id=S0005")
    advisor.get_by_label("Username").fill("advisor1")
    advisor.get_by_label("Password").fill("four unrelated words")
    advisor.keyboard.press("Enter")
    expect(advisor.get_by_role("heading", name="Student S0005")).to_be_visible()
    advisor.reload()
    expect(advisor.get_by_role("heading", name="Student S0005")).to_be_visible()

    admin.get_by_role("tab", name="People").click()
    settle(admin).get_by_label("Find an account").fill("advisor1")
    admin.keyboard.press("Enter")
    admin.get_by_role("button", name="Disable").click()
    expect(advisor.get_by_role("heading", name="Sign in")).to_be_visible()
    assert "S0005" in advisor.url


def test_a_second_click_loses_no_link_and_no_click_falls_on_the_next_account(admin, server, open_page):
    accounts.invite(admin, User("advisor1", Role.ADVISOR), "")
    page = open_page(server, admin.user, "/accounts")
    page.get_by_role("tab", name="Invite someone").click()
    settle(page).get_by_label("Username", exact=True).fill("newcomer")
    # Two separate clicks, both sent before the server has answered the first.
    page.get_by_role("button", name="Make the invitation link").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 5); }"
    )
    expect(settle(page).get_by_test_id("stCode")).to_contain_text("/welcome?token=")
    expect(page.get_by_text("already an account")).to_have_count(0)

    page.get_by_role("tab", name="People").click()
    settle(page).get_by_label("Find an account").fill("advisor1")
    page.keyboard.press("Enter")
    # A slow double click, whose second half finds "Enable" under the pointer.
    settle(page).get_by_role("button", name="Disable").hover()
    for click_count in (1, 2):
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        expect(settle(page).get_by_role("button", name="Enable")).to_be_visible()

    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Remove advisor1").wait_for()
    # Another admin is quicker, so the same search now finds another account.
    accounts.invite(admin, User("advisor10", Role.ADVISOR), "")
    accounts.remove_account(admin, "advisor1")
    page.get_by_role("button", name="Remove advisor1").click()
    expect(settle(page).get_by_role("heading", name="advisor10")).to_be_visible()
    expect(page.get_by_text("The account goes")).to_be_hidden()
    assert accounts.get_account(admin, "advisor10")
