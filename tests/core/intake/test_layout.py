import pytest

from core.errors import GradepathError
from core.intake.choices import Mapping, Question
from core.intake.layout import lay_out, suggest
from core.records.ledger import Ledger
from core.records.records import Status
from tests.files import gpa, grades, merged, read, table_of

EXPORTS = {
    "Banner": (
        "SPRIDEN_ID,SHRTCKN_TERM_CODE,SHRTCKN_SUBJ_CODE,SHRTCKN_CRSE_NUMB,"
        "SHRTCKG_GRDE_CODE_FINAL,SHRTCKG_CREDIT_HOURS\n"
        "007,202410,MATH,101,B+,3.000",
        ("MATH 101", "B+", "3", "202410", ""),
    ),
    "PeopleSoft": (
        "Grades by term,1\nEMPLID,STRM,SUBJECT,CATALOG_NBR,CRSE_GRADE_OFF,UNITS_ATTEMPTED,UNT_TAKEN\n"
        "007,2248,MATH, 101,B+,Y,3",
        ("MATH 101", "B+", "3", "2248", ""),
    ),
    "Colleague": (
        "STC_PERSON_ID,STC_TERM,STC_COURSE_NAME,STC_CRED,GRD_GRADE\n007,2025FA,MATH-101,3,B+",
        ("MATH-101", "B+", "3", "2025FA", ""),
    ),
    "Workday": (
        "Student ID,Course,Grade,Credit Hours,Academic Period\n"
        "007,CSC 1350 - Programming,B+,3,2025 Fall Semester (08/23/2025-12/13/2025)",
        ("CSC 1350", "B+", "3", "2025 Fall Semester (08/23/2025-12/13/2025)", "Programming"),
    ),
    "Clearinghouse": (
        "Study ID,SSN,Cohort,Academic Year,Academic Term,Course Prefix,Course Number,"
        "Grade,Number of Credits Attempted\n"
        "007,000000000,2018-19,2018-19,FALL,MATH,101,3.3,3",
        ("MATH 101", "3.3", "3", "FALL 2018-19", ""),
    ),
    "MIDFIELD": (
        "mcid,term,course,abbrev,number,hours_course,grade\n007,19881,Calculus,MATH,101,3.0,B+",
        ("MATH 101", "B+", "3", "19881", "Calculus"),
    ),
    "HISinOne": (
        "Notenspiegel\n\nMatrikelnummer;PrüfungsNr.;Titel;Leistung;Semester;Jahr\n007;1010;Analysis;2,0;WiSe;2023",
        ("1010", "2.0", "", "WiSe 2023", "Analysis"),
    ),
    "Indian": (
        "Htno,Subcode,Subname,Grade,Credits\n007,R1621,Physics,B,--",
        ("R1621", "B", "", "", "Physics"),
    ),
}


@pytest.mark.parametrize("source", EXPORTS)
def test_a_registrars_own_headers_are_recognised(source):
    content, row = EXPORTS[source]
    records = read(content, scale={"Clearinghouse": "0-4", "HISinOne": "german"}.get(source, "4.0"))
    assert grades(records, "student_id", "course", "grade", "credits", "term", "title") == [("007", *row)]


def test_a_mapping_outranks_every_guess():
    records = read(
        "id,pupil,course,grade,final\n1,007,MAT211,F,A", fields={"student_id": "Pupil", "grade": "final"}
    )
    assert grades(records, "student_id", "grade") == [("007", "A")]


@pytest.mark.parametrize(
    ("content", "missing"),
    [
        ("id,paper,level reached\n1,Sets,A\n1,Logic,B\n2,Sets,A\n2,Logic,C", "course or grade"),
        ("id,paper,grade\n1,Sets,A", "course"),
        ("id,course,got\n1,MAT211,A", "grade"),
        ("MAT211,CHM211\nA,B\nB,B", "student_id"),
        ("1,MAT211,A\n2,MAT211,B", "course or grade"),
    ],
)
def test_headers_that_are_not_known_are_asked_for(content, missing):
    with pytest.raises(Question, match=f"recognised as {missing}\\."):
        read(content)


def test_two_columns_with_one_header_are_not_chosen_between():
    with pytest.raises(Question, match="Two columns"):
        read("id,course,grade,grade\n1,MAT211,A,B")
    assert grades(read("id,course,grade,grade\n1,MAT211,A,B", fields={"grade": "grade (2)"})) == [
        ("MAT211", "B")
    ]


def test_a_wide_file_takes_a_first_column_of_distinct_values_for_the_id():
    records = read("Candidate,MAT211,Final Project,CGPA\nx1,A,B,3.5\nx2,,C,2")
    assert records.students.id.tolist() == ["x1", "x2"]
    assert grades(records) == [("Final Project", "B"), ("MAT211", "A"), ("Final Project", "C")]


def test_scores_and_ages_are_never_mistaken_for_courses():
    table = table_of(
        "id,Age,SAT Math,entrance_exam,GPA 2024,ACT101,MAT211,Final Project\n1,19,71,80,77,65,70,90"
    )
    assert lay_out(table, Mapping()).courses == ("ACT101", "MAT211", "Final Project")


def test_a_named_column_of_numbers_among_codes_is_asked_about():
    content = "id,MAT211,CHM211,Portfolio\n1,7,8,9"
    with pytest.raises(Question, match="Portfolio"):
        read(content, scale="0-10")
    assert list(suggest(table_of(content), Mapping()).values())[2:] == ["course column", "undecided"]
    assert gpa(read(content, scale="0-10", uses={"Portfolio": "course"})) == "8.00"
    assert read(content, scale="0-10", uses={"Portfolio": "score"}).students.scores["Portfolio"].tolist() == [
        9
    ]


def test_a_wide_file_may_name_its_courses_in_words():
    assert gpa(read("id,Calculus,Physics,Average\n1,70,80,75", scale="0-100")) == "75.00"


@pytest.mark.parametrize(
    "header", ["Gender", "Age at enrollment", "Nacionality", "Mother's occupation", "SSN", "DateOfBirth"]
)
def test_who_a_student_is_cannot_be_kept_as_a_score(header):
    with pytest.raises(GradepathError, match="cannot be kept"):
        read(f"id,status,{header}\n1,left,1", uses={header: "score"})


@pytest.mark.parametrize("header", ["SSN", "Birth date"])
def test_national_numbers_and_birth_dates_cannot_even_be_mapped(header):
    with pytest.raises(GradepathError, match="never stored"):
        read(f"{header},course,grade\n1,MAT211,A", fields={"student_id": header})
    with pytest.raises(Question, match="student_id"):
        read(f"{header},course,grade\n1,MAT211,A")


def test_outcomes_with_no_ids_get_ids_that_carry_the_programs_name():
    records = read(
        "Mode;Course;Entry grade;Target\n1;171;127,3;Dropout\n1;171;140;Graduate",
        uses={"Entry grade": "score"},
    )
    assert records.students.id.tolist() == ["Test-00001", "Test-00002"]
    assert records.students.status.tolist() == [Status.LEFT, Status.GRADUATED]
    assert (records.program.courses, records.students.scores["Entry grade"].tolist()) == ((), [127.3, 140])


def test_a_year_column_of_calendar_years_belongs_to_the_term():
    assert grades(read("id,course,grade,semester,year\n1,MAT211,A,Fall,2024"), "term", "year") == [
        ("Fall 2024", "")
    ]


def test_an_honours_course_is_not_the_regular_one_but_another_spelling_is():
    records = read("id,course,grade\n1,MAT211,A\n1,MAT211H,B\n2,mat 211,C\n3,MAT211,C")
    assert [course.code for course in records.program.courses] == ["MAT211", "MAT211H"]


def test_transfer_placeholders_all_earn_credit():
    result = merged("id,course,grade,credits,term\n1,CS 4---,TR,3,Fall 2024\n1,CS 4---,TR,3,Fall 2024")
    assert (Ledger(result.after).earned_credits.tolist(), result.skipped) == ([60000], [])


def test_a_row_number_headed_id_is_not_taken_for_the_student():
    content = "id,pupil,course,grade\n1,7,MAT211,A\n2,7,CHM211,B\n3,8,MAT211,A\n4,8,CHM211,C"
    with pytest.raises(Question, match="differs in every row"):
        read(content)
    with pytest.raises(Question, match="recognised as student_id"):
        read(content.replace("id,", "line,"))


def test_a_wide_files_degree_and_overall_grade_are_no_courses():
    records = read("id,Course,Grade,Sex,MAT211,CHM211,PHY211,Overall grade\n1,Physics,A,F,B,B,NA,A")
    assert (grades(records)[:2], len(records.attempts)) == ([("CHM211", "B"), ("MAT211", "B")], 2)


@pytest.mark.parametrize("content", ["id,name,House\n1,One,A\n2,Two,B", "id,MAT211,Gender Studies\n1,A,B"])
def test_letters_that_may_not_be_grades_are_asked_about(content):
    with pytest.raises(Question, match="a course's grades"):
        read(content)


def test_the_status_of_an_enrolment_is_not_taken_for_the_students():
    with pytest.raises(Question, match="Rows 2 and 3 give one student two statuses"):
        read("id,course,grade,status\n1,MAT211,A,Enrolled\n1,CHM211,W,Dropped")


def test_a_subject_is_joined_to_any_course_that_is_not_a_whole_code():
    content = "id,subject,course,grade\n1,Mathematics,{},A\n1,Chemistry,{},B"
    assert grades(read(content.format(101, 101)), "course") == [("Chemistry 101",), ("Mathematics 101",)]
    assert grades(read(content.format("MAT101", "CHM101")), "course") == [("CHM101",), ("MAT101",)]
