"""Settings, all from the environment. docs/deployment.md describes each."""

import os
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_data_path

from core.errors import GradepathError
from core.users import Role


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


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and how to read its claims."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: str
    username_claim: str
    role_claim: str
    student_id_claim: str
    role_values: dict[Role, frozenset[str]]


def provider() -> Provider | None:
    if not (issuer := os.environ.get("GRADEPATH_OIDC_ISSUER")):
        return None
    if not issuer.startswith("https://") and urlsplit(issuer).hostname not in (
        "localhost",
        "127.0.0.1",
        "::1",
    ):
        raise GradepathError("GRADEPATH_OIDC_ISSUER must start with https://.")
    if not (client_id := os.environ.get("GRADEPATH_OIDC_CLIENT_ID")):
        raise GradepathError("Single sign-on needs GRADEPATH_OIDC_CLIENT_ID as well as the issuer.")
    # A university's own group named "admin" must not make Gradepath admins by accident.
    values = {
        Role.ADMIN: os.environ.get("GRADEPATH_OIDC_ADMINS") or "gradepath-admin",
        Role.ADVISOR: os.environ.get("GRADEPATH_OIDC_ADVISORS") or "gradepath-advisor",
        Role.STUDENT: os.environ.get("GRADEPATH_OIDC_STUDENTS") or "student",
    }
    return Provider(
        issuer,
        client_id,
        os.environ.get("GRADEPATH_OIDC_CLIENT_SECRET", ""),
        os.environ.get("GRADEPATH_OIDC_SCOPES") or "openid profile email",
        os.environ.get("GRADEPATH_OIDC_USERNAME_CLAIM") or "preferred_username",
        os.environ.get("GRADEPATH_OIDC_ROLE_CLAIM") or "groups",
        os.environ.get("GRADEPATH_OIDC_STUDENT_ID_CLAIM") or "student_id",
        {role: frozenset(filter(None, map(str.strip, text.split(";")))) for role, text in values.items()},
    )
