import json
from datetime import date, timedelta

import pytest

from app.services import caseload, contacts, erasure, history, notes, privacy, programs, students, training
from app.services.access import Caller, Forbidden
from core.caseload.standing import Filter, Section
from core.records.records import Status
from core.users import Role, User
from tests.contents import contents
from tests.files import gpa, plain, stored, upload

pytestmark = pytest.mark.both_engines

HEADER = "id,name,term,program,advisor,course,grade\n"
BIOLOGY = HEADER + "S1,Student One,Fall 2023,Biology,old,BIO101,D\nS2,,Fall 2023,Biology,old,BIO101,B"
ECONOMICS = HEADER + "S1,,Spring 2024,Economics,new,ECO101,A"


def send(admin, file, **options):
    return upload(admin, file, program="", **options)


def sees(admin, user, program=None):
    try:
        return students.student_record(Caller(admin.db, user), "S1", program).program
    except Forbidden:
        return None


@pytest.mark.parametrize("scale", ["4.0", "4.3"])
def test_the_old_advisor_loses_a_student_who_moves_on_even_if_the_old_file_comes_again(admin, scale):
    send(admin, BIOLOGY)
    send(admin, ECONOMICS, scale=scale)
    send(admin, BIOLOGY, scale=None)
    head = User("head", Role.ADVISOR, programs=frozenset({"Biology"}))
    assert [sees(admin, user) for user in (User("old", Role.ADVISOR), head)] == [None, None]
    own = User("s1", Role.STUDENT, "S1")
    assert {sees(admin, user) for user in (User("new", Role.ADVISOR), admin.user, own)} == {"Economics"}
    assert sees(admin, own, "Biology") == (None if scale == "4.0" else "Biology")
    records = json.loads(privacy.own_data(Caller(admin.db, own), "S1").content)["records"]
    assert sum(len(record["grades"]) for record in records) == 2


def test_notes_follow_a_student_there_and_back_and_undo_returns_their_record(admin):
    send(admin, BIOLOGY)
    before = plain(stored(admin, "Biology"))
    notes.add_note(admin, "S1", "Biology", "Thinks of changing.", shared=True)
    summary = send(admin, ECONOMICS)
    assert [program.headline for program in summary.programs] == [
        "Economics: 1 student (0 new) and 1 grade",
        "Biology: 1 student moved on",
    ]
    assert gpa(stored(admin, "Economics")) == "2.50"
    notes.add_note(admin, "S1", "Economics", "Has changed.", shared=True)

    assert history.undo(admin).programs == ["Biology", "Economics"]
    assert plain(stored(admin, "Biology")) == before
    assert students.student_programs(admin, "S1") == ["Biology"]
    assert [note.text for note in notes.shared_notes(admin, "S1", "Biology")] == [
        "Has changed.",
        "Thinks of changing.",
    ]


def test_a_follow_up_comes_due_with_the_new_advisor_and_is_exported_once(admin, monkeypatch):
    class NextMonth(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(days=30)

    send(admin, BIOLOGY)
    training.train(admin, "Biology")
    contacts.log_contact(admin, "S1", "Biology", "met", follow_up=date.today() + timedelta(days=20))
    send(admin, ECONOMICS)
    for program in ("Biology", "Economics"):
        training.train(admin, program)
    monkeypatch.setattr("db.standings.date", NextMonth)
    found = caseload.caseload(
        Caller(admin.db, User("new", Role.ADVISOR)), chosen=Filter(section=Section.QUEUE)
    )
    assert found.week.due == [("Economics", "S1")]
    assert found.students[0].latest.outcome == "met"
    assert len(contacts.contacts_file(admin).content.splitlines()) == 2


def test_a_snapshot_is_undone(admin):
    send(admin, BIOLOGY + "\nS1,,Fall 2023,Biology,old,ART101,A")
    before = plain(stored(admin, "Biology"))
    send(admin, BIOLOGY, snapshot=True)
    assert gpa(stored(admin, "Biology")) == "1.00"
    history.undo(admin)
    assert plain(stored(admin, "Biology")) == before


def test_erasure_reaches_every_program_that_a_student_has_been_in(admin):
    send(admin, BIOLOGY)
    send(admin, ECONOMICS)
    erasure.erase(admin, "S1")
    assert "S1" not in repr(contents(admin.db, leaving_out=()))
    history.undo(admin)
    assert stored(admin, "Biology").students.id.tolist() == ["S2"]


def test_saying_the_same_for_a_later_term_changes_nothing_and_still_outranks_an_earlier_one(admin):
    enrolments = "id,term,advisor\nS1,{},{}"
    send(admin, BIOLOGY)
    assert not send(admin, enrolments.format("Fall 2024", "old")).changes_anything
    assert not send(admin, enrolments.format("Spring 2024", "other")).changes_anything


@pytest.mark.parametrize("order", [1, -1])
def test_someone_who_withdrew_from_one_program_and_went_on_in_another_is_enrolled_there(admin, order):
    for row in ["Latin,L1,LAT101,B,Fall 2020,withdrawn", "Greek,L1,GRK101,B,Fall 2021,"][::order]:
        upload(admin, f"program,id,course,grade,term,status\n{row}", program="")
    assert stored(admin, "Greek").students.status.tolist() == [Status.ENROLLED]
    upload(admin, "id,status\nL1,withdrawn", program="")
    assert stored(admin, "Greek").students.status.tolist() == [Status.LEFT]


def test_the_old_file_brings_a_student_back_once_the_program_that_they_moved_to_is_removed(admin):
    send(admin, BIOLOGY)
    before = plain(stored(admin, "Biology"))
    send(admin, ECONOMICS)
    programs.remove_program(admin, "Economics")
    send(admin, BIOLOGY)
    assert plain(stored(admin, "Biology")) == before
    assert sees(admin, User("old", Role.ADVISOR)) == "Biology"


def test_grades_stored_with_no_level_leave_the_record_when_a_file_says_that_they_are_graduate_work(admin):
    rows = "S1,Fall 2022,CIS110,C{}\nS1,Fall 2023,CIS520,A{}"
    upload(admin, "id,term,course,grade\n" + rows.format("", ""))
    upload(admin, "id,term,course,grade,level\n" + rows.format(",UG", ",GR"))
    assert (gpa(stored(admin)), gpa(stored(admin, "Test (graduate)"))) == ("2.00", "4.00")
    history.undo(admin)
    assert gpa(stored(admin)) == "3.00"
