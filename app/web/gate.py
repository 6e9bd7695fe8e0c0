"""The gate before every page, WebSocket and download. Pure ASGI, since other middleware skips WebSockets."""

import asyncio
from contextlib import suppress
from ipaddress import ip_address
from time import monotonic
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import streamlit_internals
from app.web.html import notice
from app.web.site import OPEN_VISITS, RECHECK_SECONDS, Site, Visit
from core.errors import GradepathError
from core.users import Role
from db.sign_ins import digest

VISIT_HEADER = "x-gradepath-visit"
# What needs no sign-in.
OPEN_PATHS = {"/healthz", "/login", "/logout", "/door", "/welcome", "/sso", "/sso/callback", "/favicon.png"}
OPEN_FOLDER = streamlit_internals.STATIC_FOLDER
# How long an open tab waits for a database that is away: enough for a restart or a failover.
OUTAGE_SECONDS = 60
_RETRY_SECONDS = 0.5

SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "worker-src 'self' blob:; frame-ancestors 'none'; form-action 'self'; base-uri 'self'"
    ),
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


class Gate:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self.app = app
        self.site = site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        scope["headers"] = [
            (name, value) for name, value in scope["headers"] if name != VISIT_HEADER.encode()
        ]
        scope["site"] = self.site
        request = HTTPConnection(scope)
        if scope["type"] == "websocket":
            await self._socket(request, receive, send)
        else:
            answer = await self._refusal(request) or self.app
            await answer(scope, receive, self._with_headers(request, send))

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        path = request.scope["path"]
        reading = request.scope["method"] in ("GET", "HEAD")
        if path != "/healthz" and not self._is_our_host(request):
            return PlainTextResponse("Unknown host name. Set GRADEPATH_PUBLIC_URL to this address.", 400)
        # A download is logged, and may make invitation links, so another site must not start one either.
        if (not reading or path.startswith("/download/")) and not self._is_same_origin(request):
            return PlainTextResponse("This request came from another site.", 403)
        if path in OPEN_PATHS or path.startswith(OPEN_FOLDER):
            return None
        try:
            visit = await self._visit(request)
        except GradepathError:
            return _outage_notice()
        if visit is not None:
            may_upload = visit.caller.user.role == Role.ADMIN and not visit.simulated
            # An upload is held in memory, and may be large.
            if streamlit_internals.is_upload(path) and not may_upload:
                return PlainTextResponse("Only an admin may upload, and not into the demo.", 403)
            request.scope["visit"] = visit
            if not streamlit_internals.is_machinery(path):
                visit.note_activity()
            return None
        if (
            not reading
            or streamlit_internals.is_machinery(path)
            or path.startswith(streamlit_internals.MEDIA_FOLDER)
        ):
            return PlainTextResponse("Sign in first.", 401)
        query = request.scope["query_string"].decode("latin-1")
        wanted = path + (f"?{query}" if query else "")
        return RedirectResponse("/login" + (f"?{urlencode({'next': wanted})}" if wanted != "/" else ""), 303)

    async def _socket(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        visit = None
        if self._is_our_host(request) and self._is_same_origin(request):
            with suppress(GradepathError):
                visit = await self._visit(request)
        if visit is None:
            await send({"type": "websocket.close", "code": 1008})
            return
        # Streamlit resumes a tab's state only for the same key, so other rights mean a clean slate.
        key = digest(f"{visit.token} {hash(visit.caller.user)} {visit.simulated}")
        tab = Tab(self.site, OPEN_VISITS.setdefault(key, visit), receive, send)
        # Streamlit would check the Origin again, and look up this machine's public address to do so.
        headers = [(name, value) for name, value in request.scope["headers"] if name != b"origin"]
        scope = {**request.scope, "headers": [*headers, (VISIT_HEADER.encode(), key.encode())]}
        watching = asyncio.create_task(tab.watch())
        try:
            await self.app(scope, tab.receive, tab.send)
        finally:
            watching.cancel()

    async def _visit(self, request: HTTPConnection) -> Visit | None:
        cookie = request.cookies.get(self.site.cookie)
        return await asyncio.to_thread(self.site.visit, cookie) if cookie else None

    def _is_our_host(self, request: HTTPConnection) -> bool:
        """Refuses a stranger's name that was made to point at this machine. A bare address cannot be one."""
        try:
            name = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
            known = ("localhost", self.site.host.lower(), urlsplit(self.site.url).hostname)
            return name in known or bool(ip_address(name))
        except ValueError:
            return False

    def _is_same_origin(self, request: HTTPConnection) -> bool:
        """Browsers say where a form or a socket comes from. A client that does not has no one's cookies."""
        if request.headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
            return False
        origin = request.headers.get("origin")
        host = request.headers.get("host")
        return origin is None or origin in (self.site.public_url, f"http://{host}", f"https://{host}")

    def _with_headers(self, request: HTTPConnection, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SECURITY_HEADERS)
                if not request.scope["path"].startswith(OPEN_FOLDER):
                    headers["cache-control"] = "no-store"
                if self.site.is_secure(request):
                    headers["strict-transport-security"] = "max-age=31536000"
            await send(message)

        return sending


def _outage_notice() -> Response:
    response = notice(
        "Back in a moment",
        "Gradepath cannot reach its database just now. This page tries again by itself.",
        503,
    )
    response.headers["refresh"] = "5"
    return response


class Tab:
    """An open WebSocket. It lasts only as long as its sign-in does, with the same rights."""

    def __init__(self, site: Site, visit: Visit, receive: Receive, send: Send) -> None:
        self.site = site
        self.visit = visit
        self._receive = receive
        self._send = send
        self.ended = False

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "websocket.receive":
            if not self.visit.is_fresh:
                await self._recheck()
            if self.ended:
                return {"type": "websocket.disconnect", "code": 1008}
            # Only a person keeps a sign-in alive.
            if streamlit_internals.is_by_a_person(message.get("bytes") or b""):
                self.visit.note_activity()
        return message

    async def send(self, message: Message) -> None:
        if not self.ended:
            await self._send(message)

    async def watch(self) -> None:
        """Ends a tab that nobody touches, and spares most clicks the wait for a check."""
        while not self.ended:
            await asyncio.sleep(RECHECK_SECONDS)
            await self._recheck()

    async def _look_up(self) -> Visit | None:
        """Waits out a short outage. A click waits with it, so none goes through unchecked."""
        cookie = self.site.label(self.visit.caller.db, self.visit.token)
        deadline = monotonic() + OUTAGE_SECONDS
        while True:
            with suppress(GradepathError):
                return await asyncio.to_thread(self.site.visit, cookie)
            if self.ended or monotonic() >= deadline:
                return None
            await asyncio.sleep(_RETRY_SECONDS)

    async def _recheck(self) -> None:
        visit = self.visit
        current = await self._look_up()
        if current and (current.caller, current.simulated) == (visit.caller, visit.simulated):
            visit.checked_at = current.checked_at
            visit.commits = current.commits
        elif not self.ended:
            self.ended = True
            # Reloading clears the records from the screen, and leads to the sign-in page.
            reload = streamlit_internals.reload_message()
            with suppress(OSError, RuntimeError):
                await self._send({"type": "websocket.send", "bytes": reload})
                await self._send({"type": "websocket.close", "code": 1008})
