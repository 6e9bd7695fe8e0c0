"""The exchange with a provider, over real HTTP."""

import re
import time

import pytest
import requests
from joserfc.jwk import ECKey
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient

from app import config
from app.web.gate import Gate
from app.web.server import ROUTES
from app.web.site import Site
from tests.browser.provider import running_provider

ADMIN = {"sub": "u1", "preferred_username": "dean", "groups": ["gradepath-admin"]}


@pytest.fixture
def provider():
    with running_provider() as running:
        running.claims = ADMIN
        yield running


@pytest.fixture
def site(db, provider, monkeypatch):
    for name, value in provider.settings.items():
        monkeypatch.setenv(name, value)
    return Site(db, "127.0.0.1", 80, provider=config.provider())


def sign_on(site):
    """In a new browser. Gives the answer to its return from the provider."""
    app = Starlette(routes=ROUTES, middleware=[Middleware(Gate, site=site)])
    client = TestClient(app, "http://localhost", follow_redirects=False)
    question = requests.get(client.get("/sso").headers["location"], timeout=10)
    return client.get(re.search(r'href="(.*?)"', question.text)[1])


def is_signed_in(site, answer):
    return site.visit(answer.cookies.get("gradepath", "")) is not None


def test_only_a_sound_token_signs_anyone_in(site, provider):
    assert is_signed_in(site, sign_on(site))
    an_hour_ago = int(time.time()) - 3600
    for fault in (
        {"aud": "another-app"},
        {"iss": "https://id.invalid"},
        {"nonce": "replayed"},
        {"exp": 1},
        {"auth_time": an_hour_ago},
    ):
        provider.faults = fault
        assert "could not be trusted" in sign_on(site).text, fault
    provider.faults = {}
    provider.signer = ECKey.generate_key("P-256")
    assert "could not be trusted" in sign_on(site).text


def test_an_unknown_header_is_ignored_unless_it_is_critical(site, provider):
    provider.headers = {"tenant": "campus", "x5c": ["A" * 2000]}
    assert is_signed_in(site, sign_on(site))
    provider.headers = {"tenant": "campus", "crit": ["tenant"]}
    assert "could not be trusted" in sign_on(site).text


def test_user_info_is_asked_only_for_what_is_missing_and_its_failure_ends_no_sign_in(site, provider):
    provider.user_info_status = 503
    first = sign_on(site)
    assert is_signed_in(site, first)
    provider.only_in_user_info = {"groups"}
    assert "could not be reached" in sign_on(site).text
    assert is_signed_in(site, first)
    provider.user_info_status = 200
    assert is_signed_in(site, sign_on(site))
