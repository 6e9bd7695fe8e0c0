"""Renaming and removing a program. Foreign keys see to most rows; these hold its name without one."""

from dataclasses import replace

from sqlalchemy import Connection, delete, select, update

from core.caseload.standing import SAVED_FILTERS, Filter, Standing
from core.intake.summary import ImportCounts
from core.outcomes import digest
from core.plain import from_json, to_json
from db import models, programs, records, settings, standings
from db.accounts import accounts
from db.audit import audit
from db.imports import imports
from db.jobs import jobs


def rename(connection: Connection, old: str, new: str, by: str) -> None:
    """Its models serve on, and are trained again."""
    connection.execute(update(programs.programs).where(programs.programs.c.name == old).values(name=new))
    programs.mark_changed(connection, new, by)
    connection.execute(update(audit).where(audit.c.program == old).values(program=new))
    _rename_in_history(connection, old, new)
    _rename_in_standings(connection, new)
    _hand_over(connection, old, new)


def remove(connection: Connection, name: str) -> None:
    """The log and the import history keep its name, as a record of what happened."""
    records.remove_program(connection, name)
    # Other programs' digests count its former students under its number, which a new program may be given.
    models.forget_everywhere(connection, digest.MODEL)
    _hand_over(connection, name, None)


def _hand_over(connection: Connection, old: str, new: str | None) -> None:
    """A later program of the old name must not inherit anybody's access, filters or work."""
    for key, names in connection.execute(select(accounts.c.key, accounts.c.programs)).all():
        if old in names:
            kept = {new if name == old else name for name in names} - {None}
            connection.execute(update(accounts).where(accounts.c.key == key).values(programs=sorted(kept)))

    for account, saved in settings.of_account.load_each(connection, SAVED_FILTERS, list[Filter]).items():
        others = [chosen for chosen in saved if chosen.program != old]
        renamed = [replace(chosen, program=new) for chosen in saved if chosen.program == old and new]
        if others != saved:
            settings.of_account.save(connection, account, SAVED_FILTERS, others + renamed)

    connection.execute(delete(jobs).where(jobs.c.program == old))


def _rename_in_history(connection: Connection, old: str, new: str) -> None:
    for import_id, document in connection.execute(select(imports.c.id, imports.c.counts)).all():
        counts = from_json(document, dict[str, ImportCounts])
        if old in counts:
            renamed = {new if name == old else name: own for name, own in counts.items()}
            connection.execute(
                update(imports).where(imports.c.id == import_id).values(counts=to_json(renamed))
            )


def _rename_in_standings(connection: Connection, new: str) -> None:
    table = standings.standings
    documents = connection.scalars(select(table.c.standing).where(table.c.program == new)).all()
    if documents:
        standings.save(connection, new, [replace(from_json(row, Standing), program=new) for row in documents])
