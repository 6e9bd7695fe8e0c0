"""One student's record."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from sqlalchemy import Connection

from app.services.access import ANYONE, Caller, Forbidden, log_access, open_student, service
from core.records.ledger import StudentLedger
from core.records.program import FLOAT_ERROR
from core.records.records import NOT_GIVEN, Status
from core.records.timeline import as_of, entry_times
from db import programs, visibility


@dataclass(frozen=True)
class StudentRecord:
    ledger: StudentLedger
    data_date: datetime
    after_year: int | None = None  # The year of study that it was turned back to.

    @property
    def student_id(self) -> str:
        return self.ledger.student_id

    @property
    def program(self) -> str:
        return self.ledger.records.program.name

    @property
    def name(self) -> str:
        return self.ledger.name or self.student_id

    @property
    def status(self) -> Status:
        return self.ledger.status


@service(ANYONE)
def student_programs(caller: Caller, student_id: str) -> list[str]:
    """Those in which they are enrolled come first. A student whose grades have not arrived has none."""
    with caller.db.read() as connection:
        found = visibility.programs_of(connection, caller.user, student_id)
    if not found and student_id != caller.user.student_id:
        raise Forbidden(f"There is no student with the ID “{student_id}” that you may see.")
    return [name for name, _ in sorted(found, key=lambda row: row[1] != Status.ENROLLED)]


@service(ANYONE)
def student_record(
    caller: Caller, student_id: str, program: str | None = None, after_year: int | None = None
) -> StudentRecord:
    with caller.db.read() as connection:
        record = read_record(connection, caller, student_id, program, after_year)
    log_access(caller, "viewed record", record.program, (student_id,))
    return record


def read_record(
    connection: Connection,
    caller: Caller,
    student_id: str,
    program: str | None,
    after_year: int | None = None,
) -> StudentRecord:
    """As it is now, or as it stood after a year of study, when the student was still enrolled."""
    ledger = open_student(connection, caller.user, student_id, program)
    stored = programs.load(connection, ledger.records.program.name)
    assert stored is not None, "the student's program exists"
    if after_year is not None:
        ledger = _back_then(ledger, after_year)
    return StudentRecord(ledger, stored.changed_at, after_year)


def _back_then(ledger: StudentLedger, after_year: int) -> StudentLedger:
    """The calendar is turned back too, so that a plan goes on from the term that came next."""
    records = as_of(ledger, after_year).records
    enrolled = replace(
        records.students,
        status=np.array([Status.ENROLLED]),
        status_given=np.array([True]),
        recorded_gpa=np.array([NOT_GIVEN]),
    )
    program = records.program
    end = entry_times(ledger.records).item() + after_year - FLOAT_ERROR
    terms = tuple(replace(term, open=term.time >= end) for term in program.terms)
    return StudentLedger(replace(records, program=replace(program, terms=terms), students=enrolled))
