"""Signing in and out: the password form, one-time links, and the demo's door."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlencode

import click
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from app import config
from app.services import demo, sign_in
from app.web.html import notice, page
from app.web.site import Site
from core.errors import GradepathError
from core.users import Role
from db import programs
from db.database import Database

Fields = Mapping[str, str]
_LARGEST_FORM = 16_384
# Threads of their own, so that a crowd at the sign-in page cannot hold up those who are in.
_THREADS = ThreadPoolExecutor(8, "gradepath-sign-in")


def form_page(
    handler: Callable[[Site, Request, Fields], Response],
) -> Callable[[Request], Awaitable[Response]]:
    """Run a handler off the event loop, with the fields of its form or, for a GET, of its query."""

    async def endpoint(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_FORM:
                return notice("That is too long", "The form holds more text than it can take.", 413)
        posted = request.method == "POST"
        fields = dict(parse_qsl(body.decode(errors="replace"))) if posted else request.query_params
        try:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(_THREADS, handler, request.scope["site"], request, fields)
        except GradepathError as error:
            return notice("That did not work", str(error), 400)

    return endpoint


def next_page(fields: Fields) -> str:
    """Only a path on this site, so that a link cannot send someone elsewhere after they sign in."""
    wanted = fields.get("next", "")
    ours = wanted.startswith("/") and not wanted.startswith("//") and "\\" not in wanted
    return wanted if ours and wanted.isprintable() else "/"


def signed_in(site: Site, request: Request, db: Database, token: str, then: str) -> Response:
    _end_current(site, request)
    response = RedirectResponse(then, 303)
    site.set_cookie(request, response, site.cookie, site.label(db, token))
    return response


@form_page
def login(site: Site, request: Request, fields: Fields) -> Response:
    if request.method != "POST":
        if site.is_demo and "own" not in fields:
            return page(
                "door", title="Try the demo", next=next_page(fields), has_own=config.has_own_database()
            )
        return _login_form(site, fields)
    address = request.client.host if request.client else ""
    try:
        token = sign_in.with_password(
            site.own(), fields.get("username", ""), fields.get("password", ""), address
        )
    except GradepathError as error:
        return _login_form(
            site, fields, 429 if isinstance(error, sign_in.TooManyGuesses) else 401, str(error)
        )
    return signed_in(site, request, site.own(), token, next_page(fields))


@form_page
def door(site: Site, request: Request, fields: Fields) -> Response:
    if not site.is_demo or fields.get("role") not in demo.DOORS:
        return notice("Not found", "There is no such page.", 404)
    return signed_in(site, request, site.home, demo.enter(site.home, fields["role"]), next_page(fields))


@form_page
def logout(site: Site, request: Request, _fields: Fields) -> Response:
    _end_current(site, request)
    response = RedirectResponse("/login", 303)
    site.set_cookie(request, response, site.cookie, "", seconds=0)
    return response


@form_page
def welcome(site: Site, request: Request, fields: Fields) -> Response:
    """Only the form uses a link up, so a mail program that previews it does no harm."""
    token = fields.get("token", "")
    db = site.database_of_link(token)
    with db.read() as connection:
        owner = sign_in.link_owner(connection, token)
    username = owner or fields.get("username", "admin")
    password = fields.get("password", "")
    error = ""
    if request.method == "POST":
        try:
            if password != fields.get("again", ""):
                raise GradepathError("The two passwords differ. Type them again.")
            return signed_in(
                site, request, db, sign_in.with_link(db, token, password, username), next_page(fields)
            )
        except GradepathError as refusal:
            error = str(refusal)
    first = "Your records go in a private database of their own. " if db is not site.home else ""
    return page(
        "welcome",
        400 if error else 200,
        title="Choose a password" if owner else "Create the first admin",
        lead="This link works once." if owner else f"{first}This account can see and change everything.",
        token=token,
        next=next_page(fields),
        username=username,
        is_first=not owner,
        shortest=sign_in.MIN_PASSWORD,
        error=error,
    )


@form_page
def leave_demo(site: Site, request: Request, fields: Fields) -> Response:
    """From the simulated university to a database of one's own, which has no open door."""
    if not site.is_demo or request.scope["visit"].caller.user.role != Role.ADMIN:
        return notice("Not found", "There is no such page.", 404)
    own = site.own()
    then = next_page(fields)
    token = sign_in.first_admin_link(own)
    if token is None:
        return RedirectResponse(f"/login?{urlencode({'own': 1, 'next': then})}", 303)
    link = f"/welcome?{urlencode({'token': token, 'next': then})}"
    with own.read() as connection:
        empty = not programs.names(connection)
    if empty and site.is_private:
        return RedirectResponse(link, 303)
    # Whoever walked through the demo's door has not shown that these records, or this machine, are theirs.
    click.echo(f"Create the admin of your own database, with this one-time link:\n  {site.url}{link}")
    return notice(
        "Look in your terminal",
        "To show that this database is yours, open the one-time link that “gradepath demo” has just printed.",
        200,
    )


def _login_form(site: Site, fields: Fields, status: int = 200, error: str = "") -> Response:
    return page(
        "login",
        status,
        title="Sign in",
        lead="Your own records are kept apart from the demo, behind your password." if site.is_demo else "",
        next=next_page(fields),
        username=fields.get("username", ""),
        single_sign_on=site.provider is not None,
        in_demo=site.is_demo,
        error=error,
    )


def _end_current(site: Site, request: Request) -> None:
    if cookie := request.cookies.get(site.cookie):
        sign_in.sign_out(*site.unlabel(cookie))
