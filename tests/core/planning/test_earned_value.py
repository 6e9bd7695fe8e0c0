from decimal import Decimal

import pytest

from core.planning.agreed import agree, compare
from core.planning.earned_value import earned_value
from core.planning.planner import Planner
from core.records.ledger import StudentLedger
from core.records.presets import PRESETS
from tests.build import listed_course, records_of

# The worked example of docs/advisors.md: 48 credits, four 3-credit courses in each of four terms.
COURSES = [listed_course(f"C{number:02}", 1 + number // 8) for number in range(16)]
TERMS = ("Fall 2025", "Spring 2026")


def student(*terms, policy=PRESETS["4.0"]):
    rows = [
        ("s", f"C{4 * index + place:02}", grade, 3, TERMS[index])
        for index, grades in enumerate(terms)
        for place, grade in enumerate(grades.split())
    ]
    # A classmate gives the program both of its seasons from the start.
    rows += [
        ("t", f"C{number:02}", grades[0], 3, TERMS[number // 4])
        for number in range(8)
        for grades in [[*policy.grades]]
    ]
    return StudentLedger(records_of(rows, policy, COURSES).take([0]))


def agreed_on(ledger, target):
    return agree(ledger, Planner().plan(ledger, Decimal(target)).plan)


def test_the_worked_example_in_the_docs():
    value = earned_value(student("B B B B", "B+ C+ W W"), agreed_on(student("B B B B"), "3.0"), Decimal(2))
    now = value.terms[-1]
    assert (now.planned_credits, now.attempted_credits, now.earned_credits) == (24, 24, 18)
    assert (now.planned_value, now.earned_value) == pytest.approx((72, 52.8))
    assert (now.schedule_variance, now.schedule_index, now.credit_variance) == (-6, 0.75, -6)
    assert now.performance_index == pytest.approx(0.978, abs=0.0005)
    assert (value.graduation_term, value.graduation_gpa) == ("Spring 2028", pytest.approx(2.93, abs=0.005))
    assert value.sentence == "6 credits behind, grades below plan; at this pace you finish 2 terms late."


def test_with_no_plan_the_curriculum_sets_the_pace():
    value = earned_value(student("B B B B", "A A A A"), None, Decimal(2))
    assert (value.sentence, value.graduation_term) == (
        "On pace; at this pace you finish on time.",
        "Spring 2027",
    )
    assert value.graduation_gpa == pytest.approx(3.5)


def test_better_marks_than_planned_give_an_index_above_one_on_the_german_scale():
    german = PRESETS["german"]
    agreed = agreed_on(student("2 2 2 2", policy=german), "2.0")
    assert (
        earned_value(student("2 2 2 2", "1 1 1 1", policy=german), agreed, Decimal(4))
        .terms[-1]
        .performance_index
        > 1
    )


def test_records_with_no_terms_have_no_earned_value():
    assert (
        earned_value(StudentLedger(records_of([("s", "C00", "A")], courses=COURSES)), None, Decimal(2))
        is None
    )


def test_only_grades_since_the_plan_are_set_against_it():
    results = compare(student("B B B F", "A C W B"), agreed_on(student("B B B F"), "3.0"))
    assert [(r.line.course, r.actual, r.met) for r in results] == [
        ("C04", "A", True),
        ("C05", "C", False),
        ("C06", "W", None),
        ("C07", "B", True),
    ]
