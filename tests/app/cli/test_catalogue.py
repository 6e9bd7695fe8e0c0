"""What a catalogue states, followed from the file to the plan."""

import json

import pytest

from app.services.curriculum import edit_curriculum
from app.services.programs import get_program
from core.records.curriculum import statements

CATALOGUE = """course,year,credits,required,track,from_cohort,to_cohort,prerequisites,offered,choice,choose
INTRO,1,3,yes,,,,,,,
OLD,1,3,yes,,,2024,,,,
NEW,1,3,yes,,2025,,,,,
DATA1,1,3,yes,Data,,,,,,
DATA2,1,3,yes,Data,,,data 1,Fall,,
WEB1,1,3,yes,Web,,,,,,
BOTH,2,3,yes,Data,2025,,,,,
BOTH,2,3,yes,Web,,,,,,
ART1,2,3,,,,,,,Arts,2
ART2,2,3,,,,,,,Arts,2
ART3,2,3,,,,,,,Arts,2
"""
GRADES = """student_id,course,grade,credits,term,cohort,track
d24,INTRO,B,3,Fall 2024,Fall 2024,Data
d24,ART3,B,3,Spring 2025,Fall 2024,Data
d24,OLD,W,3,Spring 2025,Fall 2024,Data
d24,DATA1,F,3,Fall 2025,Fall 2024,Data
d25,INTRO,B,3,Fall 2025,Fall 2025,Data
w25,INTRO,B,3,Fall 2025,Fall 2025,web
"""


@pytest.fixture
def imported(gradepath, tmp_path):
    def run(text, *options):
        (tmp_path / "file.csv").write_text(text)
        return gradepath("import", tmp_path / "file.csv", "--program", "P", *options)

    assert run(GRADES).exit_code == 0
    return run


def terms_planned(gradepath):
    plans = json.loads(gradepath("plan", "--program", "P", "--target", "2.5", "--json").stdout)
    return {p["student"]: {g["course"]: g["term"] for g in p["grades"] if not g["elective"]} for p in plans}


def stated(admin, program="P"):
    return {course.code: statements(course) for course in get_program(admin, program).program.courses}


def test_each_student_is_asked_for_their_own_tracks_and_cohorts_courses_and_enough_of_a_group(
    gradepath, imported
):
    imported(CATALOGUE)
    assert {student: set(courses) for student, courses in terms_planned(gradepath).items()} == {
        "d24": {"OLD", "DATA1", "DATA2", "ART1"},
        "d25": {"NEW", "DATA1", "DATA2", "BOTH", "ART1", "ART2"},
        "w25": {"NEW", "WEB1", "BOTH", "ART1", "ART2"},
    }


def test_a_failed_prerequisite_comes_next_term_and_its_sequel_waits_for_its_season(gradepath, imported):
    imported(CATALOGUE)
    terms = terms_planned(gradepath)["d24"]
    assert (terms["DATA1"], terms["DATA2"]) == ("Spring 2026", "Fall 2026")


def test_the_degree_is_as_long_as_one_track_and_not_as_all_of_them(gradepath, imported):
    imported(CATALOGUE)
    assert json.loads(gradepath("program", "P", "--json").stdout)["credits"] == 18


def test_the_statements_survive_an_export(gradepath, imported, admin, tmp_path):
    imported(CATALOGUE)
    before = stated(admin)
    gradepath("export", "--program", "P", "--out", tmp_path / "out.csv")
    gradepath("undo")
    gradepath("undo")
    gradepath("import", tmp_path / "out.csv", "--program", "P")
    assert stated(admin) == before


def test_an_undo_takes_the_statements_back_and_keeps_an_edit_made_since(gradepath, imported, admin):
    imported(CATALOGUE)
    edit_curriculum(admin, "P", {"DATA1": {"prerequisites": "intro"}}, {})
    gradepath("undo")
    after = stated(admin)["DATA1"]
    assert (after["track"], after["prerequisites"]) == (None, "INTRO")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("course,prerequisites\nA1,B1\nB1,A1\n", "The prerequisites of A1 and B1 lead in a circle"),
        ("course,offered\nA1,whenever\n", "cannot be offered in “whenever”"),
        ("course,from_cohort\nA1,lately\n", "“lately”, is not a year"),
        ("course,choose\nA1,2\n", "names no group"),
    ],
)
def test_a_statement_that_cannot_hold_is_refused_with_its_cause(imported, text, message):
    assert message in imported(text).stderr
