"""Reports on paper, for one student or for a list."""

import io
import re
import zipfile

from sqlalchemy import Connection

from app.services.access import ANYONE, STAFF, Caller, log_access, service
from app.services.demo import is_simulated
from app.services.downloads import Download, download
from app.services.links import from_link
from app.services.plans import following, plan_state, stored_planner
from app.services.students import StudentRecord, read_record
from core.caseload.standing import Filter
from core.errors import GradepathError
from core.planning.choices import Choices, agreed_choices
from core.planning.schedule import Pacing
from core.planning.targets import default_target
from core.progress import Progress, unreported
from core.records.suppose import Supposed
from core.records.targets import read_target
from core.report.content import report
from core.report.pdf import to_pdf
from core.users import Role, User
from db import standings

MOST_REPORTS = 2_000


@download
@service(ANYONE)
def student_report(
    caller: Caller,
    student_id: str,
    program: str | None = None,
    target: str | None = None,
    pins: str | None = None,
    after_year: str | None = None,
    pacing: str | None = None,
) -> Download:
    """What the student's page shows. The target, and the pins and pacing as JSON, default to the agreed plan's."""
    year = from_link(after_year, int)
    with caller.db.read() as connection:
        record = read_record(connection, caller, student_id, program, year)
        pdf = _pdf(connection, record, target, from_link(pins, list[Supposed]), from_link(pacing, Pacing))
    log_access(caller, "exported report", record.program, (student_id,))
    return Download(_filename(student_id), "application/pdf", pdf)


@service(STAFF)
def list_reports(
    caller: Caller,
    search: str,
    chosen: Filter,
    target: str | None = None,
    most: int | None = None,
    progress: Progress = unreported,
) -> Download:
    """One PDF for each student of a caseload's list, in its order, so that none holds another's record."""
    archive = io.BytesIO()
    with caller.db.read() as connection, zipfile.ZipFile(archive, "w") as files:
        found = standings.listing(connection, caller.user, search, chosen, most or MOST_REPORTS + 1)
        if not 0 < len(found) <= MOST_REPORTS:
            raise GradepathError(
                f"The list must hold from 1 to {MOST_REPORTS:,} students. Change the filter."
            )
        listed = [row.standing for row in found]
        for number, each in enumerate(listed, 1):
            progress((number - 1) / len(listed), f"Report {number:,} of {len(listed):,}")
            record = read_record(connection, caller, each.student_id, each.program)
            files.writestr(f"{number:04} {_filename(each.student_id)}", _pdf(connection, record, target))
    for program in {each.program for each in listed}:
        log_access(
            caller, "exported report", program, tuple(e.student_id for e in listed if e.program == program)
        )
    return Download("reports.zip", "application/zip", archive.getvalue())


def _pdf(
    connection: Connection,
    record: StudentRecord,
    target: str | None,
    pins: list[Supposed] | None = None,
    pacing: Pacing | None = None,
) -> bytes:
    ledger = record.ledger
    # The paper is for the student, whoever prints it, and so has only the forecasts that they may see.
    reader = User(ledger.student_id, Role.STUDENT, ledger.student_id)
    planner = stored_planner(connection, reader, ledger, range(1, ledger.records.program.years + 1))
    followed = following(connection, ledger)
    saved = followed.versions[0] if followed.versions and record.after_year is None else None
    usual = agreed_choices(ledger, saved.plan) if saved else Choices(default_target(planner, ledger))
    planned = planner.plan(
        ledger,
        target=read_target(ledger.policy, target) if target else usual.target,
        pins=usual.pins if pins is None else pins,
        pacing=pacing or usual.pacing,
    )
    if saved:
        planned = planned.or_agreed(saved.plan)
    content = report(
        planned,
        state=plan_state(planned, saved),
        value=followed.value,
        data_date=record.data_date.date(),
        simulated=is_simulated(connection),
    )
    return to_pdf(content)


def _filename(student_id: str) -> str:
    return re.sub(r"[^\w-]", "_", student_id) + ".pdf"
