from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.caseload.flags import Review
from core.caseload.lines import Lines
from core.caseload.reasons import Reason
from core.planning.agreed import agree, compare
from core.planning.earned_value import earned_value
from core.planning.peers import learn_peers
from core.planning.planner import Planner
from core.records.ledger import Ledger, StudentLedger
from core.records.presets import PRESETS
from tests.build import listed_course, records_of

# The worked example of docs/advisors.md: 48 credits, four 3-credit courses in each of four terms.
COURSES = [listed_course(f"C{number:02}", 1 + number // 8) for number in range(16)]
TERMS = ("Fall 2025", "Spring 2026", "Fall 2026", "Spring 2027", "Fall 2027")
FOUR = PRESETS["4.0"]


def rows_of(*terms):
    """A dash is a course with no grade yet."""
    return [
        (f"C{4 * index + place:02}", "" if grade == "-" else grade, TERMS[index])
        for index, grades in enumerate(terms)
        for place, grade in enumerate(grades.split())
    ]


def ledger_of(rows, policy=FOUR, closed=None):
    """A classmate, who began a year earlier, shows the seasons and which terms have closed."""
    closed = closed or 1 + max(TERMS.index(term) for _, _, term in rows)
    best = next(iter(policy.grades))
    terms = ("Fall 2024", "Spring 2025", *TERMS[:closed])
    classmate = [("t", f"C{n % 16:02}", best, 3, terms[n // 4]) for n in range(4 * len(terms))]
    own = [("s", course, grade, 3, term) for course, grade, term in rows]
    return StudentLedger(records_of(own + classmate, policy, COURSES).take([0]))


def student(*terms, **options):
    return ledger_of(rows_of(*terms), **options)


def agreed_on(ledger, target):
    return agree(ledger, Planner().plan(ledger, Decimal(target)).plan)


def following(agreed, terms, grade=None):
    """The sheet's courses of these terms, with its grades or else this one."""
    return [(line.course, grade or line.grade, line.term) for line in agreed.sheet if line.term in terms]


def value_of(ledger, agreed=None):
    return earned_value(ledger, agreed, Decimal(2))


def plan_flags(ledger, agreed):
    [own] = Review(ledger, Lines.usual(ledger.policy), plans={"s": agreed}).flags()
    return [flag.text for flag in own if flag.reason == Reason.BEHIND]


def test_the_worked_example_in_the_docs():
    value = value_of(student("B B B B", "B+ C+ W W"), agreed_on(student("B B B B"), "3.0"))
    now = value.terms[-1]
    assert (now.planned_credits, now.attempted_credits, now.earned_credits) == (24, 24, 18)
    assert (now.planned_value, now.earned_value) == pytest.approx((72, 52.8))
    assert (now.schedule_variance, now.schedule_index, now.credit_variance) == (-6, 0.75, -6)
    assert now.performance_index == pytest.approx(0.978, abs=0.0005)
    assert (value.projection.term, value.projection.gpa) == ("Spring 2028", pytest.approx(2.93, abs=0.005))
    assert value.sentence == (
        "6 credits behind, with grades below the plan. "
        "If the rest goes as planned, you finish in Fall 2027, 1 term late."
    )


@pytest.mark.parametrize("seed", range(8))
def test_exactly_the_planned_grades_give_indices_of_one_and_no_flag(seed):
    random = np.random.default_rng(seed)
    before = rows_of(" ".join(random.choice(["A", "B", "C+", "D", "F"], 4)))
    agreed = agreed_on(ledger_of(before), random.choice(["2.6", "2.85", "3.0"]))
    for closed in (2, 3):
        ledger = ledger_of(before + following(agreed, TERMS[:closed]))
        value = value_of(ledger, agreed)
        assert {(term.performance_index, term.schedule_index) for term in value.terms} == {(1, 1)}
        assert (value.summary, value.terms_late) == ("On pace, with grades as planned", 0)
        assert plan_flags(ledger, agreed) == []


def test_as_after_an_earlier_fail_are_not_behind_the_plan():
    before = rows_of("B B B F")
    agreed = agreed_on(ledger_of(before), "3.0")
    ledger = ledger_of(before + following(agreed, TERMS[:2], "A"))
    assert value_of(ledger, agreed).summary == "On pace, with grades above the plan"
    assert plan_flags(ledger, agreed) == []


def test_two_terms_with_no_course_are_two_terms_behind():
    agreed = agreed_on(student("B B B B"), "3.0")
    for plan in (agreed, None):
        value = value_of(student("B B B B", closed=3), plan)
        assert (value.terms[-1].schedule_variance, value.terms_late) == (-24, 2)


@pytest.mark.parametrize("first", ["B B B B", "F F F F"])
def test_failing_everything_raises_the_plans_flag(first):
    agreed = agreed_on(student(first), "2.0")
    [text] = plan_flags(ledger_of(rows_of(first) + following(agreed, TERMS[:2], "F")), agreed)
    assert "credits behind, with grades below the plan" in text


def test_just_after_saving_there_is_nothing_new():
    ledger = student("B B B C")
    agreed = agreed_on(ledger, "3.3")
    value = value_of(ledger, agreed)
    assert value.summary == "Nothing new since this plan was agreed"
    assert value.outlook == "Its first grades count when Spring 2026 has closed."
    assert (value.projection, plan_flags(ledger, agreed)) == (None, [])


def test_a_plan_agreed_in_a_partly_graded_term_is_on_pace_when_that_term_closes():
    partly = student("B B B B", "B B - -", closed=1)
    agreed = agreed_on(partly, "3.0")
    assert not value_of(partly, agreed).terms
    assert value_of(student("B B B B", "B B B B"), agreed).summary == "On pace, with grades as planned"


def test_a_first_year_in_a_partly_graded_term_is_not_late():
    value = value_of(student("A A A A", "A - - -", closed=1))
    assert value.sentence == "On pace. By the end of Fall 2025 you had earned 12, where 12 is usual."


def test_a_light_first_term_is_on_pace_where_the_students_own_track_takes_it_lightly():
    rows = [(f"{n:02}", f"C{c:02}", "A", 3, TERMS[0]) for n in range(30) for c in range(2 if n < 10 else 4)]
    records = records_of(rows, courses=COURSES)
    tracks = np.array(["English"] * 10 + ["Regular"] * 20, dtype=object)
    everyone = Ledger(replace(records, students=replace(records.students, track=tracks)))
    assert earned_value(everyone.student(0), None, Decimal(2), learn_peers(everyone)).summary == "On pace"
    assert value_of(everyone.student(0)).summary == "6 credits behind"


def test_a_sheet_that_was_agreed_by_year_is_spread_over_the_years_terms():
    agreed = agreed_on(student("B B B B"), "3.0")
    by_year = replace(agreed, sheet=tuple(replace(line, term=None, number=None) for line in agreed.sheet))
    value = value_of(student("B B B B", "B B B B", "B B B B"), by_year)
    assert [term.planned_credits for term in value.terms] == [24, 36]
    assert value.graduation_term == "Spring 2027"


def test_with_no_plan_the_curriculum_sets_the_pace():
    value = value_of(student("B B B B", "A A A A"))
    assert (value.summary, value.graduation_term) == ("On pace", "Spring 2027")


def test_better_marks_than_planned_give_an_index_above_one_on_the_german_scale():
    german = PRESETS["german"]
    agreed = agreed_on(student("2 2 2 2", policy=german), "2.0")
    assert value_of(student("2 2 2 2", "1 1 1 1", policy=german), agreed).terms[-1].performance_index > 1


def test_records_with_no_terms_have_no_earned_value():
    assert value_of(StudentLedger(records_of([("s", "C00", "A")], courses=COURSES))) is None


def test_only_grades_since_the_plan_are_set_against_it_and_blanks_are_none():
    agreed = agreed_on(student("B B B F"), "3.0")
    results = compare(student("B B B F", "A C W B", "- - - -", closed=2), agreed)
    assert [(r.line.course, r.actual, r.met) for r in results] == [
        ("C04", "A", True),
        ("C05", "C", False),
        ("C06", "W", None),
        ("C07", "B", True),
    ]
