import csv
import io
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import GradepathError
from core.intake.choices import Question
from core.intake.summary import summarise
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.transcript import transcript
from tests.build import real_file
from tests.files import gpa, grades, merged, plain, read

DATED = "id,course,grade,term\n"
UNDATED = "id,course,grade\n"
BANNER = "id,course,grade,credits,term,SHRTCKN_REPEAT_COURSE_IND,SHRTCKG_SEQ_NO\n"


def counts(result):
    found = summarise(result).counts
    return found.new, found.changed, found.unchanged


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(["007", "7", "A 1", "é"]), st.sampled_from(["MAT101", "CS-210", "HS-105/12"])
        ),
        st.sampled_from(["A", "B+", "C-", "F", "W", "P"]),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
    st.randoms(use_true_random=False),
)
def test_long_and_wide_forms_row_order_and_separators_give_the_same_records(marks, separator, shuffler):
    def written(header, rows):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([header, *shuffler.sample(rows, len(rows))])
        return text.getvalue().encode()

    ids, courses = (sorted(set(names)) for names in zip(*marks, strict=True))
    shuffler.shuffle(courses)
    clean = read(UNDATED + "".join(f"{i},{course},{mark}\n" for (i, course), mark in sorted(marks.items())))
    long = read(written(["grade", "student_id", "course"], [[mark, *key] for key, mark in marks.items()]))
    wide = read(
        written(["student_id", *courses], [[i, *(marks.get((i, c), "") for c in courses)] for i in ids])
    )
    assert plain(long) == plain(wide) == plain(clean)
    assert long.program == wide.program == clean.program


def test_the_order_of_a_real_files_rows_changes_nothing():
    header, *rows = real_file("ufcg-transcripts.csv").read_text(encoding="utf-8").splitlines()
    first = read("\n".join([header, *rows]), scale="0-10")
    second = read("\n".join([header, *random.Random(0).sample(rows, len(rows))]), scale="0-10")
    assert (first.program, plain(first)) == (second.program, plain(second))


def test_the_same_file_twice_changes_nothing():
    content = UNDATED + "1,MAT211,F\n1,MAT211,F\n1,MAT211,B\n2,MAT211,"
    again = merged(content, read(content))
    assert (again.changes.anything, counts(again)) == (False, (0, 0, 4))


def test_a_corrected_grade_is_no_retake_and_a_later_term_is():
    first = read(DATED + "1,MAT211,F,Fall 2023\n1,CHM211,C,Fall 2023\n1,PHY211,,Fall 2023", repeats="all")
    second = merged(DATED + "1,MAT211,B,Spring 2024\n1,CHM211,B,2023FA\n1,PHY211,A,Fall 2023", first)
    assert counts(second) == (1, 2, 0)
    assert grades(second.after) == [("CHM211", "B"), ("MAT211", "F"), ("PHY211", "A"), ("MAT211", "B")]


def test_without_terms_a_second_file_corrects_the_latest_attempt():
    first = read(UNDATED + "1,MAT211,F\n1,MAT211,C")
    assert grades(read("id,MAT211\n1,B", first)) == [("MAT211", "F"), ("MAT211", "B")]
    assert not merged("id,MAT211\n1,F", first).changes.anything


def test_grades_that_come_again_with_or_without_their_terms_are_not_doubled():
    dated, undated = DATED + "1,MAT211,B,Fall 2023", UNDATED + "1,MAT211,B"
    assert plain(read(dated, read(undated))) == plain(read(undated, read(dated))) == plain(read(dated))


def test_an_older_export_wipes_out_nothing():
    first = read("id,name,course,grade,credits,term,counted\n1,Student 1,MAT211,B,4,Fall 2023,E")
    assert not merged("id,name,course,grade,term\n1,,MAT211,,Fall 2023", first).changes.anything


def test_a_row_that_stands_twice_is_stored_once_and_listed():
    result = merged(DATED + "1,MAT211,F,Fall 2023\n1,CHM211,A,Fall 2023\n1,MAT211,F,Fall 2023", repeats="all")
    assert (gpa(result.after), [(row.row, row.reason) for row in result.skipped]) == (
        "2.00",
        [(4, "Repeats row 2")],
    )


@pytest.mark.parametrize("marks", ["FB", "BF"])
def test_a_fail_and_a_pass_in_one_term_are_a_resit_and_the_admin_is_told(marks):
    result = merged(DATED + "\n".join(f"1,MAT211,{mark},Fall 2023" for mark in marks))
    assert grades(result.after) == [("MAT211", "F"), ("MAT211", "B")]
    assert any("read as a resit: 1 time, first in row 2" in note for note in result.notes)


def test_a_name_is_one_course_however_its_accents_are_encoded():
    assert gpa(read(DATED + "1,Caf\u00e9,F,Fall 2023\n1,Cafe\u0301,B,Fall 2024")) == "3.00"


def test_two_passes_in_one_term_are_a_question():
    content = DATED + "1,MAT211,B,Fall 2023\n1,MAT211,D,Fall 2023"
    with pytest.raises(Question, match="Rows 2 and 3"):
        read(content)
    assert grades(read(content, same_term="correction")) == [("MAT211", "D")]
    assert grades(read(content, same_term="resit")) == [("MAT211", "D"), ("MAT211", "B")]


def test_of_a_grade_change_the_highest_number_stands():
    result = merged(BANNER + "1,MAT211,C,3,202410,,2\n1,MAT211,A,3,202410,,1", repeats="all")
    assert (gpa(result.after), [row.row for row in result.skipped]) == ("2.00", [3])


@pytest.mark.parametrize(
    ("flags", "expected", "credits"),
    [("IE", "1.00", 3), ("EI", "4.00", 3), ("AI", "2.50", 3), ("YY", "2.50", 3)],
)
def test_the_registrars_flag_outranks_the_repeat_rule(flags, expected, credits):
    records = read(BANNER + f"1,MAT211,D,3,202410,{flags[0]},1\n1,MAT211,A,3,202420,{flags[1]},1")
    assert (gpa(records), transcript(Ledger(records).student(0)).earned_credits) == (expected, credits)


def test_a_pass_outside_the_gpa_keeps_its_credit():
    records = read("id,course,grade,credits,INCLUDE_IN_GPA\n1,MAT211,P,3,N")
    assert transcript(Ledger(records).student(0)).earned_credits == 3


def test_a_students_latest_row_speaks_for_them():
    records = read(
        "id,course,grade,term,advisor,gpa\n1,CHM211,C,Fall 2024,a2,3.0\n1,MAT211,A,Fall 2023,a9,4.0"
    )
    assert grades(records, "advisor", "final_gpa")[0] == ("a2", "3")


def test_a_roster_scores_and_a_catalogue_add_to_stored_grades():
    records = read(UNDATED + "1,MAT211,A\n1,CHM211,C")
    records = read(
        "student_id,First name,Last name,status\n1,Student,One,Graduated\n2,Student,Two,Active", records
    )
    records = read("student_id,sat\n1,1200", records, uses={"sat": "score"})
    records = read("course,title,credits,year\nmat 211,Sets,3,1\nCHM211,Acids,1,1", records)
    assert grades(records, "name", "status", "score: sat", "title")[0] == (
        "Student One",
        "graduated",
        "1200",
        "Acids",
    )
    assert (gpa(records), gpa(records, 1)) == ("3.50", None)


def test_an_unknown_status_is_a_question():
    with pytest.raises(Question, match="“LOA” is not known; see row 2"):
        read("id,status\n1,LOA")
    assert read("id,status\n1,LOA", words={"loa": "left"}).students.status.tolist() == [Status.LEFT]


def test_ids_that_lost_their_zeros_do_not_enter_everybody_again():
    with pytest.raises(GradepathError, match="leading zeros"):
        read(UNDATED + "7,MAT211,A\n8,MAT211,A", read(UNDATED + "007,MAT211,A\n008,MAT211,A"))


@pytest.mark.parametrize(
    ("field", "cell"), [("credits", "three"), ("credits", "-3"), ("year", "14"), ("final_gpa", "good")]
)
def test_a_cell_that_cannot_be_read_is_named_by_row_and_column(field, cell):
    with pytest.raises(GradepathError, match=f"row 3, column “{field}”, “{cell}”"):
        read(f"id,course,grade,{field}\n1,MAT211,A,\n2,MAT211,A,{cell}")


def test_a_recorded_gpa_that_differs_as_printed_is_listed():
    content = "id,MAT211,CHM211,PHY211,CGPA\n1,B+,B+,B+,3.3\n2,A,A,B,3.67\n3,A,A,B,3.66\n4,,,W,2"
    assert [vars(row) for row in summarise(merged(content)).differences] == [
        {"student": "2", "recorded": "3.67", "computed": "3.66"}
    ]
    assert not summarise(merged("id,MAT211,CHM211,PHY211,CGPA\n2,A,A,B,3.667\n3,A,A,B,3.666")).differences


def test_all_327_published_terms_of_institution_b_match_within_a_hundredth():
    records = read(real_file("midfield-courses.csv").read_bytes())
    with real_file("midfield-term-gpa.csv").open() as file:
        published = {
            (r["mcid"], r["term"]): r["gpa_term"]
            for r in csv.DictReader(file)
            if r["institution"] == "Institution B"
        }
    ours = {
        (records.students.id[student], term.term): term.gpa
        for student in np.flatnonzero(np.isin(records.students.id, [student for student, _ in published]))
        for term in transcript(Ledger(records).student(student)).terms
    }
    gaps = [
        abs(float(ours[key]) - float(text)) for key, text in published.items() if ours.get(key) is not None
    ]
    assert len(gaps) == 327
    assert max(gaps) <= 0.01


@pytest.mark.parametrize(
    "content",
    [
        "id,course,grade\n1,MAT211,8\n1,Term GPA,7.5",
        "id,course,grade\n1,MAT211,8\n1,Total,",
        "id,MAT211\n1,8\nCredits,3",
    ],
)
def test_a_row_of_subtotals_or_of_credits_is_listed_and_is_no_record(content):
    result = merged(content, scale="0-10")
    assert (grades(result.after), [row.row for row in result.skipped]) == ([("MAT211", "8")], [3])


def test_flags_and_cohorts_may_be_written_with_a_decimal_point():
    records = read("id,course,grade,counted,cohort\n1,MAT211,A,0.0,2020.0\n1,CHM211,B,1.0,2020.0")
    assert (gpa(records), records.students.cohort[0]) == ("3.00", "2020")
