"""One running server: its databases, and whom a cookie stands for."""

from dataclasses import dataclass, field
from datetime import timedelta
from ipaddress import ip_address
from threading import Lock
from time import monotonic
from weakref import WeakValueDictionary

from starlette.requests import HTTPConnection
from starlette.responses import Response

from app import config
from app.services import demo, sign_in
from app.services.access import Caller
from app.worker import Worker
from db import sign_ins
from db.database import Database
from db.programs import now

RECHECK_SECONDS = 2
_OWN = "own."  # Starts a demo visitor's cookie once they have moved to their own database.


@dataclass(eq=False)
class Visit:
    """A sign-in, as it was last checked."""

    caller: Caller
    token: str
    simulated: bool
    in_demo: bool
    checked_at: float
    commits: int
    touched_at: float

    @property
    def is_fresh(self) -> bool:
        """No change by this process can have ended it, and none by another for more than a moment."""
        return self.commits == self.caller.db.commits and monotonic() - self.checked_at < RECHECK_SECONDS + 1

    def note_activity(self) -> None:
        if monotonic() - self.touched_at > 60:
            self.touched_at = monotonic()
            self.caller.db.write_later(lambda connection: sign_ins.touch(connection, self.token))


# The visits that have a tab open, by the key that the gate hands to that tab's script.
OPEN_VISITS: WeakValueDictionary[str, Visit] = WeakValueDictionary()


@dataclass
class Site:
    home: Database
    host: str
    port: int
    is_demo: bool = False
    public_url: str | None = field(default_factory=config.public_url)
    provider: config.Provider | None = None
    _own: Database | None = None
    _workers: list[Worker] = field(default_factory=list)
    _lock: Lock = field(default_factory=Lock)

    def __post_init__(self) -> None:
        config.idle_limit()  # A mistyped setting stops the start, not the first sign-in.

    @property
    def url(self) -> str:
        local = self.host in ("127.0.0.1", "0.0.0.0", "::")
        host = "127.0.0.1" if local else f"[{self.host}]" if ":" in self.host else self.host
        return self.public_url or f"http://{host}:{self.port}"

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the server."""
        try:
            return not self.public_url and (self.host == "localhost" or ip_address(self.host).is_loopback)
        except ValueError:
            return False

    @property
    def cookie(self) -> str:
        # Browsers share cookies between ports, so the demo has its own.
        return self.cookie_name("gradepath_demo" if self.is_demo else "gradepath")

    def cookie_name(self, name: str) -> str:
        """The prefix keeps a university's other subdomains from setting our cookies."""
        return f"__Host-{name}" if (self.public_url or "").startswith("https:") else name

    def own(self) -> Database:
        """Where real records live. In the demo that is a second database, opened when first asked for."""
        if not self.is_demo:
            return self.home
        with self._lock:
            if self._own is None:
                self._own = Database(config.default_database_url())
                self._start(self._own)
            return self._own

    def start(self) -> None:
        self._start(self.home)

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()
        for db in filter(None, (self.home, self._own)):
            db.close()

    def label(self, db: Database, token: str) -> str:
        """A cookie's value: the token, with the database that it belongs to."""
        return token if db is self.home else _OWN + token

    def unlabel(self, labelled: str) -> tuple[Database, str]:
        if self.is_demo and labelled.startswith(_OWN):
            return self.own(), labelled.removeprefix(_OWN)
        return self.home, labelled

    def database_of_link(self, token: str) -> Database:
        with self.home.read() as connection:
            at_home = sign_ins.find_link(connection, token) is not None
        return self.home if at_home or not self.is_demo or not config.has_own_database() else self.own()

    def visit(self, cookie: str) -> Visit | None:
        db, token = self.unlabel(cookie)
        commits = db.commits
        with db.read() as connection:
            found = sign_in.find(connection, token)
            if found is None:
                return None
            simulated = demo.is_simulated(connection)
        if self.is_demo and db is self.home and not simulated:
            return None
        idle = (now() - found.active_at) / timedelta(seconds=1)
        caller = Caller(db, found.user)
        return Visit(caller, token, simulated, self.is_demo, monotonic(), commits, monotonic() - idle)

    def is_secure(self, request: HTTPConnection) -> bool:
        return request.url.scheme in ("https", "wss") or (self.public_url or "").startswith("https:")

    def set_cookie(
        self, request: HTTPConnection, response: Response, name: str, value: str, seconds: int | None = None
    ) -> None:
        response.set_cookie(
            name, value, max_age=seconds, httponly=True, samesite="lax", secure=self.is_secure(request)
        )

    def _start(self, db: Database) -> None:
        db.start_writer()
        self._workers.append(Worker(db.url))
