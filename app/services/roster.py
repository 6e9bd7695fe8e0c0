"""Everyone in a program: their status, whether the models learn from them, and GPAs that disagree."""

from dataclasses import dataclass

import numpy as np

from app.services.access import ADMIN, Caller, log_access, open_program, service
from app.services.changes import change_records
from app.services.downloads import Download, csv_download, download
from core.arrays import Ints, Texts
from core.errors import GradepathError
from core.records.confirming import with_status
from core.records.graduates import reasons_left_out
from core.records.ledger import Ledger
from core.records.recorded import Difference, differences
from core.records.records import Records, Status, Students
from db import students


@dataclass(frozen=True)
class Roster:
    students: Students
    earned_credits: Ints  # In units.
    left_out: Texts  # Why the models do not learn from a student, or "".
    differences: list[Difference]


@service(ADMIN)
def roster(caller: Caller, program: str) -> Roster:
    ledger = _ledger(caller, program, "viewed the roster")
    return Roster(
        ledger.records.students, ledger.earned_credits, reasons_left_out(ledger), differences(ledger)
    )


@download
@service(ADMIN)
def gpa_differences(caller: Caller, program: str) -> Download:
    found = differences(_ledger(caller, program, "exported GPA differences"))
    rows = ((row.student, row.recorded, row.computed) for row in found)
    return csv_download(f"{program} GPA differences.csv", ("student_id", "recorded", "computed"), rows)


@service(ADMIN)
def set_status(caller: Caller, program: str, ids: list[str], status: Status | None) -> None:
    """None has their status presumed from their records again."""

    def change(records: Records) -> Records:
        people = records.students
        wanted = set(ids)
        chosen = np.array([student in wanted for student in people.id], dtype=bool)
        if chosen.sum() < len(wanted):
            raise GradepathError(f"Some of these students are not in {program}. Reload the page.")
        if status == Status.MOVED or (people.status[chosen] == Status.MOVED).any():
            raise GradepathError(
                "A change of program comes from a file. Upload a roster that names the program."
            )
        return with_status(records, chosen, status)

    change_records(caller, program, "corrected status", change, ids)


def _ledger(caller: Caller, program: str, action: str) -> Ledger:
    with caller.db.read() as connection:
        records = students.load(connection, open_program(connection, caller.user, program).program)
    log_access(caller, action, program)
    return Ledger(records)
