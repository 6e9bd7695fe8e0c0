"""The background worker, as the server sees it: a process of its own, so that no job ever slows a click."""

import os
import subprocess
import sys
from threading import Event, Thread

# One thread each: jobs share the machine with the pages.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Worker:
    def __init__(self, database_url: str) -> None:
        self._environment = _ONE_THREAD | dict(os.environ) | {"GRADEPATH_DATABASE_URL": database_url}
        self._stopping = Event()
        self._process = self._spawn()
        self._keeper = Thread(target=self._keep_alive, name="gradepath-worker", daemon=True)
        self._keeper.start()

    def stop(self) -> None:
        self._stopping.set()
        self._keeper.join()
        try:
            self._process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _spawn(self) -> subprocess.Popen[bytes]:
        # It ends when its standard input closes, which also happens if the server is killed.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "app.worker"],
            stdin=subprocess.PIPE,
            env=self._environment,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )

    def _keep_alive(self) -> None:
        while not self._stopping.wait(2):
            if self._process.poll() is not None:
                self._process.communicate()
                self._process = self._spawn()
