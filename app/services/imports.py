"""Importing a file: a preview, and the import itself in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from sqlalchemy import Connection, select

from app.services.access import ADMIN, Caller, service
from app.services.demo import refuse_real_records
from core.errors import GradepathError
from core.intake.choices import CODE_PAGES, ImportChoices, Mapping
from core.intake.importing import ERASED, import_table
from core.intake.layout import describe, lay_out
from core.intake.merge import Merged
from core.intake.placement import Place
from core.intake.reading import table_of_rows
from core.intake.summary import Summary, order_notes, remembered_notes, summarise
from core.intake.table import TextTable
from core.progress import Progress, part_of, unreported
from core.records.graduates import SMALLEST_GROUP
from core.records.records import Records
from core.words import count
from db import audit, erased, imports, mappings, programs, records, source, students, traces, visibility


class PreviewOutdated(GradepathError):
    """The records are no longer those that the preview was made of."""


@dataclass(frozen=True)
class Upload:
    filename: str
    table: TextTable
    choices: ImportChoices = field(default_factory=ImportChoices)
    catalogue: TextTable | None = None


@dataclass(frozen=True)
class _Prepared:
    summary: Summary
    merged: list[Merged]
    mapping: Mapping


class _Stored:
    """The university as one snapshot shows it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.programs = {name: programs.get(connection, name).program for name in programs.names(connection)}

    def records(self, name: str) -> Records:
        return students.load(self._connection, self.programs[name])

    def places(self, ids: Sequence[str]) -> dict[str, list[Place]]:
        return visibility.places(self._connection, ids)

    def erased(self, ids: Sequence[str]) -> set[str]:
        return erased.among(self._connection, ids)


def queried(address: str, query: str) -> tuple[str, TextTable]:
    """A name for the history, and the rows. For the command only: no page may make the server open a connection."""
    return source.describe(address), table_of_rows(source.rows_of(address, query))


@service(ADMIN)
def remembered_mapping(caller: Caller, table: TextTable) -> Mapping:
    with caller.db.read() as connection:
        return mappings.load(connection, table.columns)


@service(ADMIN)
def programs_on_record(caller: Caller, ids: list[str]) -> list[str]:
    """The programs that hold the records of any of these students."""
    with caller.db.read() as connection:
        places = visibility.places(connection, ids)
    return sorted({place.program for own in places.values() for place in own if place.holds_record})


@service(ADMIN)
def preview(caller: Caller, upload: Upload) -> Summary:
    return _prepare(caller, upload, unreported).summary


@service(ADMIN)
def import_file(
    caller: Caller, upload: Upload, progress: Progress = unreported, previewed: Summary | None = None
) -> tuple[int, Summary]:
    """Gives its number in the history. The work is done before the write begins, so others hardly wait."""
    while True:
        prepared = _prepare(caller, upload, progress)
        if previewed and previewed.revisions != prepared.summary.revisions:
            raise PreviewOutdated("The records have changed since the preview, so nothing was stored.")
        progress(0.8, "Storing")
        with caller.db.write() as connection:
            refuse_real_records(connection)
            if _revisions(connection) == prepared.summary.revisions:
                return _store(connection, caller.user.username, upload, prepared), prepared.summary


def _prepare(caller: Caller, upload: Upload, progress: Progress) -> _Prepared:
    remembered = Mapping() if upload.choices.forget else remembered_mapping(caller, upload.table)
    choices = replace(upload.choices, mapping=upload.choices.mapping.over(remembered))
    layout = lay_out(upload.table, choices.mapping)
    notes = describe(layout)
    notes += remembered_notes(remembered)
    if page := upload.table.code_page:
        notes.append(
            f"The file is not Unicode and was read as {CODE_PAGES[page]}. If letters look wrong, name another."
        )
    with caller.db.read() as connection:
        revisions = _revisions(connection)
        checking = part_of(progress, 0.1, 0.8)
        imported = import_table(
            upload.table, layout, choices, _Stored(connection), upload.catalogue, checking
        )
    if of_erased := sum(row.reason == ERASED for row in imported.skipped):
        notes.append(
            f"Passed over {count(of_erased, 'row')} about erased students. "
            "The Privacy page or “gradepath erase --allow-again” lets one be imported again."
        )
    concerned = [merged for merged in imported.programs if merged.rows or merged.changes.anything]
    notes = order_notes(imported.terms) + notes
    summary = Summary(
        layout, list(map(summarise, concerned)), imported.skipped, notes, imported.terms, revisions
    )
    return _Prepared(summary, imported.programs, choices.mapping)


def _revisions(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(programs.programs.c.name, programs.programs.c.revision)).all())


def _store(connection: Connection, username: str, upload: Upload, prepared: _Prepared) -> int:
    # The name of a file about a few people may well be one of theirs, and erasure could not find it here.
    few = 0 < sum(program.counts.students for program in prepared.summary.programs) < SMALLEST_GROUP
    filename = PurePath(upload.filename)
    import_id = imports.add(
        connection,
        username,
        f"A small {filename.suffix[1:5]} file".replace("  ", " ") if few else filename.name,
        prepared.summary,
    )
    for merged in prepared.merged:
        changes = merged.changes
        if changes.anything:
            records.save(connection, changes, username)
            traces.keep(connection, import_id, changes, merged.new_grades)
            audit.log(connection, username, "imported records", changes.after.program.name)
        elif changes.redated.any():
            records.save_times(connection, changes)
    traces.forget_old(connection)
    mappings.save(connection, upload.table.columns, prepared.mapping, import_id)
    return import_id
