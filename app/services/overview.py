"""A program at a glance, and the list for one course's early help."""

from dataclasses import astuple

from app.services.access import ADMIN, Caller, log_access, open_program, service
from app.services.downloads import Download, csv_download, download
from core.caseload.early_help import Candidate, early_help
from core.caseload.overview import MODEL, Overview
from core.errors import GradepathError
from core.records.ledger import Ledger
from core.records.records import Status
from db import models, students


@service(ADMIN)
def program_overview(caller: Caller, program: str) -> Overview:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return models.load(connection, program, MODEL, Overview).model


@service(ADMIN)
def early_help_list(caller: Caller, program: str, course: str) -> list[Candidate]:
    """Against the course's lowest minimum on its year's roadmap."""
    minimums = [key for key in program_overview(caller, program).minimums if key.course == course]
    if not minimums:
        raise GradepathError(f"“{course}” is not a key course of {program}.")
    with caller.db.read() as connection:
        definition = open_program(connection, caller.user, program).program
        ledger = Ledger(students.load(connection, definition, status=Status.ENROLLED))
    log_access(caller, "viewed early-help list", program)
    return early_help(ledger, course, minimums[0].points)


@download
@service(ADMIN)
def early_help_file(caller: Caller, program: str, course: str) -> Download:
    found = early_help_list(caller, program, course)
    log_access(caller, "exported early-help list", program, tuple(row.student_id for row in found))
    header = ("student_id", "name", "advisor", "situation", "grade", "gpa")
    return csv_download("early-help.csv", header, map(astuple, found))
