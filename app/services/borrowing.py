"""The university's forecast, which small programs borrow. It is fitted once for each state of the records.

A program that asks for it stores a copy, under the revision of all programs together. The next one to ask
finds that copy, in whatever process it is trained.
"""

from dataclasses import dataclass

from sqlalchemy import Connection

from core.forecast.training import UniversityForecast, are_alike, train_university
from core.records.ledger import Ledger
from core.records.program import Program
from db import models, programs, students

LOAN = "university forecast"  # Its name among a program's stored models.


@dataclass(frozen=True)
class Loan:
    revision: str  # Of all programs together.
    forecast: UniversityForecast | None  # None where the university has nothing to lend.


def loan_for(connection: Connection, program: Program) -> Loan:
    revision = models.university_revision(connection)
    for borrower, borrowed_at in models.revisions(connection, LOAN).items():
        if borrowed_at == revision and are_alike(program, programs.get(connection, borrower).program):
            return models.load(connection, borrower, LOAN, Loan).model

    everyone = (programs.get(connection, name).program for name in programs.names(connection))
    alike = [other for other in everyone if are_alike(program, other)]
    if len(alike) == 1:
        return Loan(revision, None)
    return Loan(revision, train_university(Ledger(students.load(connection, other)) for other in alike))


def keep(connection: Connection, program: str, loan: Loan, by: str) -> None:
    models.save(connection, program, loan.revision, by, {LOAN: loan})


def renew_old_loans(connection: Connection, by: str) -> None:
    """A small program is trained again when the university has changed, though its own records have not."""
    revision = models.university_revision(connection)
    old = {
        name for name, borrowed_at in models.revisions(connection, LOAN).items() if borrowed_at != revision
    }
    for borrower in sorted(old.difference(models.stale_programs(connection))):
        models.ask_retraining(connection, borrower, by)
