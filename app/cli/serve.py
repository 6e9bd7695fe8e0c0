"""`gradepath serve` and `gradepath demo`."""

import os
import socket
import webbrowser
from collections.abc import Callable
from threading import Thread
from typing import TYPE_CHECKING

import click

from app import config
from core.errors import GradepathError

if TYPE_CHECKING:
    from app.web.site import Site

_USUAL_PORTS = range(8501, 8551)


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--no-browser", is_flag=True, help="Do not open a browser."),
        click.option(
            "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen."
        ),
        click.option(
            "--port", type=click.IntRange(0, 65535), metavar="N", help="Default: the first free from 8501."
        ),
    ):
        command = option(command)
    return command


@click.command("serve")
@server_options
def serve_command(port: int | None, host: str, no_browser: bool) -> None:
    """Serve your own records, behind a sign-in."""
    from app.services.sign_in import first_admin_link, link_url
    from app.web.site import Site
    from db.database import Database

    provider = config.provider()
    listener = _listen(host, port)
    site = Site(Database(config.database_url()), host, listener.getsockname()[1], provider=provider)
    message, address = f"Gradepath is running at {site.url}", site.url
    if token := first_admin_link(site.home):
        address = link_url(site.url, token)
        message += f"\nCreate the first admin with this one-time link:\n  {address}"
    _run(site, listener, message, None if no_browser else address)


@click.command("demo")
@server_options
@click.option("--fresh", is_flag=True, help="Drop what was changed in earlier demos.")
def demo_command(port: int | None, host: str, no_browser: bool, fresh: bool) -> None:
    """Try Gradepath on a simulated university, in a database of its own."""
    from app.services import demo
    from app.web.site import Site
    from db.database import Database

    listener = _listen(host, port)
    site = Site(Database(config.demo_database_url()), host, listener.getsockname()[1], is_demo=True)
    demo.fill(site.home, fresh)
    message = f"The demo, a simulated university, is running at {site.url}"
    _run(site, listener, message, None if no_browser else f"{site.url}/login")


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    reason = ""
    for candidate in _USUAL_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=2048)
            # Connections inherit this. Without it every click waits 40 ms for a delayed acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
    raise GradepathError(
        f"Cannot listen on {host}, port {port or _USUAL_PORTS[0]}: {reason}. Choose another --port or --host."
    )


def _run(site: "Site", listener: socket.socket, message: str, open_at: str | None) -> None:
    def when_ready() -> None:
        click.echo(f"{message}\nPress Ctrl+C to stop.")
        if open_at:
            Thread(target=webbrowser.open, args=[open_at], daemon=True).start()

    # Started first, so that training goes on while Streamlit loads.
    site.start()
    from app.web.server import run

    try:
        run(site, listener, when_ready)
    except KeyboardInterrupt:
        click.echo("Stopped.")
