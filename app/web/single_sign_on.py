"""OpenID Connect: the authorisation code flow, with PKCE, state and nonce."""

import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlencode

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.requests_client import OAuth2Session
from authlib.oidc.core import CodeIDToken
from cachetools.func import ttl_cache
from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from app.config import Provider
from app.services.claims import Claims
from app.services.single_sign_on import with_claims
from app.web.sign_in import Fields, form_page, next_page, signed_in
from app.web.site import Site
from core.errors import GradepathError

_COOKIE = "gradepath_sso"  # Ties the provider's answer to the browser that asked.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512"]
_TIMEOUT = 10
_CLOCK_LEEWAY = 120  # Seconds by which the provider's clock may differ from ours.
# The provider's own session outlasts ours. Unless it asks again, signing out or idling would protect nobody.
_ASK_AGAIN = {"prompt": "login", "max_age": "0"}


class _Headers(JWSRegistry):
    max_header_length = 32_768  # Room for a chain of certificates, which some providers put there.


# RFC 7515 has unknown headers ignored, unless the token marks them as critical.
_HEADERS = _Headers(algorithms=_ALGORITHMS, strict_check_header=False)


@form_page
def start(site: Site, request: Request, fields: Fields) -> Response:
    provider = _provider(site)
    attempt = {name: secrets.token_urlsafe(48) for name in ("state", "nonce", "code_verifier")}
    with _explained(), _client(site, request) as client:
        url, _ = client.create_authorization_url(
            _discover(provider.issuer)["authorization_endpoint"], **attempt, **_ASK_AGAIN
        )
    response = RedirectResponse(url, 303)
    remembered = urlencode(attempt | {"next": next_page(fields), "began": int(time.time())})
    site.set_cookie(request, response, site.cookie_name(_COOKIE), remembered, seconds=900)
    return response


@form_page
def finish(site: Site, request: Request, fields: Fields) -> Response:
    provider = _provider(site)
    attempt = dict(parse_qsl(request.cookies.get(site.cookie_name(_COOKIE), "")))
    if "state" not in attempt or attempt["state"] != fields.get("state"):
        raise GradepathError("This sign-in was not started in this browser, or took too long. Start again.")
    if "code" not in fields:
        raise GradepathError("The sign-on provider did not let you in.")
    with _explained(), _client(site, request) as client:
        about = _discover(provider.issuer)
        tokens = client.fetch_token(
            about["token_endpoint"], code=fields["code"], code_verifier=attempt["code_verifier"]
        )
        claims = _verified(provider, about, tokens, attempt["nonce"])
        if claims.get("auth_time") and claims["auth_time"] < int(attempt["began"]) - _CLOCK_LEEWAY:
            raise ValueError("the provider relied on an earlier sign-in, though told to ask again")
        if not Claims(provider, claims).is_complete and "userinfo_endpoint" in about:
            claims = _user_info(client, about["userinfo_endpoint"], claims["sub"]) | claims
    response = signed_in(
        site, request, site.home, with_claims(site.home, provider, claims), next_page(attempt)
    )
    site.set_cookie(request, response, site.cookie_name(_COOKIE), "", seconds=0)
    return response


def _verified(
    provider: Provider, about: dict[str, Any], tokens: dict[str, Any], nonce: str
) -> dict[str, Any]:
    # The keys are fetched each time, so that a provider may change them.
    keys = KeySet.import_key_set(_fetch(about["jwks_uri"]))
    token = jwt.decode(tokens["id_token"], keys, registry=_HEADERS)
    expected = {"iss": {"values": [about["issuer"]]}, "aud": {"values": [provider.client_id]}}
    asked = {"nonce": nonce, "client_id": provider.client_id, "access_token": tokens["access_token"]}
    CodeIDToken(token.claims, token.header, expected, asked).validate(leeway=_CLOCK_LEEWAY)
    return token.claims


def _user_info(client: Any, url: str, subject: str) -> dict[str, Any]:
    """A failure here fails the sign-in. It must not pass for an answer that names no groups."""
    response = client.get(url)
    response.raise_for_status()
    info: dict[str, Any] = response.json()
    if info["sub"] != subject:
        raise ValueError("the user info is about someone other than the ID token is")
    return info


def _provider(site: Site) -> Provider:
    if site.provider is None:
        raise GradepathError("Single sign-on is not set up here.")
    return site.provider


def _client(site: Site, request: Request) -> Any:
    provider = _provider(site)
    return OAuth2Session(
        provider.client_id,
        provider.client_secret or None,
        scope=provider.scopes,
        redirect_uri=f"{site.public_url or str(request.base_url).rstrip('/')}/sso/callback",
        code_challenge_method="S256",
        default_timeout=_TIMEOUT,
    )


@ttl_cache(ttl=3600)
def _discover(issuer: str) -> dict[str, Any]:
    about: dict[str, Any] = _fetch(f"{issuer.rstrip('/')}/.well-known/openid-configuration")
    if about["issuer"].rstrip("/") != issuer.rstrip("/"):
        raise ValueError(f"the provider calls itself {about['issuer']}")
    return about


def _fetch(url: str) -> Any:
    response = requests.get(url, timeout=_TIMEOUT)
    response.raise_for_status()
    return response.json()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, AuthlibBaseError, JoseError, KeyError, ValueError) as error:
        logging.getLogger(__name__).warning("Single sign-on failed: %r", error)
        raise GradepathError(
            "The sign-on provider could not be reached, or its answer could not be trusted. "
            "Try again; the server's log has the cause."
        ) from error
