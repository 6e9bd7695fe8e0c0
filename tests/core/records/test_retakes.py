from dataclasses import replace

import numpy as np
import pytest

from core.records.ledger import StudentLedger
from core.records.policy import REPEAT_RULES
from core.records.presets import PRESETS
from core.records.remaining import StudentRemaining, student_remaining
from core.records.retakes import retakable, with_each_choice
from core.records.suppose import Supposed, suppose
from tests.build import listed_course, records_of

COURSES = [
    *map(listed_course, ("TOP", "WEAK", "FAILED")),
    listed_course("NO-CREDIT", credits=0),
    listed_course("SEMINAR", required=False, repeatable=True),
]
GRADES = {"TOP": "A", "WEAK": "C", "FAILED": "F", "NO-CREDIT": "C", "SEMINAR": "C"}


def student(repeats="latest"):
    rows = [("s", course, grade) for course, grade in GRADES.items()]
    return StudentLedger(records_of(rows, replace(PRESETS["4.0"], repeats=repeats), COURSES))


def codes(ledger, rows):
    return [ledger.records.program.courses[course].code for course in ledger.course[rows]]


def test_only_a_grade_that_weighs_and_can_be_bettered_is_retakable():
    ledger = student()
    assert codes(ledger, retakable(StudentRemaining.nothing(ledger))) == ["WEAK", "FAILED"]


def test_a_course_that_is_due_anyway_is_no_further_retake():
    ledger = student()
    assert codes(ledger, retakable(student_remaining(ledger))) == ["WEAK"]


@pytest.mark.parametrize("repeats", REPEAT_RULES)
def test_choices_tried_together_end_as_each_would_alone(repeats):
    ledger = student(repeats)
    work = StudentRemaining.nothing(ledger)
    rows = retakable(work)
    choices = [rows[:1], rows[1:], rows]
    tried = with_each_choice(work, choices)
    for rung, grade in enumerate(ledger.records.program.ladder):
        together, _ = tried.earning(np.full(len(tried.course), rung))
        for copy, choice in enumerate(choices):
            alone = suppose(ledger, [Supposed(code, grade.text) for code in codes(ledger, choice)])
            assert together.exact_gpa(copy) == alone.gpa()
