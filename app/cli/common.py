"""What the commands share: who runs them, their options, and how they print."""

import click
import msgspec

from app import config
from app.services.access import Caller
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


program_option = click.option("--program", required=True, metavar="NAME", help="The program's name.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
