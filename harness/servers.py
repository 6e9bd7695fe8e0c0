"""Real Gradepath servers, each on a port and in a data folder of its own."""

import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from app.services import sign_in
from db import accounts

# CI names the command of an installed wheel here, and runs the browser tests again.
COMMAND = os.environ.get("GRADEPATH_TEST_COMMAND") or Path(sys.executable).with_name("gradepath")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """Gives the first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return value


def sign_in_token(db, user):
    """Signs in without a password, and makes the account if there is none."""
    with db.write() as connection:
        if accounts.find(connection, user.username) is None:
            accounts.add(connection, [user])
        return sign_in.begin(connection, user.username)


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    url: str = ""

    @classmethod
    def start(cls, folder, database_url="", command="serve", port=0, **environment):
        log = folder / f"server-{time.monotonic_ns()}.log"
        ours = {"GRADEPATH_DATABASE_URL": database_url, "XDG_DATA_HOME": str(folder), "HOME": str(folder)}
        with log.open("w") as output:
            process = subprocess.Popen(
                [COMMAND, command, "--port", str(port), "--no-browser"],
                # Outside the checkout and with no PATH, it can lean on neither that nor a system Graphviz.
                cwd=folder,
                env=os.environ | {"PATH": ""} | ours | environment,
                stdout=output,
                stderr=output,
            )
        server = cls(process, log)
        try:
            wait_until(lambda: "Ctrl+C" in server.output or process.poll() is not None, 120)
            if process.poll() is not None:
                raise RuntimeError(f"The server did not start:\n{server.output}")
        except BaseException:
            server.stop()
            raise
        server.url = f"http://127.0.0.1:{port}" if port else re.search(r"running at (\S+)", server.output)[1]
        return server

    @property
    def output(self):
        return self.log.read_text()

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
