from decimal import Decimal

from app.services import (
    caseload,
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
from core.caseload.standing import Filter
from db import accounts

EVERYONE, STAFF, TARGET = "admin advisor student", "admin advisor", Decimal(2)


def keep_filter(caller, _world):
    with caller.db.write() as connection:
        accounts.add(connection, [caller.user])
    return caseload.keep_filter(caller, Filter(year=1))


CALLS = {
    "programs.program_names": (EVERYONE, lambda c, w: programs.program_names(c)),
    "programs.get_program": (EVERYONE, lambda c, w: programs.get_program(c, w.program)),
    "training.train": ("admin", lambda c, w: training.train(c, "Other")),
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
    "caseload.mark_handled": (STAFF, lambda c, w: caseload.mark_handled(c, w.student_id, w.program)),
    "caseload.saved_filters": (STAFF, lambda c, w: caseload.saved_filters(c)),
    "caseload.keep_filter": (STAFF, keep_filter),
    "caseload.caseload_file": (STAFF, lambda c, w: caseload.caseload_file(c)),
    "reports.student_report": (EVERYONE, lambda c, w: reports.student_report(c, w.student_id)),
    "reports.list_reports": (STAFF, lambda c, w: reports.list_reports(c, w.student_id, Filter())),
}
