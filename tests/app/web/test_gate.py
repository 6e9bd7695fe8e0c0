"""The gate and our routes, with a stand-in for Streamlit that echoes what reaches it."""

import inspect
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from app import config
from app.services import accounts, demo, sign_in
from app.services.access import ROLES, register_all
from app.services.downloads import DOWNLOADS
from app.web.gate import VISIT_HEADER, Gate
from app.web.server import ROUTES
from app.web.site import OPEN_VISITS, Site
from core.simulate import simulate
from core.users import Role, User
from db.connections import StorageError
from db.database import Database
from db.programs import now
from db.sign_ins import sign_ins
from harness.servers import sign_in_token
from tests.build import records_of, store

register_all()
HERE, ELSEWHERE = "http://localhost", "https://elsewhere.invalid"
PASSWORD = "four unrelated words"
USERS = [User("admin", Role.ADMIN), User("advisor2", Role.ADVISOR), User("student", Role.STUDENT, "S0002")]
pytestmark = pytest.mark.usefixtures("quick_hashes")


async def echo(socket):
    await socket.accept()
    async for _ in socket.iter_bytes():
        await socket.send_text(OPEN_VISITS[socket.headers[VISIT_HEADER]].caller.user.username)


@pytest.fixture
def client_of(monkeypatch):
    monkeypatch.setattr(Site, "_start", lambda *_: None)

    def make(db, user=None, url=HERE, host="127.0.0.1", **settings):
        site = Site(db, host, 80, **settings)
        pages = [
            WebSocketRoute("/_stcore/stream", echo),
            Route("/{path:path}", lambda _: PlainTextResponse("page")),
        ]
        app = Starlette(routes=ROUTES + pages, middleware=[Middleware(Gate, site=site)])
        client = TestClient(app, url, follow_redirects=False)
        if user:
            client.cookies.set(site.cookie, sign_in_token(db, user), domain="localhost.local")
        return client

    return make


@pytest.fixture
def demo_db():
    db = Database(config.demo_database_url())
    demo.fill(db)
    yield db
    db.close()


def socket(client, **headers):
    return client.websocket_connect("ws://localhost/_stcore/stream", headers=headers)


def with_password(db, username="root"):
    sign_in.with_link(db, sign_in.first_admin_link(db), PASSWORD, username)
    return {"username": username, "password": PASSWORD}


def test_every_route_answers_each_kind_of_caller_as_listed(db, client_of):
    # Anonymous, admin, advisor, student. A form with no fields is refused; 303 leads to the sign-in page.
    expected = {
        "GET /healthz": [200] * 4,
        "GET /login": [200] * 4,
        "POST /login": [401] * 4,
        "POST /logout": [303] * 4,
        "POST /door": [404] * 4,
        "GET /welcome": [400] * 4,
        "POST /welcome": [400] * 4,
        "GET /sso": [400] * 4,
        "GET /sso/callback": [400] * 4,
        "POST /own": [401, 404, 404, 404],
        "GET /download/{name}": [303, 404, 404, 404],
    }
    found = {
        f"{method} {route.path}": [
            client_of(db, user).request(method, route.path).status_code for user in [None, *USERS]
        ]
        for route in ROUTES
        for method in route.methods - {"HEAD"}
    }
    assert found == expected


def test_no_download_reaches_a_stranger_a_wrong_role_or_another_students_advisor(db, client_of):
    store(db, simulate("Simulated", 8))
    anonymous, clients = client_of(db), {user: client_of(db, user) for user in USERS[1:]}
    for name, maker in DOWNLOADS.items():
        needed = [
            p.name for p in list(inspect.signature(maker).parameters.values())[1:] if p.default is p.empty
        ]
        query = {key: {"program": "Simulated", "student_id": "S0001"}.get(key, "1") for key in needed}
        assert anonymous.get(f"/download/{name}", params=query).headers["location"].startswith("/login")
        for user, client in clients.items():
            response = client.get(f"/download/{name}", params=query)
            if user.role not in ROLES[name] or "student_id" in needed:
                assert response.status_code == 403, (name, user)
            else:
                assert "S0001" not in response.text, (name, user)


def test_only_an_admin_may_upload_and_not_into_the_demo(db, demo_db, client_of):
    clients = [client_of(db, user) for user in USERS] + [client_of(demo_db, USERS[0])]
    assert [client.get("/_stcore/upload_file/a/b").status_code for client in clients] == [200, 403, 403, 403]


def test_a_download_is_an_uncached_attachment_whatever_its_name(db, client_of):
    student_id = 'é"/\r\n1'
    store(db, records_of([(student_id, "C1", "A")]))
    client = client_of(db, USERS[0])
    headers = client.get("/download/privacy.own_data", params={"student_id": student_id}).headers
    assert headers["content-disposition"].startswith(
        'attachment; filename="Gradepath data _____1.json"; filename*='
    )
    assert headers["cache-control"] == "no-store"
    for faulty in (
        "privacy.own_data",
        "privacy.own_data?student_id=1&caller=x",
        "privacy.log_file?days=soon",
    ):
        assert client.get(f"/download/{faulty}").status_code == 400


def test_signing_in_keeps_the_deep_link_and_signing_out_kills_the_cookie(db, client_of):
    client, form = client_of(db), with_password(db)
    assert client.get("/student?id=A%261").headers["location"] == "/login?next=%2Fstudent%3Fid%3DA%25261"
    response = client.post("/login", data=form | {"next": "/student?id=A%261"}, headers={"origin": HERE})
    assert response.headers["location"] == "/student?id=A%261"
    assert response.headers["set-cookie"].endswith("; HttpOnly; Path=/; SameSite=lax")
    cookie, page = client.cookies["gradepath"], client.get("/student")
    assert (page.text, page.headers["x-frame-options"]) == ("page", "DENY")
    assert "default-src 'self'" in page.headers["content-security-policy"]
    client.post("/logout")
    assert client.get("/student", headers={"cookie": f"gradepath={cookie}"}).status_code == 303


@pytest.mark.parametrize(
    "wanted", [ELSEWHERE, "//elsewhere.invalid", "/\\elsewhere.invalid", "/\t/elsewhere.invalid"]
)
def test_signing_in_never_leads_to_another_site(db, client_of, wanted):
    assert client_of(db).post("/login", data=with_password(db) | {"next": wanted}).headers["location"] == "/"


def test_behind_https_the_cookie_is_secure_and_only_the_public_name_is_served(db, client_of):
    public = "https://gradepath.invalid"
    client = client_of(db, url="http://gradepath.invalid", public_url=public)
    response = client.post("/login", data=with_password(db), headers={"origin": public})
    assert response.headers["set-cookie"].startswith("__Host-gradepath=")
    assert response.headers["set-cookie"].endswith("; Secure")
    assert "strict-transport-security" in response.headers
    assert client.get("/login", headers={"host": "elsewhere.invalid"}).status_code == 400


@pytest.mark.parametrize(
    "headers",
    [{"origin": ELSEWHERE}, {"origin": "null"}, {"origin": f"{HERE}:81"}, {"sec-fetch-site": "same-site"}],
)
def test_another_site_can_send_no_form_start_no_download_and_open_no_socket(db, client_of, headers):
    client = client_of(db, USERS[0])
    assert client.post("/logout", headers=headers).status_code == 403
    assert client.get("/download/backups.backup_file", headers=headers).status_code == 403
    with pytest.raises(WebSocketDisconnect), socket(client, **headers):
        pass


def test_a_socket_needs_a_sign_in_and_cannot_claim_anothers(db, client_of):
    with socket(client_of(db, USERS[0])) as admins_tab:
        admins_tab.send_bytes(b"")
        assert admins_tab.receive_text() == "admin"
        forged = {VISIT_HEADER: next(key for key, visit in OPEN_VISITS.items() if visit.caller.db is db)}
        with pytest.raises(WebSocketDisconnect), socket(client_of(db), **forged):
            pass
        with socket(client_of(db, USERS[2]), **forged) as tab:
            tab.send_bytes(b"")
            assert tab.receive_text() == "student"


@pytest.mark.parametrize(
    "change",
    [
        lambda admin: accounts.set_disabled(admin, "second", True),
        lambda admin: accounts.set_rights(admin, User("second", Role.ADVISOR)),
    ],
)
def test_the_very_next_click_after_losing_rights_reloads_the_tab_instead(admin, client_of, change):
    with socket(client_of(admin.db, User("second", Role.ADMIN))) as tab:
        change(admin)
        tab.send_bytes(b"")
        assert ForwardMsg.FromString(tab.receive_bytes()).WhichOneof("type") == "auth_redirect"


@pytest.mark.parametrize("by_itself", [True, False])
def test_a_click_keeps_a_sign_in_alive_and_a_progress_bar_does_not(db, client_of, by_itself):
    client, earlier = client_of(db, USERS[0]), now() - timedelta(minutes=30)
    with db.write() as connection:
        connection.execute(sign_ins.update().values(active_at=earlier))
    with socket(client) as tab:
        tab.send_bytes(BackMsg(rerun_script={"is_auto_rerun": by_itself}).SerializeToString())
        tab.receive_text()
    with db.read() as connection:
        assert (sign_in.find(connection, client.cookies["gradepath"]).active_at == earlier) == by_itself


def test_a_click_never_passes_unchecked_when_the_database_stays_away(db, client_of, monkeypatch):
    def away(*_):
        raise StorageError("The database could not be used.")

    monkeypatch.setattr("app.web.gate.OUTAGE_SECONDS", 0)
    with socket(client_of(db, USERS[0])) as tab:
        monkeypatch.setattr(Site, "visit", away)
        db.commits += 1  # The tab's last check no longer counts.
        tab.send_bytes(b"")
        assert ForwardMsg.FromString(tab.receive_bytes()).WhichOneof("type") == "auth_redirect"


def test_the_door_exists_only_in_the_demo_and_only_on_simulated_records(db, demo_db, client_of):
    for client in (client_of(demo_db), client_of(db, is_demo=True)):
        assert client.post("/door", data={"role": "admin"}).status_code in (400, 404)
        assert client.get("/").status_code == 303
    client = client_of(demo_db, is_demo=True)
    client.post("/door", data={"role": "admin"})
    assert client.get("/").text == "page"


def test_a_command_cannot_put_a_file_in_the_demo_and_the_demo_will_not_open_on_real_records(
    demo_db, gradepath, monkeypatch, tmp_path
):
    (tmp_path / "real.csv").write_text("student_id,course,grade\n1,C1,A\n")
    monkeypatch.setenv("GRADEPATH_DATABASE_URL", demo_db.url)
    assert "takes no real records" in gradepath("import", tmp_path / "real.csv", "--program", "Real").stderr
    with demo_db.write() as connection:
        connection.exec_driver_sql("DELETE FROM site_settings")
    assert "not simulated" in gradepath("demo", "--port", 0, "--fresh").stderr


@pytest.mark.parametrize(
    ("own", "host", "leads_to"),
    [
        ("empty", "127.0.0.1", "/welcome"),
        ("admin", "127.0.0.1", "/login"),
        ("records", "127.0.0.1", ""),
        ("empty", "0.0.0.0", ""),
    ],
)
def test_the_demos_admin_may_claim_only_an_empty_database_on_a_private_server(
    demo_db, client_of, capsys, own, host, leads_to
):
    db = Database(config.default_database_url())
    if own == "admin":
        with_password(db)
    if own == "records":
        store(db, records_of([("1", "C1", "A")]))
    client = client_of(demo_db, host=host, is_demo=True)
    client.post("/door", data={"role": "admin"})
    response = client.post("/own")
    assert urlsplit(response.headers.get("location", "")).path == leads_to
    assert "token=" not in response.text
    assert ("/welcome?token=" in capsys.readouterr().out) == (not leads_to)
    db.close()
