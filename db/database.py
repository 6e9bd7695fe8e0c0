"""An open database, in the present format."""

import logging
from collections.abc import Callable
from queue import SimpleQueue
from threading import Event, Lock, Thread

from sqlalchemy import Connection

from db.connections import Connections, StorageError
from db.migrations import upgrade


class Database(Connections):
    def __init__(self, url: str) -> None:
        super().__init__(url)
        self._waiting: SimpleQueue[Callable[[Connection], object]] = SimpleQueue()
        self._flushing = Lock()
        self._closed = Event()
        self._writer: Thread | None = None
        upgrade(self)

    def write_later(self, change: Callable[[Connection], object]) -> None:
        """For bookkeeping that no click should wait for. Without `start_writer`, it is written at once."""
        self._waiting.put(change)
        if self._writer is None:
            self.flush()

    def start_writer(self) -> None:
        self._writer = Thread(target=self._keep_flushing, name="gradepath-writer", daemon=True)
        self._writer.start()

    def flush(self) -> None:
        with self._flushing:
            changes = []
            while not self._waiting.empty():
                changes.append(self._waiting.get())
            if not changes:
                return
            try:
                with self.write() as connection:
                    for change in changes:
                        change(connection)
            except StorageError:
                for change in changes:
                    self._waiting.put(change)
                raise

    def close(self) -> None:
        self._closed.set()
        self.flush()
        self.engine.dispose()

    def _keep_flushing(self) -> None:
        while not self._closed.wait(1):
            try:
                self.flush()
            except Exception:
                logging.getLogger(__name__).exception("Could not write to the access log")
