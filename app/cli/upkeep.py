"""`gradepath invite`, `erase`, `backup` and `restore`."""

from pathlib import Path

import click

from app import config
from app.cli.common import admin, print_progress
from app.services import accounts, backups, erasure, training
from app.services.erasure import Mention
from app.services.programs import program_names
from app.services.sign_in import LINK_LIFE
from core.errors import GradepathError
from core.users import Role, User
from core.words import count, listed


@click.command("invite")
@click.argument("username", required=False)
@click.option("--role", type=click.Choice([role.value for role in Role]), help="For a new account.")
@click.option("--student", "student_id", metavar="ID", help="A student's record. Default: the username.")
@click.option("--advises-as", metavar="NAME", help="An advisor's name in the records. Default: the username.")
@click.option(
    "--program", "programs", multiple=True, metavar="NAME", help="A program that an advisor sees whole."
)
@click.option("--cohort", metavar="NAME", help="Without USERNAME: only this cohort of the program.")
@click.option(
    "--keep-access", is_flag=True, help="Let the old password and sign-ins last until the link is used."
)
@click.option(
    "--url", metavar="URL", help="The server's address. Default: GRADEPATH_PUBLIC_URL, else this machine."
)
def invite_command(
    username: str | None,
    role: str | None,
    student_id: str | None,
    advises_as: str | None,
    programs: tuple[str, ...],
    cohort: str | None,
    keep_access: bool,
    url: str | None,
) -> None:
    """Print a one-time link to set a password.

    With USERNAME and --role it makes an account. With USERNAME alone it ends that account's password and sign-ins.
    With --program alone it prints a CSV of links for the enrolled students who cannot sign in yet.
    """
    address = url or config.public_url() or "http://127.0.0.1:8501"
    if username is None:
        if len(programs) != 1 or student_id or advises_as or role not in (None, Role.STUDENT):
            raise click.UsageError("Give a USERNAME, or one --program to invite its students.")
        click.echo(accounts.invite_cohort(admin(), programs[0], address, cohort).content, nl=False)
        return
    role = role or (Role.STUDENT if student_id else None)
    if cohort or (student_id and role != Role.STUDENT) or ((advises_as or programs) and role != Role.ADVISOR):
        raise click.UsageError(
            "--student goes with a student, --advises-as and --program with --role advisor, "
            "and --cohort with no USERNAME."
        )
    caller = admin()
    if role:
        user = User(username, Role(role), student_id, advises_as, frozenset(programs))
        invitation = accounts.invite(caller, user, address)
    elif accounts.get_account(caller, username):
        invitation = accounts.new_link(caller, username, address, keep_access=keep_access)
    else:
        raise GradepathError(f"There is no account named “{username}”. Add --role to make one.")
    click.echo(invitation.link)
    click.echo(
        f"The link works once, for {count(LINK_LIFE.days, 'day')}. "
        f"{invitation.user.username} can see {count(invitation.students, 'student')}.",
        err=True,
    )


@click.command("erase")
@click.option("--student", "student_id", required=True, metavar="ID", help="The student's ID.")
@click.option("--yes", is_flag=True, help="Go ahead. It cannot be undone.")
@click.option(
    "--strike", multiple=True, metavar="KEY", help="Also strike the student out of this possible mention."
)
@click.option("--allow-again", is_flag=True, help="Let files bring back a student who was erased.")
def erase_command(student_id: str, yes: bool, strike: tuple[str, ...], allow_again: bool) -> None:
    """Remove all that is held about a student, and train the models again without them.

    Later imports pass over their rows. Without --yes it says what would go, and lists the notes about
    others that may mention them.
    """
    caller = admin()
    if allow_again:
        erasure.allow_again(caller, student_id)
        click.echo("The next file that has this student brings them back.")
        return
    if not yes:
        held = erasure.holdings(caller, student_id)
        _print_mentions(held.mentions, "These may mention the student. Add --strike KEY for each that does:")
        where = f" from {listed(held.programs)}" if held.programs else ""
        raise GradepathError(
            f"This would erase {held.name or student_id}{where} for good. Add --yes to go ahead."
        )
    done = erasure.erase(caller, student_id, strike)
    click.echo(
        "The student is erased, and imports will pass them over. Backups that you made earlier still hold them."
    )
    left = [mention for mention in done.held.mentions if mention.key not in strike]
    _print_mentions(left, "These may mention the student, and were left as they are:")
    for warning in done.warnings:
        click.echo(warning, err=True)
    for program in done.held.programs:
        training.train_if_stale(caller, program, print_progress)


def _print_mentions(mentions: list[Mention], heading: str) -> None:
    if mentions:
        click.echo(heading)
    for mention in mentions:
        click.echo(f"  {mention.key}  {mention.text!r}")


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def backup_command(file: Path, overwrite: bool) -> None:
    """Copy the whole database to FILE. The server may keep running."""
    caller = admin()
    backups.back_up(caller, file, overwrite)
    click.echo(
        f"Backed up {count(len(program_names(caller)), 'program')} to {file}, unencrypted: keep it safe."
    )


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Go ahead although the database holds records.")
def restore_command(file: Path, yes: bool) -> None:
    """Replace the whole database with the backup in FILE. The server may keep running."""
    caller = admin()
    if not yes and (names := program_names(caller)):
        raise GradepathError(f"This would replace {count(len(names), 'program')}. Add --yes to go ahead.")
    before = backups.restore(caller, file)
    click.echo(
        f"Restored {count(len(program_names(caller)), 'program')}; everyone must sign in again. "
        f"What was there before is in {before}."
    )
