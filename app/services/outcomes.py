"""How a program or the university is doing, and the list for one course's early help."""

from dataclasses import astuple, replace

from sqlalchemy import Connection

from app.services.access import ADMIN, Caller, log_access, open_program, service
from app.services.changes import is_current
from app.services.demo import is_simulated
from app.services.downloads import Download, csv_download, download
from core.errors import GradepathError, NotEnoughHistory
from core.outcomes import current, digest
from core.outcomes.advising import advising
from core.outcomes.current import Current
from core.outcomes.digest import Digest
from core.outcomes.early_help import Candidate, early_help
from core.outcomes.first_grades import FirstGrades
from core.outcomes.summary import Outcomes, outcomes_of
from core.outcomes.tables import CSV_HEADER, csv_rows
from core.records.ledger import Ledger
from core.records.records import Status
from core.words import day
from db import models, programs, queued, stays, students
from db.documents import remembered
from db.programs import StoredProgram

_BYTES_PER_ROW = 2_000  # About what a course with its years takes in memory.


@service(ADMIN)
def outcomes(caller: Caller, program: str | None = None) -> Outcomes:
    """With no program, the university's. A program's need every digest too, for those who moved out of it."""
    with caller.db.read() as connection:
        number = open_program(connection, caller.user, program).program_no if program else None
        if not programs.names(connection):
            raise NotEnoughHistory("There are no records yet. Import a file of grades first.")
        revision = models.university_revision(connection)
        waits = queued.waits(connection, programs.now())

    def build() -> tuple[Outcomes, int]:
        found = _digests(caller)
        digests = {stored.program_no: own for stored, own in found}
        definitions = {stored.program_no: stored.program for stored, _own in found}
        made = outcomes_of(digests, definitions, number)
        return made, _BYTES_PER_ROW * (len(made.courses) + len(made.cohorts) + len(made.programs))

    return replace(
        remembered(f"outcomes of {number} at {revision}", build), advising=advising(waits, program)
    )


@service(ADMIN)
def first_grades(caller: Caller, program: str, course: str) -> FirstGrades | None:
    """None where too few have a grade in it."""
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
    [(_stored, own)] = _digests(caller, only=program)
    return own.first_grades.get(course)


@download
@service(ADMIN)
def outcomes_csv(caller: Caller, program: str = "") -> Download:
    return csv_download("outcomes.csv", CSV_HEADER, csv_rows(outcomes(caller, program)))


@download
@service(ADMIN)
def outcomes_pdf(caller: Caller, program: str = "") -> Download:
    from core.outcomes import pdf  # Here, so that the page does not wait for the typesetter to load.

    found = outcomes(caller, program)
    footer = f"Made by Gradepath on {day(programs.now())}. Groups of under ten are not shown."
    with caller.db.read() as connection:
        if is_simulated(connection):
            footer = f"Simulated data. {footer}"
    return Download("outcomes.pdf", "application/pdf", pdf.outcomes_pdf(found, footer))


@service(ADMIN)
def current_students(caller: Caller, program: str) -> Current:
    with caller.db.read() as connection:
        open_program(connection, caller.user, program)
        return models.load(connection, program, current.MODEL, Current).model


@service(ADMIN)
def early_help_list(caller: Caller, program: str, course: str) -> list[Candidate]:
    """Against the course's lowest minimum on its year's roadmap."""
    minimums = [key for key in current_students(caller, program).minimums if key.course == course]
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


def digest_of(connection: Connection, stored: StoredProgram, ledger: Ledger) -> Digest:
    return digest.digest_of(ledger, stored.program_no, stays.earlier_stays(connection, stored.program))


def _digests(caller: Caller, only: str | None = None) -> list[tuple[StoredProgram, Digest]]:
    """Each training leaves one. Where the records are newer, it is made and stored now, with no training."""
    found = []
    made = []
    with caller.db.read() as connection:
        revisions = models.revisions(connection, digest.MODEL)
        for name in [only] if only else programs.names(connection):
            stored = programs.get(connection, name)
            if revisions.get(name) == stored.revision:
                found.append((stored, models.load(connection, name, digest.MODEL, Digest).model))
            else:
                ledger = Ledger(students.load(connection, stored.program))
                made.append((stored, digest_of(connection, stored, ledger)))
    if made:
        with caller.db.write() as connection:
            for stored, own in made:
                name = stored.program.name
                if is_current(connection, name, stored.revision):
                    models.save(connection, name, stored.revision, caller.user.username, {digest.MODEL: own})
    return sorted([*found, *made], key=lambda pair: pair[0].program_no)
