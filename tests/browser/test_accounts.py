import re

from playwright.sync_api import expect

from core.simulate import simulate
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
