"""Waiving or substituting a course for one student. It changes their plans, and never their grades."""

from app.services.access import STAFF, Caller, open_student, service
from core.errors import GradepathError
from core.planning.courses import Waiver
from core.planning.planner import Planner
from db import audit, waivers


@service(STAFF)
def waive(caller: Caller, student_id: str, program: str, course: str, instead: str | None = None) -> None:
    with caller.db.write() as connection:
        ledger = open_student(connection, caller.user, student_id, program)
        definition = ledger.records.program
        for code in filter(None, (course, instead)):
            if definition.course_index.get(code, -1) in (-1, definition.term_result_course):
                raise GradepathError(f"{program} has no course “{code}”.")
        if course == instead:
            raise GradepathError("A course cannot take its own place. Choose another, or none.")
        waivers.save(connection, program, student_id, caller.user.username, Waiver(course, instead))
        # A substitution that leaves no order in which to take the courses is refused here, and rolled back.
        Planner(waivers=waivers.load(connection, program, student_id)).plan(ledger, ledger.policy.passing)
        audit.log(connection, caller.user.username, "waived a course", program, (student_id,))


@service(STAFF)
def withdraw(caller: Caller, student_id: str, program: str, course: str) -> None:
    with caller.db.write() as connection:
        open_student(connection, caller.user, student_id, program)
        waivers.remove(connection, program, student_id, course)
        audit.log(connection, caller.user.username, "withdrew a waiver", program, (student_id,))
