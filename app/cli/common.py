"""What the commands share: who runs them, their options, and how they print."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from app import config
from app.services.access import Caller
from core.errors import GradepathError
from core.progress import Progress
from core.users import COMMAND_LINE, Role, User
from db.database import Database

_ENCODER = msgspec.json.Encoder(decimal_format="number")


def admin() -> Caller:
    return Caller(Database(config.database_url()), User(COMMAND_LINE, Role.ADMIN))


def print_json(value: object) -> None:
    """Decimals are printed as exact JSON numbers."""
    click.echo(_ENCODER.encode(value))


def print_progress(done: float, doing: str) -> None:
    click.echo(f"{done:4.0%}  {doing}", err=True)


def in_tenths() -> Progress:
    """A run takes hundreds of steps; a terminal wants a few lines."""
    printed = set[int]()

    def progress(done: float, doing: str) -> None:
        if int(done * 10) not in printed:
            printed.add(int(done * 10))
            print_progress(done, doing)

    return progress


def write_file(path: Path, content: bytes) -> None:
    """Readable only by its owner. It appears whole or not at all, and a failure leaves an older file as it was."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # A pipe or a device.
            return
        path = path.resolve()
        with TemporaryDirectory(dir=path.parent, prefix=".gradepath-") as folder:
            draft = Path(folder, path.name)
            draft.touch(mode=0o600)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise GradepathError(f"{path} could not be written: {error.strerror}.") from None


program_option = click.option("--program", required=True, metavar="NAME", help="The program's name.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
