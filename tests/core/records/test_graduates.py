from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from core.records.graduates import FINAL, Outcome, graduates, reasons_left_out
from core.records.ledger import Ledger
from core.records.records import Status
from core.roadmap.model import Roadmap, roadmap_name
from core.roadmap.training import train_roadmaps
from tests.build import as_term_results, records_of


def cohort(**settings):
    rows = [(student, course, "B") for student in "abcd" for course in "WXYZ"]
    rows += [("b", "W", "A"), ("e", "W", "A"), ("f", "W", "P")]
    records = records_of(rows, **settings)
    status = np.array([Status.GRADUATED] * 2 + [Status.ENROLLED, Status.LEFT] + [Status.GRADUATED] * 2)
    students = replace(records.students, status=status, recorded_gpa=np.array([31000, -1, 20000, -1, -1, -1]))
    return Ledger(replace(records, students=students))


def test_everyone_left_out_has_a_reason():
    assert reasons_left_out(cohort()).tolist() == [
        "",
        "",
        "Still enrolled",
        "Left without graduating",
        "Too few grades",
        "No final GPA",
    ]


def test_students_who_repeated_a_passed_course_can_be_left_out():
    assert reasons_left_out(cohort(leave_out_repeaters=True))[1] == "Repeated a passed course"


def test_a_recorded_final_gpa_outranks_the_computed_one():
    assert graduates(cohort()).final_gpa.tolist() == [3.1, 3.25]


def young_program(years_by_student, graduated=0):
    """Students who have each done some years, of 22 credits. The first few may have graduated."""
    rows = [
        (f"s{student:03}", f"C{year}{half}", "ABC"[student % 3], 11, f"Fall {2024 - years + year}")
        for student, years in enumerate(years_by_student)
        for year in range(years)
        for half in "ab"
    ]
    records = records_of(rows)
    status = np.where(np.arange(len(records)) < graduated, Status.GRADUATED, Status.ENROLLED)
    return replace(records, students=replace(records.students, status=status))


@pytest.mark.parametrize("form", [lambda records: records, as_term_results])
def test_with_too_few_graduates_those_furthest_along_stand_in_and_the_outcome_is_named(form):
    records = young_program([4] * 5 + [3] * 40 + [2] * 50, graduated=5)
    ledger = Ledger(replace(form(records), students=records.students))
    past = graduates(ledger)
    assert past.outcome == Outcome(credits=65, year=3)
    assert past.outcome.name == "GPA after 65 credits"
    assert past.final_gpa.tolist() == ledger.gpas[:45].tolist()
    assert Counter(reasons_left_out(ledger)) == {"": 45, "Fewer than 65 credits": 50}


def test_with_enough_graduates_nobody_stands_in():
    past = graduates(Ledger(young_program([4] * 30 + [3] * 100, graduated=30)))
    assert len(past) == 30
    assert (past.outcome.name, past.outcome.sentence) == ("final", "")


@pytest.mark.parametrize("years_by_student", [[1] * 100, [3] * 29, [3] * 29 + [1] * 100])
def test_first_year_students_or_a_handful_of_seniors_do_not_stand_in(years_by_student):
    ledger = Ledger(young_program(years_by_student))
    assert graduates(ledger).outcome == FINAL
    assert set(reasons_left_out(ledger)) == {"Still enrolled"}


def test_a_model_that_needs_more_students_than_have_graduated_learns_from_those_furthest_along():
    ledger = Ledger(young_program([4] * 40 + [3] * 100, graduated=40))
    assert graduates(ledger).outcome == FINAL
    past = graduates(ledger, enough=50)
    assert (len(past), past.outcome) == (140, Outcome(credits=65, year=3))


def test_forty_graduates_and_many_seniors_give_a_roadmap():
    trained = train_roadmaps(Ledger(young_program([4] * 40 + [3] * 100, graduated=40)), splitting={})
    assert isinstance(trained[roadmap_name(1, "courses")], Roadmap)
