"""Background jobs. A worker claims one under a lease, and only the holder of that claim may report on it."""

import secrets
from dataclasses import dataclass, fields
from datetime import timedelta
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Float,
    Integer,
    LargeBinary,
    Row,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from core.plain import from_json, to_json
from core.users import User
from db.programs import now, programs
from db.schema import metadata

LEASE = timedelta(seconds=10)
MOST_ATTEMPTS = 3
KEPT_FOR = timedelta(days=1)
TRAININGS = ("training.train", "training.train_if_stale")


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


jobs = Table(
    "jobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("service", String, nullable=False),
    Column("user", LargeBinary, nullable=False),
    Column("program", String, nullable=False, index=True),
    Column("revision", String),  # Of the program, when the job was asked for.
    Column("state", String, nullable=False, index=True),
    Column("done", Float, nullable=False, default=0.0),
    Column("doing", String, nullable=False, default=""),
    Column("error", String, nullable=False, default=""),
    Column("asked_at", DateTime, nullable=False),
    Column("claim", String),
    Column("lease_ends", DateTime),
    Column("lapses", Integer, nullable=False, default=0),
    Column("attempts", Integer, nullable=False, default=0),
    Column("arguments", LargeBinary),
    Column("result", LargeBinary),
)
_ACTIVE = jobs.c.state.in_([State.WAITING.value, State.RUNNING.value])
_RUNNING = jobs.c.state == State.RUNNING.value
_TRAINING = jobs.c.service.in_(TRAININGS)


@dataclass(frozen=True)
class Job:
    id: str
    service: str
    user: User
    program: str
    state: State
    done: float
    doing: str
    error: str

    @property
    def is_active(self) -> bool:
        return self.state in (State.WAITING, State.RUNNING)


_ABOUT = select(*(jobs.c[field.name] for field in fields(Job)))


def add(connection: Connection, service: str, user: User, program: str, arguments: bytes) -> str:
    """Asking again for what is already under way, as a double click does, gives that job."""
    values = {"service": service, "user": to_json(user), "program": program, "arguments": arguments}
    same = select(jobs.c.id).where(_ACTIVE, *(jobs.c[name] == value for name, value in values.items()))
    job_id: str | None = connection.scalar(same)
    if job_id is None:
        if service in TRAININGS:
            connection.execute(delete(jobs).where(_TRAINING, ~_ACTIVE, jobs.c.program == program))
        job_id = secrets.token_hex(12)
        revision = select(programs.c.revision).where(programs.c.name == program).scalar_subquery()
        connection.execute(
            insert(jobs).values(id=job_id, revision=revision, state=State.WAITING, asked_at=now(), **values)
        )
    return job_id


def find(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(_ABOUT.where(jobs.c.id == job_id)).first()
    return _job(row) if row else None


def under_way(connection: Connection, service: str, user: User, program: str) -> str | None:
    """The oldest such job that has not ended."""
    query = _ABOUT.where(_ACTIVE, jobs.c.service == service, jobs.c.program == program)
    found = map(_job, connection.execute(query.order_by(jobs.c.asked_at)).all())
    return next((job.id for job in found if job.user == user), None)


def stored(connection: Connection, job_id: str, column: str) -> bytes:
    """A job's "arguments" or "result"."""
    return connection.scalar(select(jobs.c[column]).where(jobs.c.id == job_id)) or b"null"


def trainings(connection: Connection) -> dict[str, Job]:
    """By program: the training that is under way, else one that failed or was cancelled on its present records."""
    present = select(programs.c.revision).where(programs.c.name == jobs.c.program).scalar_subquery()
    given_up = jobs.c.state.in_([State.FAILED.value, State.CANCELLED.value]) & (jobs.c.revision == present)
    rows = connection.execute(_ABOUT.where(_TRAINING, _ACTIVE | given_up).order_by(_ACTIVE, _RUNNING))
    return {row.program: _job(row) for row in rows}


def next_waiting(connection: Connection, training: bool) -> str | None:
    """The oldest job of this lane. One program is never trained twice at once."""
    query = select(jobs.c.id).where(
        jobs.c.state == State.WAITING.value, _TRAINING if training else ~_TRAINING
    )
    if training:
        query = query.where(jobs.c.program.not_in(select(jobs.c.program).where(_TRAINING, _RUNNING)))
    job_id: str | None = connection.scalar(query.order_by(jobs.c.asked_at).limit(1))
    return job_id


def claim(connection: Connection, job_id: str) -> str:
    token = secrets.token_hex(12)
    values = {"state": State.RUNNING, "claim": token, "attempts": jobs.c.attempts + 1, **_new_lease()}
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(values))
    return token


def held_claims(connection: Connection) -> set[str]:
    return set(connection.scalars(select(jobs.c.claim).where(_RUNNING)))


def report(connection: Connection, token: str, done: float, doing: str) -> None:
    """Also renews the lease."""
    connection.execute(update(jobs).where(_held(token)).values(done=done, doing=doing, **_new_lease()))


def finish(connection: Connection, token: str, result: bytes | None, error: str = "") -> None:
    _close(
        connection, _held(token), State.FAILED if error else State.DONE, result=result, error=error, done=1.0
    )


def cancel(connection: Connection, job_id: str) -> None:
    _close(connection, (jobs.c.id == job_id) & _ACTIVE, State.CANCELLED)


def release(connection: Connection, token: str, crashed: bool) -> None:
    """Put a job back in the queue, unless it keeps killing its worker."""
    if crashed:
        error = f"The work was cut off {MOST_ATTEMPTS} times, perhaps for lack of memory."
        _close(connection, _held(token) & (jobs.c.attempts >= MOST_ATTEMPTS), State.FAILED, error=error)
    values = {
        "state": State.WAITING,
        "claim": None,
        "done": 0.0,
        "doing": "",
        "attempts": jobs.c.attempts - int(not crashed),
    }
    connection.execute(update(jobs).where(_held(token)).values(values))


def lapsed(connection: Connection) -> list[Row[Any, Any]]:
    return list(
        connection.execute(select(jobs.c.claim, jobs.c.lapses).where(_RUNNING, jobs.c.lease_ends < now()))
    )


def recover(connection: Connection) -> None:
    """A lease must lapse twice. A long import holds up every renewal, and those workers are still alive."""
    for token, lapses in lapsed(connection):
        if lapses:
            release(connection, token, crashed=True)
        else:
            connection.execute(update(jobs).where(_held(token)).values(lapses=1, lease_ends=now() + LEASE))


def forget_old(connection: Connection) -> None:
    connection.execute(delete(jobs).where(~_ACTIVE, jobs.c.asked_at < now() - KEPT_FOR))


def forget_student(connection: Connection, *mentions: str) -> None:
    """Any result may hold the student. So may any job that has begun to read, which therefore starts again."""
    connection.execute(delete(jobs).where(~_ACTIVE, ~_TRAINING))
    needles = [to_json(text).lower() for text in mentions if text]
    for job_id, arguments in connection.execute(select(jobs.c.id, jobs.c.arguments).where(~_TRAINING)).all():
        if any(needle in arguments.lower() for needle in needles):
            connection.execute(delete(jobs).where(jobs.c.id == job_id))
    for token in held_claims(connection):
        release(connection, token, crashed=False)


def _close(connection: Connection, which: ColumnElement[bool], state: State, **values: object) -> None:
    connection.execute(update(jobs).where(which).values(state=state, arguments=None, claim=None, **values))


def _held(token: str) -> ColumnElement[bool]:
    return _RUNNING & (jobs.c.claim == token)


def _new_lease() -> dict[str, object]:
    return {"lease_ends": now() + LEASE, "lapses": 0}


def _job(row: Row[Any]) -> Job:
    values: dict[str, Any] = {**row._asdict(), "user": from_json(row.user, User), "state": State(row.state)}
    return Job(**values)
