from contextlib import suppress
from decimal import Decimal

from app.services import (
    caseload,
    contacts,
    leaving,
    lines,
    notes,
    plans,
    programs,
    renamings,
    reports,
    students,
    training,
    waivers,
)
from app.services.access import Caller
from core.caseload.standing import Filter
from core.errors import NotEnoughHistory
from core.users import Role, User
from db import accounts

EVERYONE, STAFF, TARGET = "admin advisor student", "admin advisor", Decimal(2)


def with_account(caller):
    with caller.db.write() as connection:
        if not accounts.find(connection, caller.user.username):
            accounts.add(connection, [caller.user])
    return caller


def own_note(caller, w):
    author = Caller(w.admin.db, User(caller.user.username, Role.ADMIN))
    notes.add_note(author, w.student_id, w.program, "A", False)
    return notes.private_notes(author, w.student_id, w.program)[0]


def leaving_card(caller, _world):
    with suppress(NotEnoughHistory):
        return leaving.leaving_card(caller)


CALLS = {
    "programs.program_names": (EVERYONE, lambda c, w: programs.program_names(c)),
    "programs.what_is_shown": (EVERYONE, lambda c, w: programs.what_is_shown(c, w.program)),
    "programs.get_program": (EVERYONE, lambda c, w: programs.get_program(c, w.program)),
    "training.train": ("admin", lambda c, w: training.train(c, "Other")),
    "training.due": ("admin", lambda c, w: training.due(c, [w.program])),
    "training.train_if_stale": ("admin", lambda c, w: training.train_if_stale(c, w.program)),
    "students.student_programs": (EVERYONE, lambda c, w: students.student_programs(c, w.student_id)),
    "students.student_record": (EVERYONE, lambda c, w: students.student_record(c, w.student_id)),
    "plans.plan_student": (EVERYONE, lambda c, w: plans.plan_student(c, w.student_id, TARGET)),
    "plans.first_target": (EVERYONE, lambda c, w: plans.first_target(c, w.student_id, w.program)),
    "waivers.waive": (STAFF, lambda c, w: waivers.waive(c, w.student_id, w.program, "MAT211")),
    "waivers.withdraw": (STAFF, lambda c, w: waivers.withdraw(c, w.student_id, w.program, "MAT211")),
    "renamings.proposed_renamings": ("admin", lambda c, w: renamings.proposed_renamings(c, w.program)),
    "renamings.dismiss": ("admin", lambda c, w: renamings.dismiss(c, w.program, "MAT211", "MAT213")),
    "plans.plan_program": ("admin", lambda c, w: list(plans.plan_program(c, w.program, TARGET))),
    "plans.plan_next_term": (EVERYONE, lambda c, w: plans.plan_next_term(c, w.student_id, TARGET)),
    "plans.agree_plan": (EVERYONE, lambda c, w: plans.agree_plan(c, w.student_id, TARGET, w.program, [], 0)),
    "plans.agreed_plans": (EVERYONE, lambda c, w: plans.agreed_plans(c, w.student_id, w.program)),
    "plans.follow_plan": (EVERYONE, lambda c, w: plans.follow_plan(c, w.student_id, w.program)),
    "notes.shared_notes": (EVERYONE, lambda c, w: notes.shared_notes(c, w.student_id, w.program)),
    "notes.private_notes": (STAFF, lambda c, w: notes.private_notes(c, w.student_id, w.program)),
    "notes.add_note": (STAFF, lambda c, w: notes.add_note(c, w.student_id, w.program, "A note", True)),
    "lines.get_lines": (EVERYONE, lambda c, w: lines.get_lines(c, w.program)),
    "lines.set_lines": ("admin", lambda c, w: lines.set_lines(c, w.program, lines.get_lines(c, w.program))),
    "caseload.caseload": (STAFF, lambda c, w: caseload.caseload(c, most=1000)),
    "caseload.cohorts": (STAFF, lambda c, w: caseload.cohorts(c)),
    "caseload.caseload_programs": ("admin", lambda c, w: caseload.caseload_programs(c)),
    "caseload.whole_caseload": ("admin", lambda c, w: caseload.whole_caseload(c)),
    "caseload.queue_size": (STAFF, lambda c, w: caseload.queue_size(c)),
    "caseload.set_queue_size": (STAFF, lambda c, w: caseload.set_queue_size(with_account(c), None)),
    "contacts.student_contacts": (STAFF, lambda c, w: contacts.student_contacts(c, w.student_id, w.program)),
    "contacts.log_contact": (STAFF, lambda c, w: contacts.log_contact(c, w.student_id, w.program, "met")),
    "contacts.undo_contact": (STAFF, lambda c, w: contacts.undo_contact(c, w.student_id, w.program, 0)),
    "contacts.contacts_file": (STAFF, lambda c, w: contacts.contacts_file(c)),
    "leaving.refit_if_stale": ("admin", lambda c, w: leaving.refit_if_stale(c)),
    "leaving.leaving_card": ("admin", leaving_card),
    "notes.change_note": (
        STAFF,
        lambda c, w: notes.change_note(c, w.student_id, w.program, own_note(c, w), "B", False),
    ),
    "notes.delete_note": (STAFF, lambda c, w: notes.delete_note(c, w.student_id, w.program, own_note(c, w))),
    "caseload.saved_filters": (STAFF, lambda c, w: caseload.saved_filters(c)),
    "caseload.keep_filter": (STAFF, lambda c, w: caseload.keep_filter(with_account(c), Filter(year=1))),
    "caseload.caseload_file": (STAFF, lambda c, w: caseload.caseload_file(c)),
    "reports.student_report": (EVERYONE, lambda c, w: reports.student_report(c, w.student_id)),
    "reports.list_reports": (STAFF, lambda c, w: reports.list_reports(c, w.student_id, Filter())),
}
