from dataclasses import replace
from decimal import Decimal

import pytest
from sqlalchemy import insert

from app.services import curriculum, erasure, exports, history, imports, roster
from core.errors import GradepathError
from core.intake.plain_file import TEMPLATES
from core.records.policy_file import read_policy
from core.records.presets import PRESETS
from core.records.records import Status
from core.simulate import simulate
from db import models, programs, settings, traces
from db.notes import notes
from db.records import remove_program
from tests.build import store
from tests.files import choices_of, gpa, grades, plain, stored, table_of, upload

pytestmark = pytest.mark.both_engines

FALL = "id,course,grade,term\n1,MAT211,C,Fall 2023\n2,MAT211,B,Fall 2023\n3,MAT211,B,Fall 2023"
SPRING = "id,name,course,grade,term\n1,One,MAT211,A,Fall 2023\n1,One,CHM211,B-,Spring 2024\n4,Four,CHM211,A,Spring 2024"


def state(caller, program="Test"):
    records = stored(caller, program)
    return (
        replace(records.program, name="", marks=(), unused_marks=frozenset()),
        plain(records),
        records.students.status.tolist(),
    )


def remove(caller):
    with caller.db.write() as connection:
        remove_program(connection, "Test")


def revisions(caller):
    with caller.db.read() as connection:
        return {name: programs.load(connection, name).revision for name in programs.names(connection)}


def test_a_preview_says_what_the_import_does_and_stores_nothing(admin):
    upload(admin, FALL)
    before = revisions(admin)
    preview = imports.preview(admin, imports.Upload("b.csv", table_of(SPRING), choices_of()))
    assert revisions(admin) == before
    assert preview == upload(admin, SPRING)
    assert (
        preview.programs[0].counts.sentence
        == "2 students (1 new) and 3 grades (2 new, 1 changed, 0 unchanged)"
    )
    with admin.db.read() as connection:
        assert traces.latest_changes(connection, "Test") == {"1": 2, "4": 1}


def test_a_file_of_many_programs_renews_only_those_that_it_changes(admin):
    content = "program,id,course,grade\nArts,1,ART101,A\narts,2,ART101,B\nLaw,3,LAW101,{}"
    upload(admin, content.format("B"), catalogue="course,credits\nART101,3\nLAW101,4")
    before = revisions(admin)
    upload(admin, content.format("A"))
    assert {name: revision == before[name] for name, revision in revisions(admin).items()} == {
        "Arts": True,
        "Law": False,
    }
    assert grades(stored(admin, "Law"), "course", "grade", "course_credits") == [("LAW101", "A", "4")]


def test_a_fault_in_one_program_stores_none(admin):
    with pytest.raises(GradepathError, match="ZZ"):
        upload(admin, "program,id,course,grade\nArts,1,ART101,A\nLaw,3,LAW101,ZZ")
    assert (revisions(admin), history.past_imports(admin).entries) == ({}, [])


def test_a_mapping_is_remembered_for_the_same_headers(admin):
    upload(
        admin, "who,paper,got\n1,MAT211,A", fields={"student_id": "who", "course": "paper", "grade": "got"}
    )
    upload(admin, "who,paper,got\n1,CHM211,B")
    assert gpa(stored(admin)) == "3.50"


def test_an_import_that_another_overtakes_starts_again_and_loses_neither(admin):
    def overtake(done, _doing):
        if done >= 0.8 and not revisions(admin):
            upload(admin, FALL)

    imports.import_file(admin, imports.Upload("b.csv", table_of(SPRING), choices_of()), overtake)
    assert stored(admin).students.id.tolist() == ["1", "2", "3", "4"]


def test_the_demos_database_takes_no_file(admin):
    with admin.db.write() as connection:
        settings.save_for_site(connection, "simulated", True)
    with pytest.raises(GradepathError, match="no real records"):
        upload(admin, FALL)


def test_undo_goes_back_import_by_import_and_passes_over_those_that_changed_nothing(admin):
    upload(admin, FALL)
    before = state(admin)
    upload(admin, SPRING, repeats="all")
    upload(admin, SPRING)
    assert [entry.can_undo for entry in history.past_imports(admin).entries] == [False, True, False]
    with pytest.raises(GradepathError, match="cannot be undone"):
        history.undo(admin, history.past_imports(admin).entries[-1].id)
    history.undo(admin)
    assert state(admin) == before
    history.undo(admin)
    assert revisions(admin) == {}
    with pytest.raises(GradepathError, match="no import to undo"):
        history.undo(admin)


def test_undo_keeps_what_was_edited_since(admin):
    upload(admin, FALL)
    upload(admin, SPRING)
    roster.set_status(admin, "Test", ["1"], Status.LEFT)
    curriculum.edit_curriculum(
        admin, "Test", {"MAT211": {"title": "Sets"}, "CHM211": {"year": 3}}, {"confirmed": True}
    )
    curriculum.set_policy(admin, "Test", PRESETS["4.3"])
    with admin.db.write() as connection:
        note = {"written_at": programs.now(), "written_by": "admin", "shared": False, "text": "Met"}
        connection.execute(insert(notes).values(program="Test", student_id="4", **note))
    history.undo(admin)
    records = stored(admin)
    assert grades(records, "student_id", "name", "grade", "status", "title", "year") == [
        ("1", "", "C", "left", "Sets", "1"),
        ("2", "", "B", "", "Sets", "1"),
        ("3", "", "B", "", "Sets", "1"),
        ("4", "Four", "", "unknown", "", ""),
        ("", "", "", "", "", "3"),
    ]
    assert (records.program.confirmed, records.program.policy.name) == (True, "4.3")


def test_undo_does_not_bring_back_a_student_who_was_erased(admin):
    upload(admin, FALL)
    upload(admin, SPRING)
    erasure.erase(admin, "1")
    history.undo(admin)
    assert stored(admin).students.id.tolist() == ["2", "3"]


def test_an_export_is_inert_and_imports_to_the_same_state(admin):
    content = """
        student_id;name;course;title;grade;credits;term;counted;status;final_gpa;sat;group
        007;=SUM(A1);MAT211;@Sets, "Logic";2,0;3;Lent;E;graduated;1,7;-3,25;x
        007;=SUM(A1);MAT211;;1,7;;Michaelmas;I;;;;
        -8;'t Hooft;CHM211;;5,0;1,5;Lent;;;;;
        -8;'t Hooft;CHM211;;4,0;1,5;Lent;;;;;
        -8;'t Hooft;CS 4---;;BE;2;;;;;;
        9;Nine;;;;;;;;;;
    """
    options = {
        "scale": "german",
        "uses": {"sat": "score"},
        "same_term": "resit",
        "term_order": ("Lent", "Michaelmas"),
    }
    upload(
        admin,
        content,
        catalogue="course,credits,required,min_grade\nPHY301,4,yes,3.0\nMAT211,5,no,",
        **options,
    )
    curriculum.edit_curriculum(
        admin,
        "Test",
        {"CHM211": {"same_as": "PHY301"}},
        {"credits_to_graduate": Decimal(180), "confirmed": True},
    )
    exported = exports.records(admin, "Test").content
    assert b",'=SUM(A1)," in exported
    assert b"\n'-8," in exported
    policy = read_policy(exports.policy(admin, "Test").content)
    program, rows, statuses = state(admin)
    assert not upload(admin, exported, scale=None).changes_anything
    remove(admin)
    upload(admin, exported, policy=policy)
    copy, copied_rows, copied_statuses = state(admin)
    assert (sorted(map(str, copied_rows)), copied_statuses) == (sorted(map(str, rows)), statuses)
    assert (set(copy.courses), replace(copy, courses=())) == (
        set(program.courses),
        replace(program, courses=()),
    )


def test_a_simulated_program_survives_export_and_import(admin):
    store(admin.db, simulate("Test", 80))
    exported, rows = exports.records(admin, "Test").content, plain(stored(admin))
    remove(admin)
    upload(admin, exported)
    assert sorted(map(str, plain(stored(admin)))) == sorted(map(str, rows))


def test_every_template_imports_as_it_is(admin):
    kinds = [upload(admin, exports.template(admin, kind).content).layout for kind in TEMPLATES]
    assert [(layout.kind, layout.unused) for layout in kinds] == [
        (kind, ()) for kind in ("long", "wide", "terms", "catalogue", "roster", "roster", "roster")
    ]


def test_a_renamed_course_keeps_its_history(admin):
    upload(admin, "id,course,grade,term\n1,OLD101,F,Fall 2023\n1,NEW101,B,Fall 2024")
    curriculum.edit_curriculum(admin, "Test", {"OLD101": {"same_as": "NEW101"}}, {})
    assert gpa(stored(admin)) == "3.00"
    with pytest.raises(GradepathError, match="renamed to itself"):
        curriculum.edit_curriculum(admin, "Test", {"NEW101": {"same_as": "OLD101"}}, {})


def test_what_the_admin_states_outlasts_the_next_import_until_it_is_withdrawn(admin):
    upload(admin, FALL)
    curriculum.edit_curriculum(admin, "Test", {"MAT211": {"year": 3}}, {})
    roster.set_status(admin, "Test", ["1"], Status.LEFT)
    upload(admin, SPRING)
    assert (stored(admin).program.courses[0].year, roster.roster(admin, "Test").left_out[0]) == (
        3,
        "Left without graduating",
    )
    curriculum.edit_curriculum(admin, "Test", {"MAT211": {"year": None}}, {})
    roster.set_status(admin, "Test", ["1"], None)
    assert (stored(admin).program.courses[0].year, roster.roster(admin, "Test").left_out[0]) == (
        1,
        "Still enrolled",
    )


def test_other_points_drop_the_models_and_another_repeat_rule_lets_them_serve(admin):
    upload(admin, SPRING)
    with admin.db.write() as connection:
        models.save(connection, "Test", "", "admin", {"model": 1})
    assert curriculum.set_policy(admin, "Test", replace(PRESETS["4.0"], repeats="all")) == 0
    with admin.db.read() as connection:
        assert models.load(connection, "Test", "model", int).model == 1
    assert curriculum.set_policy(admin, "Test", PRESETS["4.0-thirds"]) == 1
    with admin.db.read() as connection, pytest.raises(GradepathError, match="not been trained"):
        models.load(connection, "Test", "model", int)
    with pytest.raises(GradepathError, match="“B-”"):
        curriculum.set_policy(admin, "Test", PRESETS["5.0"])
