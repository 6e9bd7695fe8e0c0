from decimal import Decimal

import numpy as np
import pytest

from core.records.ledger import Ledger
from core.records.remaining import current_years, remaining
from core.records.suppose import Supposed, suppose
from core.simulate import simulate
from tests.build import listed_course, records_of

COURSES = [listed_course(f"{letter}{year}", year) for year in (1, 2, 3) for letter in "AB"]


def codes_left(rows, **settings):
    work = remaining(Ledger(records_of([("s", *row) for row in rows], courses=COURSES, **settings)))
    return {
        work.program.courses[c].code: units / 10_000
        for c, units in zip(work.course, work.credits, strict=True)
    }


def test_an_elective_in_progress_is_planned_by_name_and_the_rest_are_spread_over_open_years():
    given = {"credits_to_graduate": Decimal(30), "given": frozenset({"credits_to_graduate"})}
    rows = [("A1", "B", 3, "Fall 2020"), ("B1", "P", 3, "Fall 2020"), ("ART", "", 2, "Fall 2021")]
    left = codes_left(rows, **given)
    assert (left["ART"], left["Electives, year 2"], left["Electives, year 3"]) == (2, 2, 8)
    assert sum(left.values()) == 24


@pytest.mark.parametrize(
    ("taken", "year"), [("A1", 1), ("A1 B1", 2), ("A1 A2", 2), ("A2", 1), ("A1 B1 A2 B2 A3 B3", 3)]
)
def test_a_course_put_off_does_not_hold_a_student_in_an_earlier_year(taken, year):
    ledger = Ledger(records_of([("s", code, "B") for code in taken.split()], courses=COURSES))
    assert current_years(ledger).tolist() == [year]


def test_the_bounds_of_a_whole_program_are_what_each_student_would_get_from_the_ledger():
    records = simulate("P", 60)
    _, highest = remaining(Ledger(records)).merit_bounds()
    for index in range(len(records)):
        ledger = Ledger(records).student(index)
        work = remaining(ledger)
        best = suppose(ledger, [Supposed(work.program.courses[course].code, "A") for course in work.course])
        assert highest[index] == pytest.approx(float(best.gpa()))
    assert len(np.unique(highest)) > 30
