"""The web server: Streamlit behind the gate, with our routes beside it."""

import gc
import pkgutil
import socket
import tomllib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import plotly.graph_objects as go
import streamlit as st
import uvicorn
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.routing import Route

from app import components, config, streamlit_internals
from app.components.text import show_refusal
from app.services.access import register_all
from app.web import files, sign_in, single_sign_on
from app.web.gate import VISIT_HEADER, Gate
from app.web.site import Site
from core.trees.layout import run_graphviz

_APP = Path(__file__).parents[1]

ROUTES = [
    Route("/healthz", files.health),
    Route("/login", sign_in.login, methods=["GET", "POST"]),
    Route("/logout", sign_in.logout, methods=["POST"]),
    Route("/door", sign_in.door, methods=["POST"]),
    Route("/welcome", sign_in.welcome, methods=["GET", "POST"]),
    Route("/sso", single_sign_on.start),
    Route("/sso/callback", single_sign_on.finish),
    Route("/own", sign_in.leave_demo, methods=["POST"]),
    Route("/download/{name}", files.download),
]


def run(site: Site, listener: socket.socket, when_ready: Callable[[], None]) -> None:
    """Serve until interrupted."""

    @asynccontextmanager
    async def lifespan(_app: st.App) -> AsyncIterator[None]:
        _warm_up()
        when_ready()
        yield
        site.stop()

    configure_streamlit(site)
    keep_uploads_in_memory()
    app = st.App(
        _APP / "main.py",
        routes=ROUTES,
        middleware=[Middleware(Gate, site=site)],
        lifespan=lifespan,
        on_script_error=show_refusal,  # For callbacks and fragments, which run outside main.py.
    )
    settings = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # Addresses hold student IDs and one-time links.
        server_header=False,
        forwarded_allow_ips=config.trusted_proxies(),
        ws_per_message_deflate=False,
        ws_ping_interval=30,
        ws_ping_timeout=60,
        timeout_graceful_shutdown=3,
    )
    uvicorn.Server(settings).run(sockets=[listener])


def configure_streamlit(site: Site) -> None:
    # A wheel carries the file inside the package; a checkout has it at the top.
    file = next(file for top in (_APP, _APP.parent) if (file := top / ".streamlit/config.toml").exists())
    options = dict(_flatten(tomllib.loads(file.read_text(encoding="utf-8"))))
    options |= {"server.port": site.port, "server.trustedUserHeaders": {VISIT_HEADER: "visit"}}
    streamlit_internals.set_options(options)


def keep_uploads_in_memory() -> None:
    """Starlette would pass one of over 1 MB through a temporary file."""
    MultiPartParser.spool_max_size = 0  # No limit. Streamlit has its own, server.maxUploadSize.


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _warm_up() -> None:
    """Load what pages need before the first click, and keep it out of the garbage collector's way."""
    register_all()
    for module in pkgutil.walk_packages(components.__path__, "app.components."):
        import_module(module.name)
    for name in ("pandas", "pyarrow"):
        import_module(name)
    go.Figure([go.Scatter(), go.Bar()]).to_json()
    # In the background, since the first page that anyone opens has no tree.
    Thread(target=run_graphviz, args=["digraph {}", "plain"], name="gradepath-graphviz").start()
    gc.collect()
    gc.freeze()
