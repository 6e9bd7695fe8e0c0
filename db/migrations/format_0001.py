"""Rewriting the rows of format 0001 for the tables of 0002.

In 0001 a program is one JSON document. Each student's row holds their attempts as packed bytes, which point by
position into that document's courses, terms and marks. A course's or a term's number becomes its position + 1.
"""

import json
from bisect import bisect_right
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, TypeAlias

import msgspec
import numpy as np
import sqlalchemy as sa

from core.records.policy import clean_mark
from db import bulk
from db.migrations import lab_documents

Rows: TypeAlias = Sequence[sa.Row[Any]]
Document: TypeAlias = dict[str, Any]

_PACKED = np.dtype([("course", "<i4"), ("term", "<i2"), ("mark", "<i4"), ("credits", "<i4"), ("flag", "i1")])
_NOT_GIVEN = -1
_UNIT = 10_000
_DETAILS = ("id", "name", "email", "advisor", "cohort", "group", "status", "status_given", "recorded_gpa")


def rewrite(connection: sa.Connection, old: dict[str, Rows]) -> None:
    """`old` holds the rows of the tables that 0002 has replaced, by name."""
    new = _Target(connection)
    new.add_columns("people", {"id": sorted({row.id for row in old["students"]})})
    for row in old["programs"]:
        program = json.loads(row.definition)
        number = new.number_of(row.name)
        _rewrite_program(new, number, program)
        students = [student for student in old["students"] if student.program == row.name]
        _rewrite_students(new, number, program, sorted(students, key=lambda student: student.id))
    _rewrite_traces(new, old)
    _rewrite_settings(new, old["settings"])
    for run in new.rows("lab_runs"):
        new.change("lab_runs", {"id": run.id}, body=lab_documents.upgrade_run(run.body))


class _Target:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        schema = sa.MetaData()
        schema.reflect(connection)
        self.tables = schema.tables

    def add(self, table: str, rows: list[Document]) -> None:
        if rows:
            self.add_columns(table, {name: [row[name] for row in rows] for name in rows[0]})

    def add_columns(self, table: str, columns: bulk.Columns) -> None:
        bulk.append(self.connection, self.tables[table], columns)

    def rows(self, table: str, **where: object) -> Rows:
        return self.connection.execute(sa.select(self.tables[table]).filter_by(**where)).all()

    def change(self, table: str, where: Document, **values: object) -> None:
        self.connection.execute(sa.update(self.tables[table]).filter_by(**where).values(values))

    def number_of(self, program: str) -> int:
        return int(self.rows("programs", name=program)[0].program_no)


def _with_confirmed_facts_stated(program: Document) -> Document:
    """Format 0001 noted a confirmation, and went on working out what had been confirmed."""
    courses = [course | {"given": {*course["given"], "required"}} for course in program["courses"]]
    if not Decimal(program["credits_to_graduate"]):
        return program | {"courses": courses}
    return program | {
        "courses": courses,
        "given": sorted({*program["given"], "credits_to_graduate", "years"}),
    }


def _rewrite_program(new: _Target, number: int, program: Document) -> None:
    if program["confirmed"]:
        program = _with_confirmed_facts_stated(program)
    courses = [
        course
        | {"program_no": number, "course_no": position + 1, "position": position}
        | {"foreign": False}
        | dict.fromkeys(("track", "from_cohort", "to_cohort", "prerequisites", "offered", "choice", "choose"))
        | {"credit_units": round(Decimal(course["credits"]) * _UNIT), "given": sorted(course["given"])}
        for position, course in enumerate(program["courses"])
    ]
    terms = [
        term
        | {"program_no": number, "term_no": position + 1, "position": position}
        | {"open": position == program["latest_term"], "held_open": False}
        for position, term in enumerate(program["terms"])
    ]
    new.add("courses", courses)
    new.add("terms", terms)
    definition = {key: value for key, value in program.items() if key not in ("name", "courses", "terms")}
    new.change("programs", {"program_no": number}, definition=json.dumps(definition).encode())


def _rewrite_students(new: _Target, number: int, program: Document, rows: Rows) -> None:
    students = []
    scores = []
    for student_no, row in enumerate(rows, 1):
        keys = {"program_no": number, "student_no": student_no}
        recorded_gpa = None if row.recorded_gpa == _NOT_GIVEN else row.recorded_gpa
        students.append(
            row._asdict() | keys | {"recorded_gpa": recorded_gpa, "track": "", "graduated_on": ""}
        )
        scores += [keys | {"name": name, "value": value} for name, value in json.loads(row.scores).items()]
    new.add("students", students)
    new.add("scores", scores)

    packed = np.frombuffer(b"".join(row.attempts for row in rows), dtype=_PACKED)
    counts = np.array([len(row.attempts) // _PACKED.itemsize for row in rows], dtype=int)
    spelling = {clean_mark(mark): mark for mark in program["policy"]["grades"]}
    grades = np.array([spelling.get(mark, mark) for mark in program["marks"]], dtype=object)
    attempts = {
        "program_no": np.full(len(packed), number),
        "student_no": np.repeat(np.arange(1, len(rows) + 1), counts),
        "position": np.arange(len(packed)) - np.repeat(counts.cumsum() - counts, counts),
        "course_no": packed["course"] + 1,
        "term_no": bulk.or_null(packed["term"] + 1, _NOT_GIVEN + 1),
        "grade": grades[packed["mark"]],
        "credit_units": bulk.or_null(packed["credits"], _NOT_GIVEN),
        "repeat_flag": packed["flag"],
    }
    new.add_columns("attempts", attempts)


def _rewrite_traces(new: _Target, old: dict[str, Rows]) -> None:
    states = {(row.import_id, row.program): row for row in old["import_programs"]}
    programs = []
    after = {}
    for import_id, names in _changed_programs(new, old).items():
        # 0001 dropped a trace program by program. Half an import cannot be undone.
        whole = all((import_id, name) in states for name in names)
        for name in names:
            row: Document = {"import_id": import_id, "program": name, "before": None, "after": None}
            if whole:
                state = states[import_id, name]
                row |= {"before": None if state.before == b"null" else state.before, "after": state.after}
                after[import_id, name] = json.loads(state.after)
            programs.append(row)
    new.add("import_programs", programs)

    stored = {(row.program, row.id) for row in old["students"]}
    students = [
        row._asdict() | {"before": _student_document(row.before, after[row.import_id, row.program])}
        for row in old["import_students"]
        if (row.import_id, row.program) in after and (row.program, row.student_id) in stored
    ]
    new.add("import_students", students)


def _changed_programs(new: _Target, old: dict[str, Rows]) -> dict[int, set[str]]:
    """For each import that stands. Where its trace is gone, the log entries that it wrote still tell."""
    imports = sorted(new.rows("imports"), key=lambda row: row.id)
    times = [row.at for row in imports]
    changed: dict[int, set[str]] = {row.id: set() for row in imports}
    for entry in new.rows("audit", action="imported records"):
        writer = imports[max(bisect_right(times, entry.at) - 1, 0)]
        if entry.program in json.loads(writer.counts):
            changed[writer.id].add(entry.program)
    for row in old["import_programs"]:
        changed[row.import_id].add(row.program)
    existing = {row.name for row in old["programs"]}
    return {row.id: changed[row.id] & existing for row in imports if row.undone_at is None}


def _student_document(packed_row: bytes, program: Document) -> bytes | None:
    if not packed_row:
        return None
    *details, scores, attempts = msgspec.msgpack.decode(packed_row)
    packed = np.frombuffer(attempts, dtype=_PACKED)
    document = dict(zip(_DETAILS, details, strict=True))
    document["scores"] = json.loads(scores)
    document["attempts"] = {
        "course": [program["courses"][course]["code"] for course in packed["course"]],
        "term": [None if term == _NOT_GIVEN else program["terms"][term]["name"] for term in packed["term"]],
        "mark": [program["marks"][mark] for mark in packed["mark"]],
        "credits": packed["credits"].tolist(),
        "flag": packed["flag"].tolist(),
        "earned": [_NOT_GIVEN] * len(packed),
    }
    return msgspec.json.encode(document)


def _rewrite_settings(new: _Target, settings: Rows) -> None:
    """What `owner` meant went by the key. A setting whose program or account is gone has no reader."""
    programs = {row.name for row in new.rows("programs")}
    accounts = {row.username: row.key for row in new.rows("accounts")}
    for row in settings:
        setting = {"key": row.key, "value": row.value}
        if row.key == "simulated":
            new.add("site_settings", [setting])
        elif row.key == "mapping":
            new.add("mappings", [{"fingerprint": row.owner, "mapping": row.value}])
        elif row.key == "caseload filters":
            if row.owner in accounts:
                new.add("account_settings", [setting | {"account": accounts[row.owner]}])
        elif row.key != "caseload counts" and row.owner in programs:
            if row.key == "lab":
                setting["value"] = lab_documents.upgrade_adopted(row.value)
            new.add("program_settings", [setting | {"program": row.owner}])
