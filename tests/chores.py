"""Work for other processes, which the tests then watch, cancel or kill. Importing this registers the
services, so only those processes may import it."""

import os
import resource
import signal
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path

from sqlalchemy import Engine, event

import app.worker.warm  # noqa: F401
from app.cli import main
from app.services.access import ADMIN, Caller, service
from core.progress import Progress


@service(ADMIN)
def hold(caller: Caller, folder: str, progress: Progress) -> str:
    """Leaves its process ID in the folder, and goes on until a file named "go" appears there."""
    (Path(folder) / f"{os.getpid()}.pid").touch()
    progress(0.5, "Holding")
    while not (Path(folder) / "go").exists():
        time.sleep(0.02)
    return caller.user.username


def command(url, arguments, kill_at=None, largest_file=None, errors=os.devnull):
    """Run a command. Die just after its nth changing statement, or find that no file can grow past a size."""
    os.environ["GRADEPATH_DATABASE_URL"] = url
    changes = count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def die(_connection, _cursor, statement, *_):
        if statement.split()[0].upper() in ("INSERT", "UPDATE", "DELETE") and next(changes) == kill_at:
            os.kill(os.getpid(), signal.SIGKILL)

    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    with Path(errors).open("w") as output, redirect_stderr(output), redirect_stdout(output):
        main(arguments)
