"""A column with an unknown header is asked about where it could change a GPA, and only there."""

import pytest

from core.intake.choices import Question
from tests.files import gpa, read

TWO_COURSES = "id,term,course,grade,{}\n1,Fall 2023,CH 101,F,{}\n1,Fall 2023,CH 102,A,{}"
ONE_SITTING = TWO_COURSES.replace("CH 102", "CH 101")
ONE_NUMBER = "id,term,course,grade,{}\n1,Fall 2023,101,F,{}\n1,Fall 2024,101,A,{}"
ONE_SUBJECT = ONE_NUMBER.replace("101", "MATH")


@pytest.mark.parametrize(
    ("shape", "column", "fields", "expected"),
    [
        (TWO_COURSES, ("Cr", 3, 1), {"credits": "Cr"}, "1.00"),
        (TWO_COURSES, ("GPA Hours", 3, 1), {"credits": "GPA Hours"}, "1.00"),
        (TWO_COURSES, ("Credits Earned", 3, 1), {"credits": "Credits Earned"}, "1.00"),
        (TWO_COURSES, ("GPA Flag", "N", "Y"), {"counted": "GPA Flag"}, "4.00"),
        (TWO_COURSES, ("Forgiven", "Y", ""), {"counted": "Forgiven"}, "4.00"),
        (TWO_COURSES, ("Repeat", "E", "I"), {"counted": "Repeat"}, "4.00"),
        (ONE_SITTING, ("Type", "Lecture", "Lab"), {"component": "Type"}, "2.00"),
        (ONE_SITTING, ("CRN", 40001, 40002), {"section": "CRN"}, "2.00"),
        (ONE_NUMBER, ("Department", "Mathematics", "English"), {"subject": "Department"}, "2.00"),
        (ONE_SUBJECT, ("Num", 101, 201), {"subject": "course", "course": "Num"}, "2.00"),
    ],
)
def test_a_column_that_could_change_a_gpa_is_asked_about(shape, column, fields, expected):
    content = shape.format(*column)
    with pytest.raises(Question, match=column[0]):
        read(content)
    assert gpa(read(content, fields=fields)) == expected
    assert gpa(read(content, uses={column[0]: "ignore"})) is not None


@pytest.mark.parametrize(
    "column",
    [("Cr", 3, 3), ("Repeated", "N", "Y"), ("Term GPA", 2.0, 2.5), ("Type", "Lecture", "Lab"), ("CRN", 1, 2)],
)
def test_a_column_that_could_not_is_no_question(column):
    assert gpa(read(TWO_COURSES.format(*column))) == "2.00"


def test_a_column_of_terms_is_asked_about_once_a_later_file_has_the_course_again():
    stored = read("id,course,grade,When\n1,CH 101,F,Fall 2023")
    later = "id,course,grade,When\n1,CH 101,A,Spring 2024"
    with pytest.raises(Question, match="Is “When” the term"):
        read(later, stored, repeats="all")
    assert gpa(read(later, stored, repeats="all", fields={"term": "When"})) == "2.00"
    assert gpa(read(later, stored, repeats="all", uses={"when": "ignore"})) == "4.00"


@pytest.mark.parametrize("error", ["#REF!", "#VALUE!", "#NAME?"])
def test_a_spreadsheets_error_is_no_student(error):
    assert read(f"id,course,grade\n1,CH 101,A\n{error},CH 101,F").students.id.tolist() == ["1"]
