"""What goes on around the server does not reach an open tab."""

import time

import pytest
from playwright.sync_api import expect

from app.web.site import RECHECK_SECONDS
from harness import postgres


@pytest.mark.parametrize("engine", ["postgresql"])
def test_a_tab_keeps_what_was_typed_through_an_outage_and_other_streamlit_settings_are_ignored(
    browser, admin, start_server, open_page, tmp_path
):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit/config.toml").write_text('[server]\nbaseUrlPath = "from-a-file"\n')
    server = start_server(admin.db, STREAMLIT_SERVER_BASE_URL_PATH="from-the-environment")
    page = open_page(server, admin.user, "/accounts")
    page.get_by_role("tab", name="Invite someone").click()
    page.get_by_label("Username", exact=True).fill("advisor1")
    other_tab = page.context.new_page()

    with postgres.outage(admin.db.url):
        assert other_tab.goto("/account").status == 503
        expect(other_tab.get_by_role("heading", name="Back in a moment")).to_be_visible()
        time.sleep(RECHECK_SECONDS + 1)  # Until the tab's last check has run out.
        page.get_by_role("button", name="Make the invitation link").click()
    expect(page.get_by_text("Send this link to advisor1")).to_be_visible()
    expect(other_tab.get_by_role("heading", name="My account")).to_be_visible()
