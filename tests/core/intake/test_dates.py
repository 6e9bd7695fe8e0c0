from dataclasses import replace

import pytest

from core.errors import GradepathError
from core.intake.choices import Question
from core.records.terms import Term, term_time
from tests.files import gpa, grades, merged, read

DATED = "student_id,course,term,date,grade\n"


def retake(failed, passed, header="Exam Date"):
    """The later attempt stands first, so the order of rows would give 0.00."""
    return f'student_id,course,{header},grade\n1,MAT101,"{passed}",A\n1,MAT101,"{failed}",F\n'


@pytest.mark.parametrize("header", ["Exam Date", "Date", "Completion Date", "Term"])
@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("15/01/2024", "02/06/2024"),
        ("12/15/2023", "05/02/2024"),
        ("01.12.2023", "02.06.2024"),
        ("15-DEC-22", "10-MAY-23"),
        ("2011-05-10", "2011-12-15"),
        ("2023/12/01 09:30", "2024-05-02T14:00:00Z"),
        ("Friday, December 15, 2023", "2nd May 2024"),
        ("20231215", "20240502"),
    ],
)
def test_dates_as_people_write_them_order_a_retake(header, failed, passed):
    assert gpa(read(retake(failed, passed, header))) == "4.00"


def test_a_spreadsheets_count_of_days_is_a_date():
    assert grades(read(retake(45275, 45414)), "term") == [("Fall 2023",), ("Spring 2024",)]


def test_day_and_month_are_asked_about_only_where_both_could_be_either():
    content = retake("01/06/2024", "02/03/2024")
    with pytest.raises(Question, match=r"day or the month come first in “01/06/2024”\? See row 3"):
        read(content)
    assert gpa(read(content, calendar={"dates": "day-first"})) == "0.00"
    assert gpa(read(content, calendar={"dates": "month-first"})) == "4.00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (retake("31/02/2024", "15/06/2024"), "row 3.*no calendar has"),
        (retake("15/01/2024", "06/15/2024") + "2,X,01/02/2024,A", "could be either"),
        (retake("15/01/2024", "15/06/2024") + "2,X,soon,A", "row 4.*is not a date"),
    ],
)
def test_a_date_that_cannot_be_read_is_named(content, cause):
    with pytest.raises(GradepathError, match=cause):
        read(content)


@pytest.mark.parametrize("header", ["Exam Date", "Term"])
def test_exam_dates_fall_into_terms_and_keep_their_order_within_one(header):
    content = retake("2024-02-10", "2023-12-12", header) + "1,CHM101,2023-12-18,B\n1,PHY101,2024-06-03,B\n"
    records = read(content)
    assert [term.name for term in records.program.terms] == ["Fall 2023", "Spring 2024"]
    assert grades(records)[1:3] == [("MAT101", "A"), ("MAT101", "F")]
    assert not merged(content, records).changes.anything


def test_a_date_beside_a_term_only_orders_that_terms_attempts():
    header = "student_id,course,term,date,grade\n"
    assert gpa(read(header + "1,X,Fall 2023,01/02/2024,A\n1,Y,Fall 2023,03/02/2024,C")) == "3.00"
    assert gpa(read(header + "1,X,Fall 2023,2024-01-20,C\n1,X,Fall 2023,2023-12-10,A")) == "2.00"


def test_dates_outrank_terms_that_name_no_year():
    assert gpa(read("student_id,course,term,date,grade\n1,X,1,2024-12-10,A\n1,X,2,2024-05-10,F")) == "4.00"


def test_a_program_whose_terms_are_named_by_dates_takes_the_same_file_again_unchanged():
    days = ("2023-12-12", "2023-12-18")
    stored = read(retake("Fall 2023", "Spring 2024", "term"))
    terms = tuple(Term(day, term_time(day)) for day in days)
    stored = replace(stored, program=replace(stored.program, terms=terms))
    assert grades(read(retake(*days, "term"), stored), "term", "grade") == [(days[0], "F"), (days[1], "A")]


def test_the_date_of_a_degree_is_read_like_any_other():
    rows = "1,06/10/2017\n2,31/08/2020\n3,09/6/2021);\n4,Spring 2020\n5,44742\n6,20033"
    records = read("student_id,graduated_on\n" + rows)
    days = ["2017-10-06", "2020-08-31", "2021-06-09", "Spring 2020", "2022-06-30", "20033"]
    assert records.students.graduated_on.tolist() == days


@pytest.mark.parametrize(("header", "field"), [("Sat on", "date"), ("When", "term")])
def test_a_column_that_looks_like_time_is_asked_about_where_a_course_is_repeated(header, field):
    content = retake("2023-12-15", "2024-05-02", header)
    with pytest.raises(Question, match=f"differ in “{header}”"):
        read(content)
    assert gpa(read(content, fields={field: header})) == "4.00"
    assert gpa(read(content, uses={header: "ignore"})) == "0.00"
    assert gpa(read(content.replace("MAT101", "CHM101", 1))) == "2.00"


@pytest.mark.parametrize(
    ("failed", "passed"), [("Dec 2021", "May 2022"), ("Nov-21", "Apr-22"), ("12/2021", "5/2022")]
)
def test_the_month_of_an_exam_is_its_date(failed, passed):
    records = read(retake(failed, passed, "Exam Month"))
    assert grades(records, "term", "grade") == [("Fall 2021", "F"), ("Spring 2022", "A")]


@pytest.mark.parametrize(
    ("header", "failed", "passed"),
    [
        ("Posted", "12/2021", "05/2022"),
        ("Try", 1, 2),
        ("Graded", 45275, 45414),
        ("Exam Type", "Regular", "Resit"),
    ],
)
def test_other_columns_that_order_attempts_are_asked_about(header, failed, passed):
    with pytest.raises(Question, match=f"differ in “{header}”"):
        read(retake(failed, passed, header))


def test_a_retake_with_a_date_and_no_term_takes_its_place_by_the_date():
    content = DATED + "1,X,Fall 2023,2023-12-15,F\n1,X,,2024-05-15,A\n1,Y,,2024-05-15,TR"
    records = read(content)
    assert grades(records, "term", "grade") == [("", "TR"), ("Fall 2023", "F"), ("Spring 2024", "A")]
    assert not merged(content, records).changes.anything


def test_dates_go_on_giving_the_terms_in_a_later_file_of_one_sitting():
    stored = read(DATED + "1,X,1,Dec 2023,F")
    records = read(DATED + "1,X,1,May 2024,A\n1,Y,2,May 2024,C", stored, repeats="all")
    assert gpa(records) == "2.00"


@pytest.mark.parametrize(
    ("header", "first", "second"), [("date", "2023-12-15", "2024-02-15"), ("attempt", 1, 2)]
)
def test_a_new_grade_sent_alone_may_be_a_resit(header, first, second):
    head = DATED.replace("date", header)
    stored = read(head + f"1,X,Fall 2023,{first},F\n1,Y,Fall 2023,{first},C", repeats="all")
    alone = head + f"1,X,Fall 2023,{second},A\n"
    with pytest.raises(Question, match="Row 2 gives A for X in Fall 2023, where F is stored"):
        read(alone, stored, scale=None)
    resat = read(alone, stored, scale=None, same_term="resit")
    assert gpa(resat) == "2.00"
    assert not merged(alone, resat, scale=None).changes.anything
    assert gpa(read(alone, stored, scale=None, same_term="correction")) == "3.00"
    assert gpa(read(alone + f"1,Y,Fall 2023,{first},C", stored, scale=None)) == "3.00"


@pytest.mark.parametrize(("answer", "term"), [("start", "Spring 2024"), ("end", "Fall 2023")])
def test_a_january_date_in_place_of_a_named_term_is_asked_about(answer, term):
    head = "student_id,course,term,grade\n"
    stored = read(head + "1,X,Fall 2023,F")
    with pytest.raises(Question, match="first day of Spring 2024, or an exam or the last day of Fall 2023"):
        read(head + "1,Y,2024-01-15,A", stored)
    assert grades(read(head + "1,Y,2024-01-15,A", stored, calendar={"term-dates": answer}), "term")[1] == (
        term,
    )
    assert grades(read(head + "1,Y,2023-12-15,A", stored), "term")[1] == ("Fall 2023",)


def test_a_trimester_is_a_term():
    assert gpa(read(retake("T3 2023", "T1 2024", "Trimester"))) == "4.00"


def test_a_terms_time_with_no_term_is_passed_over():
    assert gpa(read("student_id,course,grade,term_time\n1,MAT211,A,")) == "4.00"


def test_attempts_that_were_stored_without_their_dates_are_not_doubled_by_them():
    content = retake("2023-12-15", "2025-05-02") + "1,MAT101,2024-05-02,F\n"
    stored = read(content, uses={"Exam Date": "ignore"})
    assert grades(read(content, stored), "grade") == [("F",), ("F",), ("A",)]
