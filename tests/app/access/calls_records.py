from app.services import changes, curriculum, exports, history, imports, programs, roster
from core.records.presets import PRESETS
from core.records.records import Status
from tests.files import choices_of, table_of


def upload(w):
    table = table_of(f"student_id,course,grade,term\n{w.student_id},NEW101,A,Fall 2026")
    return imports.Upload("grades.csv", table, choices_of(program=w.program))


def undo(caller, w):
    imports.import_file(w.admin, upload(w))
    return history.undo(caller)


def remove_program(caller, w):
    table = table_of("student_id,course,grade\nspare,NEW101,A")
    imports.import_file(w.admin, imports.Upload("grades.csv", table, choices_of(program="Spare")))
    programs.remove_program(caller, "Spare")


CALLS = {
    name: ("admin", call)
    for name, call in {
        "imports.remembered_mapping": lambda c, w: imports.remembered_mapping(c, upload(w).table),
        "imports.programs_on_record": lambda c, w: imports.programs_on_record(c, [w.student_id]),
        "imports.preview": lambda c, w: imports.preview(c, upload(w)),
        "imports.import_file": lambda c, w: imports.import_file(c, upload(w)),
        "history.past_imports": lambda c, w: history.past_imports(c),
        "history.undo": undo,
        "exports.records": lambda c, w: exports.records(c, w.program),
        "exports.policy": lambda c, w: exports.policy(c, w.program),
        "exports.template": lambda c, w: exports.template(c, "long"),
        "exports.skipped_rows": lambda c, w: exports.skipped_rows(c, "1"),
        "changes.change_records": lambda c, w: changes.change_records(
            c, w.program, "looked", lambda same: same
        ),
        "curriculum.edit_curriculum": lambda c, w: curriculum.edit_curriculum(c, w.program, {}, {"years": 5}),
        "curriculum.set_policy": lambda c, w: curriculum.set_policy(c, w.program, PRESETS["4.3"]),
        "curriculum.program_facts": lambda c, w: curriculum.program_facts(c, w.program),
        "programs.rename_program": lambda c, w: programs.rename_program(c, w.program, w.program),
        "programs.remove_program": remove_program,
        "roster.roster": lambda c, w: roster.roster(c, w.program),
        "roster.gpa_differences": lambda c, w: roster.gpa_differences(c, w.program),
        "roster.set_status": lambda c, w: roster.set_status(c, w.program, [w.student_id], Status.LEFT),
    }.items()
}
