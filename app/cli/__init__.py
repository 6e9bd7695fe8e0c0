"""The `gradepath` command. A subcommand's module is imported only when it runs, for a short start-up."""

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
    "report": "report",
    "compare": "compare",
    "invite": "upkeep",
    "erase": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
}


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
