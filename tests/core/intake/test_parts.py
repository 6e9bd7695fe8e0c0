"""What is one course, and what flags and marks say."""

from dataclasses import replace
from decimal import Decimal

import pytest

from core.errors import GradepathError
from core.intake.choices import Question
from core.records.ledger import Ledger
from core.records.policy_file import read_policy
from core.records.presets import PRESETS
from core.records.requirements import completes
from core.records.transcript import transcript
from tests.files import University, gpa, merged, plain, read

LAB = "id,term,course,component,credits,grade\n"
LECTURE_LAB = (
    LAB + "1,Fall 2024,CHEM 110,LEC,3,F\n1,Fall 2024,CHEM 110,LAB,1,A\n1,Fall 2024,MATH 120,LEC,3,B\n"
)
SECTIONS = "id,term,course,section,credits,grade\n"
TITLES = "id,term,course,title,credits,grade\n"
TOPICS = TITLES + "1,Fall 2023,CS 490,Topics: Compilers,3,A\n1,Spring 2024,CS 490,Topics: Robotics,4,C\n"
PLAIN = "id,term,course,credits,grade\n"
TERMS = ("Fall 2023", "Spring 2024", "Fall 2024")


def outcome(records):
    return gpa(records), Ledger(records).student(0).earned


def each_term(marks, student=1):
    return "".join(f"{student},{term},MUS 150,1,{mark}\n" for term, mark in zip(TERMS, marks, strict=False))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (LECTURE_LAB, ("1.85", 4)),
        (LECTURE_LAB + "1,Spring 2025,CHEM 110,LEC,3,C", ("2.71", 7)),
        (LAB + "1,Fall 2024,CHEM 110,LEC,3,C\n1,Spring 2025,CHEM 110,LAB,1,A", ("2.50", 4)),
        (PLAIN + "1,Fall 2024,CH 110,3,F\n1,Fall 2024,CH 110,1,A\n1,Fall 2025,CH 110,3,C", ("2.50", 4)),
        (SECTIONS + "1,Fall 2024,CS 490,001,3,A\n1,Fall 2024,CS 490,002,3,B", ("3.50", 6)),
        (SECTIONS + "1,Fall 2024,CS 490,001,3,A\n1,Fall 2024,CS 490,002,3,A", ("4.00", 6)),
        (SECTIONS + "1,Fall 2024,CS 490,001,3,D\n1,Fall 2025,CS 490,002,3,B", ("3.00", 3)),
        (TOPICS, ("2.85", 7)),
        (
            TITLES + "1,Fall 2023,MA 101,Intro Calc I,3,F\n1,Fall 2024,MA 101,Introduction to Calculus 1,3,B",
            ("3.00", 3),
        ),
        (TOPICS + "1,Fall 2024,CS 490,Topics: Robotics,4,A", ("4.00", 7)),
        (PLAIN + each_term("AAA"), ("4.00", 3)),
        (PLAIN + each_term("DDB"), ("3.00", 1)),
        (PLAIN + each_term("FBD"), ("1.00", 1)),
    ],
)
def test_only_an_attempt_at_the_same_part_is_a_retake(content, expected):
    records = read(content)
    header, *rows = content.splitlines()
    assert outcome(records) == outcome(read("\n".join([header, *reversed(rows)]))) == expected
    assert not merged(content, records).changes.anything

    exported = plain(records)
    again = read("\n".join(map(",".join, [exported[0], *(row.values() for row in exported)])))
    assert (plain(again), outcome(again)) == (exported, expected)


def test_a_lab_in_a_file_of_its_own_corrects_the_lab_and_completes_no_course():
    lecture = read(LAB + "1,Fall 2024,CHEM 110,LEC,3,F")
    both = read(LAB + "1,Fall 2024,CHEM 110,LAB,1,C", lecture)
    corrected = read(LAB + "1,Fall 2024,CHEM 110,LAB,1,A", both)
    assert outcome(corrected) == ("1.00", 1)
    assert not completes(Ledger(corrected)).any()
    assert outcome(read(LAB + "1,Fall 2024,CHEM 110,LAB,1,A", corrected, snapshot=True)) == ("4.00", 1)


def test_a_change_of_section_before_the_grade_is_one_attempt():
    records = read(SECTIONS + "1,Fall 2024,CS 490,002,3,B", read(SECTIONS + "1,Fall 2024,CS 490,001,3,"))
    assert records.attempts.section.tolist() == ["2"]


def test_grades_that_were_stored_without_sections_gain_them_and_are_not_doubled():
    records = read(LECTURE_LAB)
    blank = records.attempts.section.copy()
    blank[:] = ""
    old = replace(records, attempts=replace(records.attempts, section=blank, part=records.attempts.part * 0))
    assert (gpa(old), plain(read(LECTURE_LAB, old))) == ("1.50", plain(records))


def test_titles_and_parts_follow_a_change_of_major():
    university = University()
    university.take_in(TOPICS, program="Old")
    university.take_in("id,term,course,credits,grade,program\n1,Fall 2024,LAW 101,3,B,Law")
    student = Ledger(university.records("Law")).student(0)
    titles = [line.title for term in transcript(student).terms for line in term.lines]
    assert (titles, student.earned) == (["Topics: Compilers", "Topics: Robotics", ""], 10)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN + each_term("CCB"),
        PLAIN + each_term("BBA"),
        PLAIN + each_term(["A-", "A"]),
        PLAIN + each_term("BB") + each_term("BA", student=2),
        TITLES + "1,Fall 2023,MUS 150,Choir,1,F\n1,Fall 2024,MUS 150,Jazz Band,1,B",
    ],
)
def test_a_course_in_doubt_is_asked_about_once(content):
    with pytest.raises(Question, match="MUS 150"):
        read(content)
    retaken = read(content, repeatable={"mus150": False})
    counted = read(content, repeatable={"mus150": True})
    assert Ledger(retaken).student(0).gpa_credits == 1 < Ledger(counted).student(0).gpa_credits
    assert not merged(content, retaken).changes.anything


@pytest.mark.parametrize(
    ("marks", "expected"), [(["A-", "A-"], "3.70"), (["B+", "A"], "4.00"), ("DBA", "4.00")]
)
def test_a_pass_that_could_be_bettered_is_never_presumed_to_count_beside_its_retake(marks, expected):
    result = merged(PLAIN + each_term(marks))
    assert outcome(result.after) == (expected, 1)
    assert "Presumed to be retakes" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("header", "flags", "expected"),
    [
        ("Repeat Flag", ("N", "Y"), ("4.00", 3)),
        ("Exclude from GPA", ("N", "Y"), ("1.00", 3)),
        ("SHRTCKN_REPEAT_COURSE_IND", ("", ""), ("2.50", 6)),
        ("EARN_CREDIT", ("N", "N"), ("4.00", 0)),
        ("EARN_CREDIT", ("Y", "Y"), ("2.50", 6)),
        ("INCLUDE_IN_GPA,EARN_CREDIT", ("Y,N", "N,Y"), ("1.00", 3)),
    ],
)
def test_a_flag_means_what_its_header_asks(header, flags, expected):
    rows = f"1,Fall 2023,MA 101,3,D,{flags[0]}\n1,Fall 2024,MA 101,3,A,{flags[1]}"
    assert outcome(read(f"{PLAIN.strip()},{header}\n{rows}")) == expected


def test_a_blank_in_banner_does_not_outlive_a_retake_in_a_later_file():
    header = f"{PLAIN.strip()},SHRTCKN_REPEAT_COURSE_IND\n"
    assert gpa(read(header + "1,Fall 2024,MA 101,3,A,I", read(header + "1,Fall 2023,MA 101,3,F,"))) == "4.00"


def test_a_fail_printed_with_no_credits_weighs_what_the_course_does():
    content = PLAIN + "1,Fall 2023,MA 101,0,F\n1,Fall 2023,PH 101,4,A\n"
    assert gpa(read(content + "2,Fall 2023,MA 101,4,B")) == "2.00"
    assert gpa(read(content + "2,Fall 2023,MA 101,0,B")) == "4.00"
    with pytest.raises(Question, match="nobody has passed “MA 101”"):
        read(content)
    assert gpa(read(content, read(content, credits={"MA101": "4"}))) == "2.00"


def test_a_mark_may_mean_in_progress():
    records = read(PLAIN + "1,Fall 2023,MA 101,3,IP", marks={"IP": "in progress"})
    assert Ledger(records).in_progress.tolist() == [True]
    assert outcome(read(PLAIN + "1,Fall 2023,MA 101,3,B", records)) == ("3.00", 3)


def test_a_d_minus_in_thirds_earns_credit():
    assert outcome(read(PLAIN + "1,Fall 2023,MA 101,3,0.67", scale="0-4")) == ("0.67", 3)


def test_years_beyond_the_weights_are_said_and_never_remove_the_weighting():
    policy = replace(PRESETS["0-100"], year_weights=(Decimal(1), Decimal(3)))
    content = "id,course,year,grade\n1,AA 101,{},50\n1,BB 101,{},70"
    result = merged(content.format(1, 3), policy=policy)
    assert (gpa(result.after), "They count with year 2" in " ".join(result.notes)) == ("65.00", True)
    with pytest.raises(Question, match="none would be weighted"):
        read(content.format(2, 3), policy=policy)


def test_points_and_a_graduation_gpa_off_the_scale_are_refused():
    with pytest.raises(GradepathError, match="cannot be worth 40"):
        read(PLAIN + "1,Fall 2023,MA 101,3,WF", marks={"WF": "40"})
    assert gpa(read(PLAIN + "1,Fall 2023,MA 101,3,A+", marks={"A+": "4.33"})) == "4.33"
    with pytest.raises(GradepathError, match="graduate is 20, which is off its scale"):
        read_policy(b"passing = 1\ngraduation_gpa = 20\n[grades]\nA = 4\nF = 0")
