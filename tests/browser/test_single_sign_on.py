import pytest
from joserfc.jwk import ECKey
from playwright.sync_api import expect

from core.simulate import simulate
from tests.browser.driving import settle
from tests.browser.provider import CLIENT_ID, CLIENT_SECRET, running_provider
from tests.build import store


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


def test_only_a_sound_answer_from_the_provider_signs_a_student_in_as_themselves(
    browser, db, provider, start_server, open_page
):
    store(db, simulate("Simulated", 20))
    server = start_server(
        db,
        GRADEPATH_OIDC_ISSUER=provider.url,
        GRADEPATH_OIDC_CLIENT_ID=CLIENT_ID,
        GRADEPATH_OIDC_CLIENT_SECRET=CLIENT_SECRET,
    )
    provider.claims = {
        "sub": "u17",
        "preferred_username": "student17",
        "groups": ["student"],
        "student_id": "S0017",
    }
    page = open_page(server)

    def sign_on():
        page.goto("/account")
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.get_by_role("link", name="Allow").click()

    for fault in (
        {"aud": "another-app"},
        {"iss": "https://id.invalid"},
        {"nonce": "replayed"},
        {"exp": 1},
        {},
    ):
        provider.faults = fault
        provider.signer = provider.key if fault else ECKey.generate_key("P-256")
        sign_on()
        expect(page.get_by_text("could not be trusted")).to_be_visible()
    page.goto("/sso/callback?code=1&state=another")
    expect(page.get_by_text("not started in this browser")).to_be_visible()

    provider.signer = provider.key
    sign_on()
    expect(page.get_by_text("You are signed in as student17")).to_be_visible()
    with page.expect_download() as download:
        settle(page).get_by_role("link", name="Download my data").click()
    assert download.value.suggested_filename == "Gradepath data S0017.json"
