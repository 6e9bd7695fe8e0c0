"""What an admin says about a program: its courses, what graduating takes, and its grading policy."""

from dataclasses import replace
from typing import Any

from app.services.access import ADMIN, Caller, open_program, service
from app.services.changes import change_records
from core.errors import GradepathError
from core.intake.cells import course_key
from core.intake.courses import respelled
from core.intake.grading import check_marks
from core.records.confirming import Facts, confirmed, facts_of
from core.records.conflicts import curriculum_conflicts, policy_conflicts, refuse
from core.records.curriculum import check_curriculum, with_course_edits, with_settings
from core.records.inference import settle
from core.records.policy import Policy
from core.records.policy_changes import changed_gpas
from core.records.program import Program
from core.records.records import Records
from db import students


@service(ADMIN)
def edit_curriculum(
    caller: Caller,
    program: str,
    courses: dict[str, dict[str, Any]],
    settings: dict[str, Any],
    seen: Program | None = None,
) -> None:
    """Only what is named changes, so two admins' edits both survive. None has a value presumed again.

    The setting `confirmed` states whatever is presumed once the other changes are made. With `seen`, it refuses
    to replace what somebody has stated since the program was so.
    """
    stated = dict(settings)
    confirm = bool(stated.get("confirmed"))
    if confirm:
        del stated["confirmed"]

    def change(records: Records) -> Records:
        refuse(curriculum_conflicts(seen or records.program, records.program, courses, stated))
        spelling = {course_key(course.code): course.code for course in records.program.courses}
        if not all(map(course_key, courses)):
            raise GradepathError("A course needs a code.")
        edits = {spelling.get(course_key(code), code.strip()): values for code, values in courses.items()}
        for code, values in edits.items():
            if values.get("prerequisites"):
                edits[code] = values | {"prerequisites": respelled(records.program, values["prerequisites"])}
        edited = with_settings(with_course_edits(records.program, edits), stated)
        records = replace(records, program=check_curriculum(edited))
        return confirmed(settle(records)) if confirm else records

    change_records(
        caller, program, "confirmed the curriculum" if confirm else "edited the curriculum", change
    )


@service(ADMIN)
def program_facts(caller: Caller, program: str) -> Facts:
    with caller.db.read() as connection:
        records = students.load(connection, open_program(connection, caller.user, program).program)
    return facts_of(records)


@service(ADMIN)
def set_policy(caller: Caller, program: str, policy: Policy, seen: Program | None = None) -> int:
    """Gives the number of students whose printed GPA changes."""

    def change(records: Records) -> Records:
        refuse(policy_conflicts(seen or records.program, records.program, policy))
        changed = replace(records.program, policy=policy)
        check_marks(changed)
        return replace(records, program=check_curriculum(changed))

    return len(changed_gpas(*change_records(caller, program, "changed the grading policy", change)))
