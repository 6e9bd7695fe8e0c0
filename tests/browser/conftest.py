import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from harness.servers import sign_in_token
from tests.browser.driving import WATCH_SOCKET, settle
from tests.skipping import missing

PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        missing("browser tests need Chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS / 2)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def server(browser, start_server, db):
    """`gradepath serve` on this test's database. Its worker trains whatever is stored there."""
    return start_server(db)


@pytest.fixture
def open_page(browser):
    """`open_page(server, user, "/student?id=7")`: a drawn page in a browser of its own. No user, no sign-in."""
    contexts = []

    def open_(server, user=None, path="/", *, width=1400, height=900, scheme="light"):
        context = browser.new_context(
            base_url=server.url,
            viewport={"width": width, "height": height},
            color_scheme=scheme,
            ignore_https_errors=True,  # The proxy's certificate is self-signed.
        )
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(WATCH_SOCKET)
        if user:
            cookie = {"name": "gradepath", "value": sign_in_token(server.db, user), "url": server.url}
            context.add_cookies([cookie])
        page = context.new_page()
        page.goto(path)
        return settle(page) if user else page

    yield open_
    for context in contexts:
        context.close()
