"""A real PostgreSQL: GRADEPATH_TEST_POSTGRES names one, or a cluster is started for the occasion."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
from sqlalchemy import make_url

from harness.servers import free_port

NOT_AVAILABLE = "PostgreSQL is not installed, and GRADEPATH_TEST_POSTGRES names no server"


def is_available():
    return bool(os.environ.get("GRADEPATH_TEST_POSTGRES") or _initdb())


def _initdb():
    """Debian keeps it off the PATH."""
    return shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)


@contextmanager
def server():
    """Gives the URL of a database that is the caller's to empty."""
    with _cluster() as url:
        name = f"gradepath_test_{secrets.token_hex(4)}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            yield make_url(url).set(database=name).render_as_string(hide_password=False)
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def empty_database(url):
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return url


@contextmanager
def outage(url):
    """Meanwhile this one database has dropped its connections, and takes no new ones."""
    ours = make_url(url)
    beside = ours.set(drivername="postgresql", database="postgres").render_as_string(hide_password=False)
    with psycopg.connect(beside, autocommit=True) as connection:
        connection.execute(f"ALTER DATABASE {ours.database} ALLOW_CONNECTIONS false")
        try:
            connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [ours.database]
            )
            yield
        finally:
            connection.execute(f"ALTER DATABASE {ours.database} ALLOW_CONNECTIONS true")


@contextmanager
def _cluster():
    if url := os.environ.get("GRADEPATH_TEST_POSTGRES"):
        yield url
        return
    initdb = _initdb()
    if initdb is None:
        raise RuntimeError(NOT_AVAILABLE)
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="gradepath-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
