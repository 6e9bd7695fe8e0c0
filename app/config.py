"""Settings, all from the environment. docs/deployment.md describes each."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from core.errors import GradepathError


def data_folder() -> Path:
    folder = user_data_path("gradepath", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def default_database_url() -> str:
    return f"sqlite:///{data_folder() / 'gradepath.db'}"


def has_own_database() -> bool:
    return (data_folder() / "gradepath.db").exists()


def demo_database_url() -> str:
    return f"sqlite:///{data_folder() / 'demo.db'}"


def database_url() -> str:
    return os.environ.get("GRADEPATH_DATABASE_URL") or default_database_url()


def public_url() -> str | None:
    """The address at which people reach the server, where a proxy stands before it."""
    if not (text := os.environ.get("GRADEPATH_PUBLIC_URL")):
        return None
    url = urlsplit(text.lower())
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise GradepathError(
            f"GRADEPATH_PUBLIC_URL is “{text}”. Give a scheme and a host with no path, "
            "such as https://gradepath.example.edu."
        )
    return f"{url.scheme}://{url.netloc.removesuffix(':443' if url.scheme == 'https' else ':80')}"


def trusted_proxies() -> str:
    return os.environ.get("GRADEPATH_TRUSTED_PROXIES") or "127.0.0.1,::1"


def idle_limit() -> timedelta:
    text = os.environ.get("GRADEPATH_IDLE_MINUTES") or "60"
    if not text.isdecimal() or not 5 <= int(text) <= 10_000:
        raise GradepathError(f"GRADEPATH_IDLE_MINUTES is “{text}”. Give a whole number from 5 to 10000.")
    return timedelta(minutes=int(text))
