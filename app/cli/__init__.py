"""The `gradepath` command. A subcommand's module is imported only when it runs, for a short start-up."""

import io
import re
import sys
from importlib import import_module
from typing import Any

import click

from core.errors import GradepathError

# Command: its module in this package, where it is the function `<command>_command`.
COMMANDS = {
    "demo": "serve",
    "serve": "serve",
    "import": "records",
    "export": "records",
    "undo": "records",
    "program": "program",
    "train": "train",
    "transcript": "student",
    "roadmap": "roadmap",
    "forecast": "forecast",
    "plan": "student",
    "caseload": "caseload",
    "report": "report",
    "outcomes": "outcomes",
    "backtest": "backtest",
    "compare": "compare",
    "invite": "upkeep",
    "erase": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
}
_UNDECODED_BYTE = re.compile("[\ud800-\udfff]")  # How Python holds a byte that it could not decode.


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f"app.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command"
        )
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # Redirected on Windows, these would be in a code page that lacks many names' letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")
        for argument in args:
            if _UNDECODED_BYTE.search(argument):
                shown = _UNDECODED_BYTE.sub("?", argument)
                raise click.UsageError(
                    f"“{shown}” is not UTF-8 text. Type it in a terminal that is set to UTF-8."
                )
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GradepathError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="gradepath")
def main() -> None:
    """Which grades do I need to graduate with the GPA I want?

    GRADEPATH_DATABASE_URL names the database. Whoever runs these commands acts as an admin.
    """
