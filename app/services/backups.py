"""Backing up and restoring, both while the server runs."""

from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, log_access, service
from app.services.demo import is_simulated, refuse_real_records
from app.services.downloads import Download, download
from core.errors import GradepathError
from db import audit, backups, copies, programs, restoring
from db.connections import StorageError


@service(ADMIN)
def back_up(caller: Caller, file: Path, overwrite: bool = False) -> None:
    live = caller.db.file
    if live and str(file.resolve()) in (f"{live.resolve()}{end}" for end in ("", "-wal", "-shm", "-turn")):
        raise GradepathError(f"{file} is the database itself. Name another file for the backup.")
    if file.exists() and not overwrite:
        raise GradepathError(f"{file} exists already. Name a new file, or add --overwrite.")
    backups.back_up(caller.db, file)
    log_access(caller, "exported a backup")
    # A damaged database is worth copying, but nobody should rely on that copy.
    try:
        with caller.db.read() as connection:
            _check_programs(connection)
    except StorageError as error:
        raise StorageError(f"{error} The backup {file} was written, and has the same damage.") from None


def _check_programs(connection: Connection) -> None:
    for name in programs.names(connection):
        programs.check(connection, name)


@download
@service(ADMIN)
def backup_file(caller: Caller) -> Download:
    with backups.scratch(caller.db) as folder:
        file = folder / f"gradepath-{programs.now():%Y-%m-%d-%H%M}.backup"
        back_up(caller, file)
        return Download(file.name, "application/vnd.sqlite3", file.read_bytes())


@service(ADMIN)
def restore(caller: Caller, file: Path) -> Path:
    """One transaction replaces everything, and signs everyone out. Gives the copy of what was there before."""
    with restoring.opened(caller.db, file) as backup, backup.write() as source, caller.db.write() as target:
        _check_programs(source)
        if not is_simulated(source):
            refuse_real_records(target)
        before = backups.keep_copy(caller.db, f"restore-{programs.now():%Y%m%d-%H%M%S-%f}")
        newly_erased = restoring.replace_contents(target, source, caller.user.username)
        for student_id in newly_erased:
            copies.sweep(caller.db, target, student_id, strike=())
        audit.log(target, caller.user.username, "restored a backup")
    if newly_erased:
        with suppress(StorageError):  # The restore itself is done, and must not be reported as failed.
            copies.leave_no_trace(caller.db)
    return before
