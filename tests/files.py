"""Files as tests write them, read the way the importer reads them."""

from dataclasses import replace
from textwrap import dedent

import numpy as np

from app.services import imports
from core.intake.choices import ImportChoices, Mapping
from core.intake.importing import import_table
from core.intake.layout import lay_out
from core.intake.placement import Place
from core.intake.plain_file import plain_columns
from core.intake.reading import read_table
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import Status
from db import programs, students


def table_of(content):
    return read_table(dedent(content).lstrip("\n").encode() if isinstance(content, str) else content)


def choices_of(scale="4.0", fields=(), uses=(), words=(), calendar=(), **rest):
    mapping = Mapping(dict(fields), dict(uses), dict(words), calendar=dict(calendar))
    return ImportChoices(**{"program": "Test", "policy": PRESETS.get(scale), "mapping": mapping} | rest)


def merged(content, before=None, **options):
    """One program's file laid over `before`, with every skipped row."""
    table, choices = table_of(content), choices_of(**options)
    imported = import_table(table, lay_out(table, choices.mapping), choices, University(before))
    [result] = imported.programs
    return replace(result, grades=replace(result.grades, skipped=imported.skipped))


class University:
    """Records in memory, as an import reads them."""

    def __init__(self, *programs):
        self.by_name = {records.program.name: records for records in programs if records is not None}
        self.records = self.by_name.__getitem__

    @property
    def programs(self):
        return {name: records.program for name, records in self.by_name.items()}

    def places(self, _ids):
        found = {}
        for name, records in self.by_name.items():
            people = records.students
            holds = (people.status != Status.MOVED) | (np.diff(records.offsets) > 0)
            times = np.column_stack((people.first_term, people.said_at_of("program")))
            for student, held, own in zip(
                people.id, holds, np.where(np.isnan(times), None, times), strict=True
            ):
                found.setdefault(student, []).append(Place(name, held, *own))
        return found

    def erased(self, _ids):
        return set()

    def take_in(self, content, **options):
        table, choices = table_of(content), choices_of(**{"program": ""} | options)
        imported = import_table(table, lay_out(table, choices.mapping), choices, self)
        self.by_name |= {part.after.program.name: part.after for part in imported.programs}
        return imported


def read(content, before=None, **options):
    return merged(content, before, **options).after


def plain(records):
    """Everything that was stated, as rows that compare equal whatever the positions inside."""
    columns = plain_columns(records)
    cells = zip(*([texts[code] for code in codes] for texts, codes in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


def grades(records, *fields):
    return [tuple(row.get(field, "") for field in fields or ("course", "grade")) for row in plain(records)]


def gpa(records, student=0):
    exact = Ledger(records).exact_gpa(student)
    return None if exact is None else records.program.policy.print_gpa(exact)


def upload(caller, content, catalogue=None, name="grades.csv", **options):
    file = imports.Upload(name, table_of(content), choices_of(**options), catalogue and table_of(catalogue))
    return imports.import_file(caller, file)[1]


def stored(caller, program="Test"):
    with caller.db.read() as connection:
        return students.load(connection, programs.load(connection, program).program)
