"""The deployment that the manual describes: PostgreSQL, nginx with TLS, and single sign-on."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from core.simulate import simulate
from db.programs import now
from db.sign_ins import sign_ins
from harness import nginx
from harness.servers import free_port
from tests.browser.driving import settle
from tests.browser.provider import running_provider
from tests.build import store
from tests.skipping import missing


@pytest.fixture
def engine():
    return "postgresql"


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture
def server(browser, db, provider, start_server, tmp_path):
    if not nginx.is_available():
        missing(nginx.NOT_AVAILABLE)
    port = free_port()
    server_port = free_port()
    public_url = f"https://{nginx.HOST}:{port}"
    server = start_server(db, port=server_port, GRADEPATH_PUBLIC_URL=public_url, **provider.settings)
    server.url = public_url
    with nginx.proxy(tmp_path / "nginx", port, server_port) as server.proxy_log:
        yield server


def test_an_advisor_an_admin_and_a_student_sign_on_behind_the_proxy(db, provider, server, open_page):
    store(db, simulate("Simulated", 20))

    def sign_on(path, username, group, **more):
        provider.claims = {
            "sub": f"id of {username}",
            "preferred_username": username,
            "groups": [group],
            **more,
        }
        page = open_page(server, path=path)
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.get_by_role("link", name="Allow").click()
        page.wait_for_selector('[data-testid="stApp"]')
        return settle(page)

    def expect_to_be_asked_again(page):
        page.get_by_role("link", name="Continue with single sign-on").click()
        expect(page.get_by_role("link", name="Allow")).to_be_visible()

    advisor = sign_on("/student?id=S0005", "advisor1", "/gradepath-advisor")
    expect(advisor.get_by_text("once an admin has linked your account")).to_be_visible()
    expect(advisor.get_by_role("heading", name="Student S0005")).to_have_count(0)
    [cookie] = advisor.context.cookies(server.url)
    assert (cookie["name"], cookie["secure"]) == ("__Host-gradepath", True)

    admin = sign_on("/accounts", "dean", "gradepath-admin")
    admin.get_by_label("Find an account").fill("advisor1")
    admin.keyboard.press("Enter")
    admin.get_by_role("button", name="Link this account").click()
    expect(advisor.get_by_role("heading", name="Student S0005")).to_be_visible()
    advisor.get_by_role("button", name="Sign out").click()
    expect_to_be_asked_again(advisor)

    # Larger than nginx's default limit, and than what it holds in memory by default.
    grades = b"student_id,course,grade\n" + b"N1,C1,A\n" * 150_000
    admin.goto("/upload")
    with admin.expect_response(re.compile("upload_file")) as upload:
        settle(admin).locator("input[type=file]").first.set_input_files(
            {"name": "New.csv", "mimeType": "text/csv", "buffer": grades}
        )
    assert upload.value.ok
    assert "temporary file" not in server.proxy_log.read_text()

    student = sign_on("/account", "student17", "student", student_id="S0017")
    with student.expect_download() as download:
        student.get_by_role("link", name="Download my data").click()
    assert download.value.suggested_filename == "Gradepath data S0017.json"
    with db.write() as connection:
        connection.execute(sign_ins.update().values(active_at=now() - timedelta(hours=2)))
    expect_to_be_asked_again(student)
    student.goto("/sso/callback?code=1&state=another")
    expect(student.get_by_text("not started in this browser")).to_be_visible()
