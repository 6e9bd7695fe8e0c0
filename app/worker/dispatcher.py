"""Claims jobs, and runs each in a process of its own, which can be killed and which returns its memory."""

import logging
import multiprocessing
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.process import BaseProcess
from threading import Event, Thread
from time import monotonic, sleep

from app import config
from app.services.access import register_all
from app.services.jobs import due_for_training, perform, queue_trainings
from db import jobs
from db.connections import StorageError
from db.database import Database

# How many jobs may run at once. Trainings have a lane of their own, so that no long job holds one up.
_LANES = {True: 2, False: 2}
_POLL_SECONDS = 0.15


@dataclass(frozen=True)
class Running:
    process: BaseProcess
    training: bool


class Dispatcher:
    def __init__(self, db: Database, preload: str = "app.worker.warm") -> None:
        self.db = db
        self.running: dict[str, Running] = {}
        self.tidied_at = -float("inf")
        if sys.platform == "win32":
            self.context = multiprocessing.get_context("spawn")
        else:
            # Jobs are forked from a process that has the libraries loaded, so they start at once.
            self.context = multiprocessing.get_context("forkserver")
            self.context.set_forkserver_preload([preload])
        self.context.Process(target=int).start()

    def step(self) -> None:
        self._reap()
        with self.db.read() as connection:
            due = jobs.lapsed(connection) or due_for_training(connection)
        if due or monotonic() - self.tidied_at > 3600:
            with self.db.write() as connection:
                jobs.forget_old(connection)
                jobs.recover(connection)
                queue_trainings(connection)
            self.tidied_at = monotonic()
        for training, width in _LANES.items():
            if sum(job.training == training for job in self.running.values()) < width:
                self._start_next(training)

    def stop(self) -> None:
        """What was cut short goes back in the queue, for the next start or another server."""
        for job in self.running.values():
            job.process.kill()
        for claim in self.running:
            with self.db.write() as connection:
                jobs.release(connection, claim, crashed=False)

    def _reap(self) -> None:
        ended = {claim for claim, job in self.running.items() if not job.process.is_alive()}
        with self.db.read() as connection:
            held = jobs.held_claims(connection)
        # A claim that is no longer held is finished, cancelled, or was given to another worker.
        for claim in ended | (self.running.keys() - held):
            process = self.running.pop(claim).process
            process.kill()
            process.join()
            if claim in held:
                with self.db.write() as connection:
                    jobs.release(connection, claim, crashed=True)

    def _start_next(self, training: bool) -> None:
        with self.db.read() as connection:
            if jobs.next_waiting(connection, training) is None:
                return
        # Asked again as the only writer, so two workers cannot both claim it.
        with self.db.write() as connection:
            job_id = jobs.next_waiting(connection, training)
            if job_id is None:
                return
            claim = jobs.claim(connection, job_id)
        process = self.context.Process(target=_work, args=(self.db.url, job_id, claim))
        process.start()
        self.running[claim] = Running(process, training)


def main() -> None:
    server_gone = Event()
    # Moved aside, so that no job inherits the pipe that this process waits on.
    server = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def wait_for_server() -> None:
        os.read(server, 1)
        server_gone.set()
        # The main thread may be waiting for its turn to write.
        sleep(4)
        os._exit(1)

    Thread(target=wait_for_server, daemon=True).start()
    dispatcher = Dispatcher(Database(config.database_url()))
    while not server_gone.is_set():
        try:
            dispatcher.step()
        except StorageError as error:
            logging.getLogger(__name__).warning("Background work is waiting. %s", error)
            server_gone.wait(5)
        server_gone.wait(_POLL_SECONDS)
    dispatcher.stop()


def _work(url: str, job_id: str, claim: str) -> None:
    db, latest = Database(url), (0.0, "")

    def progress(done: float, doing: str) -> None:
        nonlocal latest
        latest = float(done), doing

    def keep_reporting() -> None:
        """From a thread of its own, because the job may report while it holds the turn to write."""
        written, written_at = latest, monotonic()
        while True:
            sleep(0.3)
            if latest != written or monotonic() - written_at > jobs.LEASE.total_seconds() / 4:
                written, written_at = latest, monotonic()
                with suppress(StorageError), db.write() as connection:
                    jobs.report(connection, claim, *written)

    def end_with_dispatcher() -> None:
        if dispatcher := multiprocessing.parent_process():
            dispatcher.join()
            os._exit(1)

    for task in (keep_reporting, end_with_dispatcher):
        Thread(target=task, daemon=True).start()
    register_all()
    perform(db, job_id, claim, progress)
