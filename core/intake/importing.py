"""A whole file against the whole university: its rows find their programs, and are laid over each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from core.intake.attempts import meanings_of
from core.intake.by_values import ask_about_replaced_grades
from core.intake.calendar import ask_about_far_terms, check_named, times_of
from core.intake.choices import ImportChoices, Question
from core.intake.courses import catalogues_for
from core.intake.dating import with_dates_read
from core.intake.enrolments import with_enrolments_read
from core.intake.grading import decided_policy
from core.intake.guessing import find
from core.intake.headers import SCORE_PREFIX
from core.intake.layout import FileLayout
from core.intake.levels import apart_by_level, level_named
from core.intake.merge import Merged, merge, stated_times, without_rows
from core.intake.moving import Moved, move, without_other_levels
from core.intake.placement import Place, Placement, on_record, place
from core.intake.positions import ask_before_overwriting, with_made_ids
from core.intake.rows import Rows, named_programs, not_empty, rows_by_program, usable_rows
from core.intake.shelf import Shelf
from core.intake.table import Skipped, TextColumn, TextTable
from core.intake.times import RowTimes
from core.progress import Progress, unreported
from core.records.changes import changes_between
from core.records.inference import settle
from core.records.policy import Meaning, Policy
from core.records.program import Program
from core.records.records import Records

ERASED = "The student was erased"
NOT_ON_RECORD = "Names no program, and the student is not on record"
IN_SEVERAL = "Names no program, and the student has several records"


class Stored(Protocol):
    """What an import reads."""

    @property
    def programs(self) -> Mapping[str, Program]: ...

    def records(self, name: str) -> Records: ...

    def places(self, ids: Sequence[str]) -> Mapping[str, Sequence[Place]]: ...

    def erased(self, ids: Sequence[str]) -> set[str]: ...


@dataclass(frozen=True)
class Imported:
    programs: list[Merged]
    skipped: list[Skipped]  # In order of row.
    terms: list[str]  # Of the file, the latest first.


def import_table(
    table: TextTable,
    layout: FileLayout,
    choices: ImportChoices,
    stored: Stored,
    catalogue: TextTable | None = None,
    progress: Progress = unreported,
) -> Imported:
    as_read = table
    table = _without_erased(usable_rows(table, layout), stored)
    table, choices = with_enrolments_read(table, choices)
    table = not_empty(table)
    ids = table.columns.get("student_id") or TextColumn.blank(table.rows)
    places = stored.places(ids.texts) if stored.programs else {}
    named, levels = _named(table, choices, stored.programs)
    table = with_dates_read(table, choices, _stored_terms(named, places, stored.programs))
    times = _row_times(table, choices, stored.programs)

    # Scores describe a person, and are no reason to think that they have changed program.
    only_scores = all(name == "student_id" or name.startswith(SCORE_PREFIX) for name in table.columns)
    recorded = TextColumn.blank(table.rows)
    if only_scores or not named.filled.all():
        recorded = on_record(ids, _levels(table), times, places, stored.programs)
        if only_scores:
            named = named.replaced(recorded.filled, TextColumn.blank(table.rows))
    known = ids.where(lambda student: any(place.holds_record for place in places.get(student, ())))
    _ask_for_a_program(named, recorded, ids, any_known=bool(known.any()))

    shelf = Shelf(stored.programs, stored.records, levels, _policies(table, layout, named, choices, stored))
    placement = place(ids, named, times, places, shelf)
    destinations = _destinations(placement, ids, recorded)
    nowhere = ~destinations.filled
    table = replace(table, columns=table.columns | {"program": named, "destination": destinations})
    table = table.without({NOT_ON_RECORD: nowhere & ~known, IN_SEVERAL: nowhere})

    parts = rows_by_program(table, table.columns["destination"], layout)
    without_ids = layout.kind == "roster" and "student_id" not in table.columns
    if without_ids:
        parts = [_with_ids(rows, choices, shelf, stored) for rows in parts]
    moved = without_other_levels(move(placement.careers, shelf), parts, shelf)
    merged = _merged(parts, moved, shelf, choices, catalogue, progress)
    if without_ids and choices.without_ids is None:
        ask_before_overwriting(merged)
    if layout.kind == "long" and "term" not in table.columns and any(map(_replaces_grades, merged)):
        ignored = {find(as_read, header) for header in choices.mapping.uses}
        ask_about_replaced_grades(as_read, [name for name in layout.unused if name not in ignored])
    skipped = {*table.skipped, *(row for part in merged for row in part.skipped)}
    skipped.update(row for rows in parts for row in rows.table.skipped)
    terms = _terms(parts, merged)
    merged = _with_university_time(merged, terms)
    return Imported(merged, sorted(skipped, key=lambda row: (row.row, row.reason)), terms)


def _without_erased(table: TextTable, stored: Stored) -> TextTable:
    """First of all, so that their rows make no program, course or term, and raise no question."""
    ids = table.columns.get("student_id")
    if ids is None:
        return table
    erased = stored.erased(ids.texts)
    return not_empty(table.without({ERASED: ids.where(erased.__contains__)}))


def _replaces_grades(part: Merged) -> bool:
    corrections = part.grades.corrections
    was_graded = meanings_of(part.after.program, corrections.was.mark) == Meaning.GRADED
    return bool((was_graded & (corrections.was.mark != corrections.now.mark)).any())


def _with_university_time(merged: list[Merged], terms: list[str]) -> list[Merged]:
    """A file that covers many programs shows how far the calendar has gone on beyond one of them."""
    programs = [part.after.program for part in merged]
    closed = [t.time for program in programs for t in program.terms if t.name in terms and not t.open]
    latest = max(closed, default=0.0)
    dated = []
    for part, program in zip(merged, programs, strict=True):
        own = max(program.term_times[program.latest_term], program.university_time or 0.0)
        if own < latest:
            after = settle(replace(part.after, program=replace(program, university_time=latest)))
            dated.append(replace(part, changes=changes_between(part.changes.before, after)))
        else:
            dated.append(part)
    return dated


def _stored_terms(
    named: TextColumn, places: Mapping[str, Sequence[Place]], programs: Mapping[str, Program]
) -> set[str]:
    """Of the programs that the file names, or in which its students are."""
    concerned = {*named.texts, *(stored.program for own in places.values() for stored in own)}
    return {term.name for name in concerned & programs.keys() for term in programs[name].terms}


def _with_ids(rows: Rows, choices: ImportChoices, shelf: Shelf, stored: Stored) -> Rows:
    """An erased student's row gets the ID that it had before, and is passed over by that."""
    records = shelf.stored(rows.program) if choices.without_ids == "add" else None
    taken = [] if records is None else list(records.students.id)
    rows = with_made_ids(rows, taken, stored.erased)
    return replace(rows, table=_without_erased(rows.table, stored))


def _row_times(table: TextTable, choices: ImportChoices, programs: Mapping[str, Program]) -> RowTimes:
    known = tuple({term.name: term for program in programs.values() for term in program.terms}.values())
    terms = table.columns.get("term")
    names = terms.texts if terms else []
    check_named(known, names, order=choices.term_order if terms else (), open_terms=choices.open_terms)
    time_of = times_of(known, names, order=choices.term_order, stated=stated_times(table))
    if terms and "term_time" not in table.columns:
        ask_about_far_terms(known, terms, time_of, accepted=(*choices.far_terms, *choices.open_terms))
    return RowTimes.of(table, time_of)


def _levels(table: TextTable) -> TextColumn | None:
    return table.columns["level"].cleaned(level_named) if "level" in table.columns else None


def _named(
    table: TextTable, choices: ImportChoices, programs: Mapping[str, Program]
) -> tuple[TextColumn, dict[str, str]]:
    """Each row's program, blank where nothing names one, and the levels that are stated for programs."""
    named = named_programs(table, choices.program, list(programs))
    stated = {}
    if choices.level:
        stated = dict.fromkeys(named.texts, level_named(choices.level))
    stated |= {name: level_named(level) for name, level in choices.levels.items()}
    if levels := _levels(table):
        leveled = {
            name: replace(program, level=stated.get(name, program.level))
            for name, program in programs.items()
        }
        named, in_file = apart_by_level(named, levels, leveled)
        stated |= in_file
    return named, stated


def _ask_for_a_program(named: TextColumn, recorded: TextColumn, ids: TextColumn, *, any_known: bool) -> None:
    placed = named.filled | recorded.filled
    if not placed.any() or (~placed & ~ids.filled).any():
        text = "Name the program that these records belong to."
        if ids.texts and not placed.any() and not any_known:
            text += " None of these students is on record yet, so you could also import a roster first."
        raise Question("program", text)


def _policies(
    table: TextTable, layout: FileLayout, named: TextColumn, choices: ImportChoices, stored: Stored
) -> Callable[[str], Policy | None]:
    """The policy that each program will have, going by the rows that name it."""

    def policy_for(name: str) -> Policy | None:
        program = stored.programs.get(name)
        if name not in named.values:
            return decided_policy(program, ImportChoices(), marks=[], gpas=[])
        [rows] = rows_by_program(table, named, layout, only=name)
        return decided_policy(program, choices, marks=rows.marks, gpas=rows.gpas)

    return policy_for


def _destinations(placement: Placement, ids: TextColumn, recorded: TextColumn) -> TextColumn:
    """A row that names no program follows its student, wherever the other rows take them."""
    destinations = placement.destinations
    unnamed = ~destinations.filled
    if not unnamed.any():
        return destinations
    found = np.zeros(len(ids.values), dtype=np.int32)
    found[ids.codes[~unnamed]] = destinations.codes[~unnamed]
    found[0] = 0
    with_others = TextColumn.of("program", destinations.values, found[ids.codes], ids.rows)
    return destinations.replaced(unnamed, with_others.replaced(~with_others.filled, recorded))


def _merged(
    parts: list[Rows],
    moved: dict[str, Moved],
    shelf: Shelf,
    choices: ImportChoices,
    catalogue: TextTable | None,
    progress: Progress,
) -> list[Merged]:
    """The programs that have rows, then those that only lose students."""
    catalogues = catalogues_for(catalogue, parts)
    merged = []
    for done, rows in enumerate(parts):
        name = rows.program
        progress(done / len(parts), f"Checking {name}")
        start = moved.pop(name, None) or Moved(shelf.start(name, with_policy=False))
        merged.append(merge(shelf.stored(name), rows, choices, catalogues.get(name), start))
    return merged + [without_rows(shelf.stored(name), start) for name, start in moved.items()]


def _terms(parts: list[Rows], merged: list[Merged]) -> list[str]:
    names = {
        name
        for rows in parts
        if "term" in rows.attempts.columns
        for name in rows.attempts.columns["term"].texts
    }
    times = {
        term.name: term.time for part in merged for term in part.after.program.terms if term.name in names
    }
    return sorted(times, key=times.__getitem__, reverse=True)
