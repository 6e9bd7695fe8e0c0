"""`gradepath program`."""

from decimal import Decimal
from typing import Any

import click

from app.cli.common import admin, json_option, print_json
from app.services.curriculum import edit_curriculum, program_facts
from app.services.programs import rename_program
from core.records.confirming import Facts
from core.records.curriculum import typed_credits
from core.records.program import Basis
from core.words import listed


@click.command("program")
@click.argument("name")
@click.option("--credits", type=float, metavar="N", help="State the credits that graduating takes.")
@click.option("--years", type=int, metavar="N", help="State the degree's length.")
@click.option("--max-load", type=float, metavar="N", help="State the most credits allowed in a term.")
@click.option(
    "--graduates",
    type=click.Choice(["stated", "presumed"]),
    help="With stated, only those whom a file or an admin names have graduated.",
)
@click.option("--confirm", is_flag=True, help="Accept what is presumed, so that it no longer moves.")
@click.option("--rename", metavar="NEW", help="Give it another name.")
@json_option
def program_command(
    name: str,
    credits: float | None,
    years: int | None,
    max_load: float | None,
    graduates: str | None,
    confirm: bool,
    rename: str | None,
    as_json: bool,
) -> None:
    """Show, state or confirm what a degree takes and who has graduated. With no options it only prints."""
    caller = admin()
    settings: dict[str, Any] = {}
    if credits is not None:
        settings["credits_to_graduate"] = typed_credits(credits)
    if years is not None:
        settings["years"] = years
    if max_load is not None:
        settings["max_load"] = typed_credits(max_load)
    if graduates is not None:
        settings["only_stated_graduates"] = graduates == "stated"
    if confirm:
        settings["confirmed"] = True
    if settings:
        edit_curriculum(caller, name, {}, settings)
    if rename is not None:
        name = rename_program(caller, name, rename)

    facts = program_facts(caller, name)
    if as_json:
        print_json(facts)
    else:
        click.echo("\n".join(_lines(facts)))


def _lines(facts: Facts) -> list[str]:
    lines = [
        f"{facts.program}, {'confirmed' if facts.confirmed else 'not confirmed'}",
        f"Credits    {_value(facts.credits, facts.credits_basis)}. {facts.credits_evidence}",
        f"Years      {_value(facts.years, facts.years_basis)}. {facts.years_evidence}",
        f"Graduated  {facts.graduated:,}. {facts.graduates_evidence}",
        f"Left       {facts.left:,}, of whom {facts.presumed_left:,} presumed",
        f"Enrolled   {facts.enrolled:,}",
    ]
    if facts.moved:
        lines.append(f"Moved      {facts.moved:,}")
    if facts.max_load is not None:
        lines.append(f"Max load   {facts.max_load:f} credits a term")
    if facts.open_terms:
        lines.append(f"Open       {listed(facts.open_terms)}")
    return lines


def _value(value: Decimal | int | None, basis: Basis) -> str:
    return basis.capitalize() if value is None else f"{value}, {basis}"
