from dataclasses import replace

import numpy as np

from core.records.graduates import graduates, reasons_left_out
from core.records.ledger import Ledger
from core.records.records import Status
from tests.build import records_of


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
