"""Contacts with students: logging one, undoing it, and listing them. None of it reaches a student."""

from dataclasses import replace
from datetime import date, timedelta

from sqlalchemy import Connection

from app.services.access import STAFF, Caller, Forbidden, log_access, open_student, service
from app.services.downloads import Download, csv_download, download
from app.services.links import from_link
from app.services.notes import LONGEST_NOTE
from core.caseload.contacts import CHOICES, RETRY_AFTER, Contact, Outcome
from core.caseload.standing import Filter, Section
from core.errors import GradepathError
from core.users import Role, User
from db import accounts, audit, contacts, programs, standings
from db.standings import Listed

FURTHEST_FOLLOW_UP = timedelta(days=730)  # Beyond it, a date is a slip of the hand.


@service(STAFF)
def student_contacts(caller: Caller, student_id: str, program: str) -> tuple[Listed, list[Contact]]:
    """The student's line of the caseload, and every contact with them, the latest first."""
    with caller.db.read() as connection:
        listed = _listed(connection, caller, student_id, program)
        made = contacts.of_one(connection, program, student_id)
    log_access(caller, "viewed contacts", program, (student_id,))
    return listed, made


@service(STAFF)
def log_contact(
    caller: Caller, student_id: str, program: str, outcome: str, note: str = "", follow_up: date | None = None
) -> Contact:
    """The student's present reasons leave the list. They return with new grades, or on the follow-up date."""
    note = note.replace("\0", "").strip()
    today = date.today()
    with caller.db.write() as connection:
        standing = _listed(connection, caller, student_id, program).standing
        if outcome not in CHOICES:
            raise GradepathError("Say how it went: met, no answer or referred.")
        if len(note) > LONGEST_NOTE:
            raise GradepathError(f"A note can have {LONGEST_NOTE:,} characters.")
        if follow_up is not None and not today < follow_up <= today + FURTHEST_FOLLOW_UP:
            raise GradepathError("Choose a follow-up date from tomorrow on, and within two years.")
        if follow_up is None and outcome == Outcome.NO_ANSWER:
            follow_up = today + RETRY_AFTER
        contact = Contact(
            id=0,
            program=program,
            student_id=student_id,
            made_at=programs.now(),
            made_by=caller.user.username,
            outcome=str(outcome),
            note=note,
            follow_up=follow_up,
            evidence=sorted({standing.evidence, *(flag.evidence for flag in standing.flags)}),
            was_queued=(program, student_id) in standings.week(connection, caller.user, Filter()).keys,
        )
        contact = replace(contact, id=contacts.add(connection, contact))
        standings.save(connection, program, [standing])
        audit.log(connection, caller.user.username, "logged contact", program, (student_id,))
    return contact


@service(STAFF)
def undo_contact(caller: Caller, student_id: str, program: str, contact_id: int) -> None:
    """Undoing it twice is undoing it once."""
    with caller.db.write() as connection:
        standing = _listed(connection, caller, student_id, program).standing
        for contact in contacts.of_one(connection, program, student_id):
            if contact.id == contact_id:
                if not may_undo(caller.user, contact):
                    raise Forbidden(f"Only {contact.made_by} or an admin can undo this contact.")
                contacts.remove(connection, contact_id)
                standings.save(connection, program, [standing])
                audit.log(connection, caller.user.username, "undid contact", program, (student_id,))


def may_undo(user: User, contact: Contact) -> bool:
    is_own = accounts.key_of(contact.made_by) == accounts.key_of(user.username)
    return is_own or user.role == Role.ADMIN or contact.outcome == Outcome.HANDLED


@download
@service(STAFF)
def contacts_file(caller: Caller, search: str = "", chosen: str | None = None) -> Download:
    """Every contact with the students who match the filter."""
    contacted = replace(from_link(chosen, Filter) or Filter(), section=Section.CONTACTED)
    with caller.db.read() as connection:
        found = standings.listing(connection, caller.user, search, contacted, None)
    for name, ids in standings.ids_by_program(found).items():
        log_access(caller, "exported contacts", name, tuple(ids))
    header = ("student_id", "name", "program", "time_utc", "by", "outcome", "follow_up", "note")
    rows = (
        (
            contact.student_id,
            row.standing.name,
            contact.program,
            f"{contact.made_at:%Y-%m-%d %H:%M}" if contact.made_at else "",
            contact.made_by,
            contact.outcome,
            contact.follow_up.isoformat() if contact.follow_up else "",
            contact.note,
        )
        for row in found
        for contact in row.contacts
    )
    return csv_download("contacts.csv", header, rows)


def _listed(connection: Connection, caller: Caller, student_id: str, program: str) -> Listed:
    open_student(connection, caller.user, student_id, program)
    listed = standings.one(connection, program, student_id)
    if listed is None:
        raise GradepathError("This student is not in the caseload yet. Try again once it is up to date.")
    return listed
