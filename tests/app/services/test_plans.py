from decimal import Decimal

import pytest

from app.services.access import Caller
from app.services.caseload import caseload
from app.services.forecasts import Audience, set_audience
from app.services.notes import add_note, private_notes, shared_notes
from app.services.plans import agree_plan, agreed_plans, follow_plan, plan_student
from app.services.training import train
from app.services.waivers import waive, withdraw
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from tests.build import store
from tests.files import upload

pytestmark = pytest.mark.both_engines

ID, TARGET = "S0140", Decimal("2.8")


@pytest.fixture
def student(admin):
    store(admin.db, simulate("P", 150))
    return Caller(admin.db, User("student", Role.STUDENT, student_id=ID))


def test_the_arithmetic_works_before_any_training(student):
    planned = plan_student(student, ID, TARGET)
    assert (planned.plan.verdict, planned.chance, planned.route) == ("reachable", None, None)


def test_switching_forecasts_off_for_students_takes_the_chance_out_of_their_plan(student, admin):
    train(admin, "P")
    set_audience(admin, "P", Audience.STAFF)
    own, theirs = plan_student(student, ID, TARGET), plan_student(admin, ID, TARGET)
    assert (own.chance, own.chance_after_year, own.forecast) == (None, None, None)
    assert 0 < theirs.chance < 1
    assert own.plan == theirs.plan


def test_a_graduate_can_be_planned_for_as_of_an_earlier_year(student, admin):
    assert plan_student(admin, "S0002", TARGET).plan.sheet == ()
    assert {line.year for line in plan_student(admin, "S0002", TARGET, after_year=2).plan.sheet} == {3, 4}


def test_two_people_editing_one_plan_do_not_overwrite_each_other(student, admin):
    agree_plan(admin, ID, TARGET, "P", [], seen_version=0)
    with pytest.raises(GradepathError, match=r"admin saved a plan for 2\.80"):
        agree_plan(student, ID, Decimal(3), "P", [], seen_version=0)
    agree_plan(student, ID, Decimal(3), "P", [], seen_version=1)
    assert [(v.saved_by, v.plan.target) for v in agreed_plans(student, ID, "P")] == [
        ("student", 3),
        ("admin", TARGET),
    ]


def test_a_student_reads_only_the_shared_notes(student, admin):
    add_note(admin, ID, "P", "For both", shared=True)
    add_note(admin, ID, "P", "For advisors", shared=False)
    assert [note.text for note in shared_notes(student, ID, "P")] == ["For both"]
    assert [note.text for note in private_notes(admin, ID, "P")] == ["For advisors"]


def test_an_agreed_sheet_stays_as_it_was_saved_when_the_models_change(student, admin):
    agree_plan(admin, ID, TARGET, "P", [], seen_version=0)
    [saved] = agreed_plans(student, ID, "P")
    train(admin, "P")
    planned = plan_student(student, ID, TARGET)
    assert planned.is_agreed
    assert set(planned.lines) == set(saved.plan.sheet)
    assert not plan_student(student, ID, TARGET + Decimal("0.001")).is_agreed


def test_a_waiver_takes_a_course_out_of_one_students_plan_until_it_is_withdrawn(student, admin):
    def is_planned(student_id):
        return "EEN498" in {line.course for line in plan_student(admin, student_id, TARGET).lines}

    waive(admin, ID, "P", "EEN498")
    assert (is_planned(ID), is_planned("S0141")) == (False, True)
    withdraw(admin, ID, "P", "EEN498")
    assert is_planned(ID)
    with pytest.raises(GradepathError, match="no course “XYZ”"):
        waive(admin, ID, "P", "EEN498", instead="XYZ")


def test_a_second_plan_keeps_the_first_ones_actual_grades_and_blanks_are_no_news(admin):
    catalogue = "course,year,credits,required\n" + "".join(f"C{n},{1 + n // 2},3,yes\n" for n in range(6))
    header = "student_id,course,grade,credits,term\n"
    upload(admin, f"{header}7,C0,B,3,Fall 2025\n", catalogue)
    agree_plan(admin, "7", Decimal(3), "Test", [], seen_version=0)
    upload(admin, f"{header}7,C1,A,3,Spring 2026\n7,C2,,3,Fall 2026\n7,C3,,3,Fall 2026\n")
    agree_plan(admin, "7", Decimal("3.2"), "Test", [], seen_version=1)
    comparisons = follow_plan(admin, "7", "Test").comparisons
    assert {version: [each.actual for each in own] for version, own in comparisons.items()} == {
        1: ["A"],
        2: [],
    }
    train(admin, "Test")
    assert caseload(admin).students[0].standing.news == "1 new grade"
