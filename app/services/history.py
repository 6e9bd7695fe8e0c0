"""Past imports, and undoing them."""

from dataclasses import dataclass

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, open_program, service
from core.errors import GradepathError
from core.intake.undo import Trace, leaves_nothing, revert
from core.records.changes import changes_between
from core.words import listed
from db import audit, imports, mappings, programs, records, settings, standings, students, traces
from db.imports import PastImport

AT_FIRST = 10  # Imports that changed anything.


@dataclass(frozen=True)
class History:
    entries: list[PastImport]  # The latest first.
    older: int  # Imports that changed anything, and are not among the entries.
    changed_nothing: int  # Likewise.


@dataclass(frozen=True)
class Undone:
    entry: PastImport
    programs: list[str]  # That it had changed.


@service(ADMIN)
def past_imports(caller: Caller, most: int = AT_FIRST) -> History:
    with caller.db.read() as connection:
        entries = imports.history(connection, most)
        changing = sum(entry.changed for entry in entries)
        return History(
            entries,
            older=imports.number_of(connection, changing=True) - changing,
            changed_nothing=imports.number_of(connection, changing=False) - (len(entries) - changing),
        )


@service(ADMIN)
def undo(caller: Caller, import_id: int | None = None, program: str | None = None) -> Undone:
    """By default the latest import that changed anything, or the latest that changed one program."""
    with caller.db.write() as connection:
        if program is not None:
            open_program(connection, caller.user, program)
        entry = _chosen(connection, import_id, program)
        changed = imports.changed_programs(connection, entry.id)
        if not entry.can_undo:
            raise GradepathError(_why_not(connection, entry, changed))
        trace_of = {name: traces.load(connection, entry.id, name) for name in changed}
        had_records = {student for trace in trace_of.values() for student in trace.had_records}
        for name, trace in trace_of.items():
            _undo_in(connection, name, trace, had_records, caller.user.username)
            audit.log(connection, caller.user.username, "undid an import", name)
        traces.remove(connection, entry.id)
        mappings.take_back(connection, entry.id)
        imports.mark_undone(connection, entry.id)
    return Undone(entry, changed)


def _chosen(connection: Connection, import_id: int | None, program: str | None) -> PastImport:
    latest = imports.latest_by_program(connection)
    if import_id is None:
        import_id = max(latest.values(), default=None) if program is None else latest.get(program)
    if import_id is None:
        raise GradepathError(f"There is no import to undo{f' in {program}' if program else ''}.")
    entry = imports.find(connection, import_id)
    if entry is None or entry.undone_at or not entry.changed:
        raise GradepathError("There is no such import to undo.")
    return entry


def _why_not(connection: Connection, entry: PastImport, changed: list[str]) -> str:
    latest = imports.latest_by_program(connection)
    if overtaken := [name for name in changed if latest[name] != entry.id]:
        return (
            f"That import cannot be undone yet. It changed {listed(overtaken)}, and so did a later one. "
            "Undo that first."
        )
    return (
        f"That import cannot be undone: only a program's last {traces.UNDOABLE} can. "
        "Import a corrected file, or restore a backup."
    )


def _undo_in(connection: Connection, name: str, trace: Trace, had_records: set[str], by: str) -> None:
    current = students.load(connection, programs.get(connection, name).program)
    earlier = revert(current, trace, traces.worked_with(connection, name), elsewhere=had_records)
    # A choice such as hiding forecasts must still hold when the file is imported again.
    has_settings = settings.of_program.keys(connection, name) - {standings.COUNTS}
    if leaves_nothing(earlier, trace) and not has_settings:
        records.remove_program(connection, name)
    else:
        records.save(connection, changes_between(current, earlier), by)
