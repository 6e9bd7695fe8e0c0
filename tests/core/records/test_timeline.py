from core.records.ledger import StudentLedger
from core.records.records import RepeatFlag
from core.records.timeline import as_of
from tests.build import listed_course, records_of

COURSES = [listed_course("ONE", 1), listed_course("TWO", 2)]


def gpas_by_year(rows):
    ledger = StudentLedger(records_of([("s", *row) for row in rows], courses=COURSES))
    return [as_of(ledger, year).gpa() for year in range(4)]


def test_a_later_retake_does_not_leak_back():
    rows = [("ONE", "F", 3, "Fall 2020"), ("TWO", "C", 3, "Fall 2021"), ("ONE", "A", 3, "Fall 2022")]
    assert gpas_by_year(rows) == [None, 0, 1, 3]


def test_a_first_year_course_taken_late_counts_from_the_year_in_which_it_was_taken():
    rows = [("TWO", "A", 3, "Fall 2020"), ("ONE", "C", 3, "Fall 2022")]
    assert gpas_by_year(rows) == [None, 4, 4, 3]


def test_with_no_terms_a_course_counts_from_its_year_of_the_curriculum():
    assert gpas_by_year([("TWO", "A"), ("ONE", "C")]) == [None, 2, 3, 3]


def test_a_retake_within_the_year_counts_in_that_year():
    assert gpas_by_year([("ONE", "F", 3, "Fall 2020"), ("ONE", "B", 3, "Summer 2021")])[1] == 3


def test_a_retake_with_no_term_is_put_in_the_following_year():
    assert gpas_by_year([("ONE", "F"), ("ONE", "B")])[1:3] == [0, 3]


def test_the_flag_that_a_later_retake_caused_does_not_leak_back():
    rows = [
        ("ONE", "D", 3, "Fall 2020", RepeatFlag.EXCLUDED),
        ("ONE", "A", 3, "Fall 2021", RepeatFlag.COUNTS),
    ]
    assert gpas_by_year(rows)[1:3] == [1, 4]
