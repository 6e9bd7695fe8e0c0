"""Real server processes."""

import httpx
import pytest
from starlette.applications import Starlette
from starlette.formparsers import MultiPartParser
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from app.services import jobs, privacy
from app.web.server import keep_uploads_in_memory
from core.simulate import simulate
from harness.servers import sign_in_token, wait_until
from tests.build import store

STREAMLITS_OWN = [
    "/_stcore/health",
    "/_stcore/metrics",
    "/_stcore/host-config",
    "/media/a.csv",
    "/component/a/b",
    "/upload",
]


@pytest.mark.parametrize("engine", ["postgresql"])
def test_two_servers_share_sign_ins_and_train_each_program_once(admin, start_server):
    servers = [start_server(admin.db) for _ in range(2)]
    names = [f"Simulated {number}" for number in range(4)]
    for name in names:
        store(admin.db, simulate(name, 20))
    cookie = {"cookie": f"gradepath={sign_in_token(admin.db, admin.user)}"}

    def codes(path, method="GET", **headers):
        return [
            httpx.request(method, server.url + path, headers=headers, trust_env=False).status_code
            for server in servers
        ]

    assert codes("/healthz") == codes("/upload", **cookie) == [200, 200]
    assert {code for path in STREAMLITS_OWN for code in codes(path)} == {303, 401}
    assert codes("/_stcore/upload_file/a/b", "PUT") == [401, 401]
    httpx.post(f"{servers[0].url}/logout", headers=cookie, trust_env=False)
    assert codes("/upload", **cookie) == [303, 303]
    wait_until(lambda: not any(jobs.training_status(admin, name) for name in names))
    assert sorted(entry.program for entry in privacy.search_log(admin, action="trained")) == names

    # A server that is killed outright takes its worker along: its connections are the proof.
    for server in servers:
        server.process.kill()
    admin.db.engine.dispose()

    def others():
        with admin.db.read() as connection:
            everyone = "SELECT count(usename) FROM pg_stat_activity WHERE datname = current_database()"
            return connection.exec_driver_sql(everyone).scalar() - 1

    wait_until(lambda: not others(), 20)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("GRADEPATH_PUBLIC_URL", "gradepath.invalid/app", "a scheme and a host"),
        ("GRADEPATH_IDLE_MINUTES", "soon", "whole number"),
        ("GRADEPATH_OIDC_ISSUER", "http://id.invalid", "https://"),
        ("GRADEPATH_OIDC_ISSUER", "https://id.invalid", "CLIENT_ID"),
    ],
)
def test_a_faulty_setting_stops_the_start_and_names_itself(gradepath, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    assert cause in gradepath("serve", "--port", 0, "--no-browser").stderr


def test_a_large_upload_needs_no_temporary_file(monkeypatch, tmp_path):
    async def receive(request):
        async with request.form() as form:
            return JSONResponse(len(await form["file"].read()))

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "no such folder"))
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)  # To restore it.
    client = TestClient(Starlette(routes=[Route("/", receive, methods=["PUT"])]))
    large = {"file": bytes(3_000_000)}
    with pytest.raises(FileNotFoundError):
        client.put("/", files=large)
    keep_uploads_in_memory()
    assert client.put("/", files=large).json() == 3_000_000
