from decimal import Decimal

import pytest

from core.intake.choices import Mapping, Question
from core.intake.layout import suggest
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.units import from_units
from tests.files import gpa, grades, merged, read, table_of


def earned(records):
    return from_units(int(Ledger(records).earned_credits[0]))


def test_peoplesofts_query_headings_are_known():
    content = "ID,Term,Subject,Catalog,Grade,Unit Taken\nS1,2238,MATH,101,F,4\nS1,2242,MATH,201,A,3"
    assert gpa(read(content)) == "1.71"


def test_a_subject_with_no_number_is_never_a_course():
    content = "ID,Term,Subject,Nr,Grade\nS1,2238,MATH,101,F\nS1,2242,MATH,201,A"
    with pytest.raises(Question, match="A subject with no number is no course"):
        read(content)
    assert gpa(read(content, fields={"course": "Nr"})) == "2.00"
    assert gpa(read(content.replace("Subject,Nr", "Course,Number"))) == "2.00"


def test_a_number_with_no_subject_is_asked_about_where_it_would_make_a_retake():
    content = "ID,Term,Dept,Number,Grade\nS1,2238,MATH,101,F\nS1,2242,ENG,101,A"
    with pytest.raises(Question, match="the course's subject"):
        read(content)
    assert gpa(read(content, fields={"subject": "Dept"})) == "2.00"


@pytest.mark.parametrize("header", ["STDNT_ENRL_STATUS", "Status"])
def test_dropped_and_waitlisted_rows_are_not_in_progress(header):
    rows = ["MAT101,E,A", "MAT102,D,", "MAT103,W,", "MAT104,E,", "MAT105,D,W"]
    result = merged(f"EMPLID,STRM,course,{header},grade\n" + "".join(f"1,2242,{row}\n" for row in rows))
    assert grades(result.after) == [("MAT101", "A"), ("MAT104", ""), ("MAT105", "W")]
    assert [row.row for row in result.skipped] == [3, 4]


@pytest.mark.parametrize(("scale", "word"), [("german", "bestanden"), ("0-10", "Passed")])
def test_a_pass_with_no_grade_earns_its_credits(scale, word):
    grade = "2,0" if scale == "german" else "8"
    content = f"id;term;course;Note;ECTS;Status\n1;WS 23/24;1010;{grade};10;{word}\n1;WS 23/24;1020;;5;{word}"
    records = read(content, scale=scale)
    assert (earned(records), Decimal(gpa(records))) == (15, Decimal(grade[0]))
    assert not records.students.status_given.any()


def test_a_fail_with_no_grade_and_an_unknown_status_are_asked_about():
    content = "id,course,grade,course_status\n1,X,A,Whatever\n1,Y,,Failed\n"
    with pytest.raises(Question, match="no mark “FAILED”"):
        read(content)
    with pytest.raises(Question, match="What does “Flunked” say"):
        read(content.replace("Failed", "Flunked"))
    assert (
        gpa(read(content.replace("Failed", "Flunked"), words={"Flunked": "failed"}, marks={"FAILED": "F"}))
        == "2.00"
    )


@pytest.mark.parametrize(
    ("levels", "fields"),
    [("456", {}), ("456", {"year": "Level"}), ("789", {}), ("123", {"year": "Level"})],
)
def test_uk_levels_are_years(levels, fields):
    rows = (f"1,{course},{level},60\n" for course, level in zip("XYZ", levels, strict=True))
    records = read("id,Module,Level,Mark\n" + "".join(rows), scale="0-100", fields=fields)
    assert [course.year for course in records.program.courses] == [1, 2, 3]


def test_an_id_with_decimals_is_the_same_student_and_a_null_is_nobody():
    result = merged("student_id,course,grade\n1001,X,A\n1001.0,Y,C\nNULL,X,A\n#N/A,X,A\nNA,X,A")
    assert (result.after.students.id.tolist(), gpa(result.after)) == (["1001"], "3.00")
    assert [row.reason for row in result.skipped] == ["No student ID"] * 3
    assert read("student_id,course,grade\nNA,X,A\nJB,X,A").students.id.tolist() == ["JB", "NA"]


@pytest.mark.parametrize("content", ["id,course,grade\n1,X,7.5E+00", "id,MAT101\n1,7.5E+00"])
def test_a_mark_may_be_in_scientific_notation(content):
    assert gpa(read(content, scale="0-10")) == "7.50"


@pytest.mark.parametrize("header", ["CP", "Media", "SEM"])
def test_a_wide_files_course_may_be_headed_like_a_field(header):
    assert gpa(read(f"id,MAT101,CHM101,{header}\n1,A,A,D")) == "3.00"
    numbers = f"id,MAT101,CHM101,{header}\n1,9,9,6"
    with pytest.raises(Question, match=f"Is “{header}” a course's grades"):
        read(numbers, scale="0-10")
    assert gpa(read(numbers, scale="0-10", uses={header: "course"})) == "8.00"


def test_a_wide_files_total_of_credits_is_no_course():
    assert gpa(read("id,MAT101,CHM101,CP\n1,9,7,120", scale="0-10")) == "8.00"


@pytest.mark.parametrize("fields", [{}, {"course": "fach", "grade": "wert"}])
def test_columns_with_unknown_headers_are_suggested_by_their_cells(fields):
    rows = [f"{90 + n},U0{410 + n // 3},CS10{n % 3},{3 + n % 2},{5 + n / 2}" for n in range(9)]
    rows.append(rows[0])  # As a join may leave it.
    content = "id,wer,fach,umfang,wert\n" + "\n".join(rows)
    with pytest.raises(Question, match="may be the"):
        read(content, scale="0-10", fields=fields)
    roles = suggest(table_of(content), Mapping(fields))
    assert [roles[name] for name in ("wer", "fach", "wert")] == ["student_id", "course", "grade"]


def test_a_second_file_with_no_ids_overwrites_nobody_unasked():
    first = "Mode,Target\n1,Dropout\n1,Graduate"
    second = "Mode,Target\n1,Graduate\n1,Graduate"
    stored = read(first)
    assert not merged(first, stored).changes.anything
    with pytest.raises(Question, match="other students, or the same"):
        read(second, stored)
    assert (
        read(second, stored, without_ids="add").students.status.tolist()
        == [Status.LEFT] + [Status.GRADUATED] * 3
    )
    assert read(second, stored, without_ids="same").students.status.tolist() == [Status.GRADUATED] * 2


def test_a_year_may_have_a_thousands_separator():
    assert read("id;cohort\n1;2,020\n2;2 020\n3;2.020").students.cohort.tolist() == ["2020"] * 3
