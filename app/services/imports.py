"""Importing a file: a preview, and the import itself in one transaction."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, service
from app.services.changes import is_current
from app.services.demo import refuse_real_records
from core.intake.choices import CODE_PAGES, ImportChoices, Mapping
from core.intake.courses import catalogues_for
from core.intake.layout import describe, lay_out
from core.intake.merge import Merged, merge
from core.intake.rows import split_by_program
from core.intake.summary import Summary, summarise
from core.intake.table import TextTable
from core.progress import Progress, unreported
from core.records.graduates import SMALLEST_GROUP
from db import audit, imports, mappings, programs, records, students, traces, visibility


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
    revisions: dict[str, str | None]
    mapping: Mapping


@service(ADMIN)
def remembered_mapping(caller: Caller, table: TextTable) -> Mapping:
    with caller.db.read() as connection:
        return mappings.load(connection, table.columns)


@service(ADMIN)
def likely_program(caller: Caller, ids: list[str]) -> str | None:
    """The program that already holds most of these students, if it holds a fifth of them."""
    with caller.db.read() as connection:
        found = Counter(name for i in ids for name, _ in visibility.programs_of(connection, caller.user, i))
    return next((name for name, number in found.most_common(1) if number >= len(ids) / 5), None)


@service(ADMIN)
def preview(caller: Caller, upload: Upload) -> Summary:
    return _prepare(caller, upload, unreported).summary


@service(ADMIN)
def import_file(caller: Caller, upload: Upload, progress: Progress = unreported) -> tuple[int, Summary]:
    """Gives its number in the history. The work is done before the write begins, so others hardly wait."""
    while True:
        prepared = _prepare(caller, upload, progress)
        progress(0.8, "Storing")
        with caller.db.write() as connection:
            refuse_real_records(connection)
            if all(is_current(connection, name, seen) for name, seen in prepared.revisions.items()):
                return _store(connection, caller.user.username, upload, prepared), prepared.summary


def _prepare(caller: Caller, upload: Upload, progress: Progress) -> _Prepared:
    remembered = remembered_mapping(caller, upload.table)
    choices = replace(upload.choices, mapping=upload.choices.mapping.over(remembered))
    layout = lay_out(upload.table, choices.mapping)
    notes = describe(layout) + ["The mapping of an earlier file with these headers was used."] * (
        remembered != Mapping()
    )
    if page := upload.table.code_page:
        notes.append(
            f"The file is not Unicode and was read as {CODE_PAGES[page]}. If letters look wrong, name another."
        )
    merged, revisions = [], {}
    with caller.db.read() as connection:
        parts, skipped = split_by_program(upload.table, layout, choices.program, programs.names(connection))
        catalogues = catalogues_for(upload.catalogue, parts)
        for done, rows in enumerate(parts):
            progress(0.1 + 0.7 * done / len(parts), f"Checking {rows.program}")
            stored = programs.load(connection, rows.program)
            revisions[rows.program] = stored.revision if stored else None
            before = students.load(connection, stored.program) if stored else None
            merged.append(merge(before, rows, choices, catalogues.get(rows.program)))
    skipped = sorted(
        {*skipped, *(row for part in merged for row in part.skipped)}, key=lambda row: (row.row, row.reason)
    )
    summary = Summary(layout, list(map(summarise, merged)), skipped, notes)
    return _Prepared(summary, merged, revisions, choices.mapping)


def _store(connection: Connection, username: str, upload: Upload, prepared: _Prepared) -> int:
    # The name of a file about a few people may well be one of theirs, and erasure could not find it here.
    few = 0 < sum(program.counts.students for program in prepared.summary.programs) < SMALLEST_GROUP
    filename = PurePath(upload.filename)
    import_id = imports.add(
        connection,
        username,
        f"A small {filename.suffix[1:5]} file" if few else filename.name,
        prepared.summary,
    )
    for merged in prepared.merged:
        changes = merged.changes
        if changes.anything:
            records.save(connection, changes, username)
            traces.keep(connection, import_id, changes, merged.new_grades)
            audit.log(connection, username, "imported records", changes.after.program.name)
    traces.forget_old(connection)
    if prepared.mapping != Mapping():
        mappings.save(connection, upload.table.columns, prepared.mapping)
    return import_id
