"""Long work. A service is queued as a job, and a worker runs it as the user who asked."""

import inspect
import logging
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec
from sqlalchemy import Connection

from app.services.access import (
    ADMIN,
    ANYONE,
    ROLES,
    SERVICES,
    STAFF,
    Caller,
    Forbidden,
    open_program,
    service,
    service_name,
)
from app.services.downloads import Download, download
from core.errors import GradepathError
from core.plain import from_json, to_json
from core.progress import Progress
from core.users import Role, User
from db import jobs, models, programs
from db.database import Database
from db.jobs import Job, State

__all__ = ["Job", "State"]


@service(STAFF)
def submit(caller: Caller, function: Callable[..., Any], /, **arguments: Any) -> str:
    """Arguments and the result are kept as JSON, and read back by the service's annotations."""
    name = service_name(function)
    inspect.signature(SERVICES[name]).bind(caller, **arguments)
    if caller.user.role not in ROLES[name]:
        raise Forbidden("Your account may not do this.")
    with caller.db.write() as connection:
        program = arguments.get("program", "")
        # An admin's import may name a program that does not exist yet.
        if program and caller.user.role != Role.ADMIN:
            open_program(connection, caller.user, program)
        return jobs.add(connection, name, caller.user, program, to_json(arguments))


@service(STAFF)
def under_way(caller: Caller, function: Callable[..., Any], program: str = "") -> str | None:
    """The caller's own unfinished job, for a page that was reloaded and has forgotten it."""
    with caller.db.read() as connection:
        if program:
            open_program(connection, caller.user, program)
        return jobs.under_way(connection, service_name(function), caller.user, program)


@service(STAFF)
def status(caller: Caller, job_id: str) -> Job:
    with caller.db.read() as connection:
        return _open(connection, caller.user, job_id)


@service(STAFF)
def result(caller: Caller, job_id: str) -> Any:
    """What the service returned."""
    with caller.db.read() as connection:
        job = _open(connection, caller.user, job_id)
        if job.state != State.DONE:
            raise GradepathError(job.error or "This work has not finished.")
        kind = get_type_hints(SERVICES[job.service])["return"]
        return from_json(jobs.stored(connection, job_id, "result"), kind)


@download
@service(STAFF)
def result_file(caller: Caller, job_id: str) -> Download:
    made = result(caller, job_id)
    if not isinstance(made, Download):
        raise GradepathError("This work made no file.")
    return made


@service(STAFF)
def cancel(caller: Caller, job_id: str) -> None:
    with caller.db.write() as connection:
        jobs.cancel(connection, _open(connection, caller.user, job_id).id)


@service(ANYONE)
def training_status(caller: Caller, program: str) -> Job | None:
    """None once the program's models are up to date. It names nobody but the caller."""
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        job = jobs.trainings(connection).get(program)
        if not (job and job.is_active) and program not in models.stale_programs(connection):
            return None
    if job is None:
        return Job("", jobs.TRAININGS[1], caller.user, program, State.WAITING, 0, "", "")
    return (
        job
        if caller.user.role in ADMIN
        else Job("", job.service, caller.user, program, job.state, job.done, "", "")
    )


def due_for_training(connection: Connection) -> list[str]:
    """A training that failed or was cancelled is not tried again until the records change."""
    stale = set(models.stale_programs(connection))
    return sorted(stale - jobs.trainings(connection).keys()) if stale else []


def queue_trainings(connection: Connection) -> None:
    """Each is credited to whoever last gave cause for it."""
    for name in due_for_training(connection):
        user = User(programs.changed_by(connection, name), Role.ADMIN)
        jobs.add(connection, jobs.TRAININGS[1], user, name, to_json({"program": name}))


def perform(db: Database, job_id: str, claim: str, progress: Progress) -> None:
    """Run a claimed job, and store how it ended."""
    with db.read() as connection:
        job = jobs.find(connection, job_id)
        encoded = jobs.stored(connection, job_id, "arguments")
    if job is None or not job.is_active:
        return
    try:
        function = SERVICES[job.service]
        kinds = get_type_hints(function)
        raw = msgspec.json.decode(encoded, type=dict[str, msgspec.Raw])
        arguments = {name: from_json(bytes(value), kinds[name]) for name, value in raw.items()}
        if "progress" in kinds:
            arguments["progress"] = progress
        outcome = to_json(function(Caller(db, job.user), **arguments))
        with db.write() as connection:
            jobs.finish(connection, claim, outcome)
        return
    except GradepathError as refusal:
        error = str(refusal)
    except Exception as fault:
        logging.getLogger(__name__).exception("The job %s failed", job.service)
        error = f"The work failed unexpectedly ({type(fault).__name__}). The server's log has the details."
    with db.write() as connection:
        jobs.finish(connection, claim, None, error)


def _open(connection: Connection, user: User, job_id: str) -> Job:
    """A job is its owner's, and only while they have the same rights. Any admin may tend a training."""
    job = jobs.find(connection, job_id)
    if job is None or not (job.user == user or (user.role in ADMIN and job.service in jobs.TRAININGS)):
        raise Forbidden("That work is no longer kept, or is not yours to see. Start it again.")
    return job
