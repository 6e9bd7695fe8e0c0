import pytest

from core.errors import GradepathError
from core.intake.choices import Question
from tests.files import gpa, merged, read


def file(*marks):
    return "id,course,grade\n" + "".join(f"1,MAT{100 + n},{mark}\n" for n, mark in enumerate(marks))


def test_plain_letters_are_taken_for_the_four_point_scale_and_it_is_said():
    result = merged(file("A-", "B+", "W", "P"), scale=None)
    assert gpa(result.after) == "3.50"
    assert "4.0" in result.notes[0]
    assert {"W (1): ignored.", "P (1): credit only."} <= set(result.notes)


@pytest.mark.parametrize(
    "content",
    [
        file("7.5", "2"),
        file("A", "E"),
        file("O", "A"),
        file("S", "A"),
        file("2.0"),
        "id,MAT211,CGPA\n1,A,4.6",
    ],
)
def test_marks_that_fit_several_scales_are_a_question(content):
    with pytest.raises(Question, match="Which grading scale"):
        read(content, scale=None)


def test_a_program_keeps_its_policy():
    first = read(file("7", "X"), scale="0-10", repeats="all", marks={"X": "ignored"})
    assert read(file("8"), first, scale=None).program.policy == first.program.policy
    assert read(file("8"), first, scale="0-10").program.policy == first.program.policy


def test_a_program_that_began_with_a_catalogue_still_asks_for_its_scale():
    with pytest.raises(Question, match="Which grading scale"):
        read(file("7.5"), read("course,credits\nMAT100,3", scale=None), scale=None)


@pytest.mark.parametrize(
    ("mark", "scale"), [("WF", "4.0"), ("#F", "4.0"), ("ABSENT", "0-10"), ("11", "0-10"), ("3.3", "4.0")]
)
def test_an_unknown_mark_is_a_question_that_names_its_place(mark, scale):
    with pytest.raises(Question, match=f"“{mark}”; see row 2, column “grade”"):
        read(file(mark), scale=scale)


def test_a_wide_files_unknown_mark_names_its_course():
    with pytest.raises(Question, match="row 3, column “CHM211”"):
        read("id,MAT211,CHM211\n1,A,B\n2,B,ZZ")


@pytest.mark.parametrize(
    ("meaning", "expected"), [("ignored", "4.00"), ("credit", "4.00"), ("0", "2.00"), ("C+", "3.15")]
)
def test_a_mark_means_what_the_admin_says(meaning, expected):
    assert gpa(read(file("A", "WU"), marks={"wu": meaning})) == expected


def test_an_a_among_numbers_may_be_an_audit():
    with pytest.raises(Question, match="“A”"):
        read(file("3.3", "A"), scale="0-4")
    with pytest.raises(Question, match="audit"):
        read(file("3", "A"), marks={"3": "3"})
    assert gpa(read(file("3.3", "A"), scale="0-4", marks={"A": "ignored"})) == "3.30"


def test_a_withheld_grade_leaves_the_gpa_alone():
    assert gpa(read(file("B", "", "NA", "--"))) == "3.00"


def test_a_new_scale_must_know_the_stored_marks():
    with pytest.raises(Question, match="has the marks “A-”"):
        read(file("A"), read(file("A-")), scale="5.0")


def test_a_recorded_gpa_off_the_scale_is_refused():
    with pytest.raises(GradepathError, match=r"row 2, column “CGPA”, “8\.2” is not a GPA"):
        read("id,MAT211,CGPA\n1,A,8.2")
