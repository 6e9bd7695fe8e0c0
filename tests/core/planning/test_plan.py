import itertools
import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from core.errors import GradepathError
from core.planning.plan import make_plan
from core.planning.prospects import CourseProspect, Prospects
from core.planning.retakes import first_tries
from core.records.ledger import StudentLedger
from core.records.policy import REPEAT_RULES, NumericScale
from core.records.presets import PRESETS
from core.records.remaining import student_remaining
from core.records.suppose import Supposed, suppose
from tests.build import listed_course, records_of

FOUR = PRESETS["4.0"]
FINE = replace(FOUR, grades={}, numeric=NumericScale(Decimal(0), Decimal(4), Decimal("0.1")))


def student(grades, courses, policy=FOUR, **settings):
    return StudentLedger(records_of([("s", *row) for row in grades], policy, courses, **settings))


def plan_for(ledger, target, prospects=None, minimums=None):
    return make_plan(student_remaining(ledger), Decimal(target), prospects or Prospects(), 1, minimums or {})


def reaches(ledger, grades, target):
    return ledger.policy.meets(suppose(ledger, grades).gpa(), target)


def test_the_required_average_matches_muskingum():
    courses = [listed_course("DONE", credits=56), listed_course("NEXT", credits=14)]
    plan = plan_for(student([("DONE", "2.878")], courses, replace(FINE, decimals=3)), "3.000")
    assert plan.required_average == Decimal("3.488")


def test_the_required_average_rounds_up_where_wheaton_falls_short():
    # 66.68 points over 19.5 credits.
    courses = [
        listed_course("A", credits="18.5"),
        listed_course("B", credits=1),
        listed_course("NEXT", credits=4),
    ]
    assert plan_for(
        student([("A", "3.4"), ("B", "3.78")], courses, FINE), "3.50"
    ).required_average == Decimal("3.90")


def test_a_student_at_the_top_of_the_scale_can_reach_the_top():
    plan = plan_for(student([("X", "A")], [listed_course("X"), listed_course("Y")]), "4.0")
    assert (plan.verdict, [line.grade for line in plan.sheet]) == ("reachable", ["A"])


def test_an_impossible_target_is_reported_with_the_best_still_possible():
    ledger = student([("X", "C")], [listed_course("X"), listed_course("Y")], replace(FOUR, repeats="all"))
    plan = plan_for(ledger, "3.5")
    assert (plan.verdict, plan.sheet) == ("out_of_reach", ())
    assert (plan.best_gpa, plan.best_with_retakes) == (3, Fraction(10, 3))


def test_a_target_off_the_scale_is_refused():
    with pytest.raises(GradepathError, match="off the scale"):
        plan_for(student([("X", "A")], [listed_course("X")]), "4.1")


def test_a_target_that_any_pass_reaches_is_secured():
    plan = plan_for(student([("X", "A")], [listed_course("X", credits=9), listed_course("Y")]), "3.0")
    assert (plan.verdict, plan.sheet[0].grade) == ("secured", "D-")


def test_the_retake_that_gains_most_per_credit_comes_first_with_the_grade_it_needs():
    courses = [listed_course(code) for code in "WXYZ"]
    plan = plan_for(student([("W", "B"), ("X", "D"), ("Y", "C"), ("Z", "A")], courses), "3.0")
    assert plan.verdict == "needs_retakes"
    assert [(retake.course, retake.grade, retake.gain) for retake in plan.retakes] == [
        ("X", "B", pytest.approx(0.5))
    ]


def test_a_retake_is_suggested_when_the_students_usual_grade_would_pay():
    courses = [listed_course(code) for code in "STUVWXYZ"]
    plan = plan_for(student([("S", "D"), *((code, "B+") for code in "TUV")], courses), "3.3")
    assert (plan.verdict, [(r.course, r.needed) for r in plan.retakes]) == ("reachable", [("S", False)])


def test_the_sheet_holds_failed_courses_minimum_grades_and_the_elective_credits():
    courses = [listed_course("X"), listed_course("Y", min_grade="C"), listed_course("Z")]
    given = {"credits_to_graduate": Decimal(14), "given": frozenset({"credits_to_graduate"})}
    plan = plan_for(student([("X", "F"), ("Y", "D"), ("Z", "A")], courses, **given), "1.0")
    assert [(line.course, line.credits, line.grade, line.again) for line in plan.sheet] == [
        ("X", 3, "D-", True),
        ("Y", 3, "C", True),
        ("Electives, year 1", 5, "D-", False),
    ]


def test_the_sheet_asks_more_where_students_do_well():
    prospects = Prospects(
        CourseProspect(3, 1, 0.5), {"EASY": CourseProspect(3.6, 1, 0.4), "HARD": CourseProspect(2.2, 1, 0.4)}
    )
    courses = [listed_course(code) for code in ("DONE", "EASY", "HARD")]
    easy, hard = plan_for(student([("DONE", "B")], courses), "3.0", prospects).sheet
    assert (easy.grade, hard.grade) == ("A-", "C+")


def small_case(draw):
    policy = replace(
        PRESETS[draw.choice(["5.0", "german", "4.3"])],
        repeats=draw.choice(REPEAT_RULES),
        year_weights=draw.choice([(), (Decimal(1), Decimal(3)), (Decimal(0), Decimal(1))]),
    )
    courses = [listed_course(f"C{i}", 1 + i // 3, draw.choice([1, 2, 3, "4.5"])) for i in range(5)]
    taken = [(f"C{i}", draw.choice(list(policy.grades))) for i in (0, 1, 2, draw.choice([1, 3]))]
    prospects = Prospects(
        CourseProspect(policy.merit(2.5), 1, 0.6),
        {
            c.code: CourseProspect(policy.merit(draw.uniform(1.5, 3.5)), 1, draw.uniform(0.3, 1))
            for c in courses
        },
    )
    return student(taken, courses, policy), prospects, Decimal(draw.randrange(15, 39)) / 10


@pytest.mark.parametrize("seed", range(3))
def test_no_sheet_reaches_the_target_with_less_effort_in_its_hardest_course_by_brute_force(seed):
    draw = random.Random(seed)
    for _ in range(25):
        ledger, prospects, target = small_case(draw)
        work, policy, ladder = student_remaining(ledger), ledger.policy, ledger.records.program.ladder
        if len(work.course) > 2:
            continue
        passing = [
            rung for rung, g in enumerate(ladder) if policy.meets(Fraction(g.units, 10_000), policy.passing)
        ]
        key = draw.choice(passing[:4])
        plan = plan_for(ledger, target, prospects, {"C4": ladder[key]})
        codes = [work.program.courses[c].code for c in work.course]
        efforts = prospects.expected(ledger, work.course).efforts
        sheets = list(itertools.product(passing, repeat=len(codes)))
        enough = [
            rungs
            for rungs in sheets
            if reaches(
                ledger, [Supposed(c, ladder[r].text) for c, r in zip(codes, rungs, strict=True)], target
            )
        ]
        assert (plan.verdict == "secured") == (enough == sheets)
        assert (plan.verdict in ("needs_retakes", "out_of_reach")) == (not enough)
        if plan.verdict == "reachable":
            rows = np.arange(len(codes))
            floors = np.array([key if code == "C4" else passing[0] for code in codes])
            efforts[np.arange(len(ladder)) <= floors[:, None]] = -np.inf
            least = min(efforts[rows, rungs].max() for rungs in enough if (rungs >= floors).all())
            chosen = [[grade.text for grade in ladder].index(line.grade) for line in plan.sheet]
            assert tuple(chosen) in enough
            assert efforts[rows, chosen].max() == least


def every_way_with_top_grades(ledger):
    """What is due, and then any retakes in any order. Nobody retakes a course in which they hold the best mark."""
    program = ledger.records.program
    top = program.ladder[-1].text
    due = student_remaining(ledger).course.tolist()
    weaker = ledger.course[ledger.stands & (ledger.merit < program.ladder_merits[-1])].tolist()
    optional = set(weaker) - set(due)
    for size in range(len(optional) + 1):
        for again in itertools.permutations(optional, size):
            yield [Supposed(program.courses[course].code, top) for course in (*due, *again)]


@pytest.mark.parametrize("repeats", REPEAT_RULES)
def test_the_best_that_retakes_can_give_is_in_reach_under_a_cap_on_replaced_credits(repeats):
    draw = random.Random(repeats)
    for _ in range(12):
        policy = replace(FOUR, repeats=repeats, replacement_cap=Decimal(draw.randrange(3, 8)))
        courses = [listed_course(code, credits=draw.randrange(1, 6)) for code in "WXYZ"]
        ledger = student([(code, draw.choice(["D", "C", "B", "A"])) for code in "WXYZ"], courses, policy)
        utmost = max(suppose(ledger, grades).gpa() for grades in every_way_with_top_grades(ledger))
        target = Decimal(int(utmost * 1000)) / 1000
        plan = plan_for(ledger, target)
        assert plan.verdict != "out_of_reach"
        assert reaches(ledger, plan.grades(), target)


def test_a_pass_that_counts_can_be_retaken_although_a_later_try_failed():
    policy = replace(FOUR, repeats="all", passed_only=True)
    plan = plan_for(student([("X", "C"), ("X", "F")], [listed_course("X")], policy), "3.0")
    assert [(retake.course, retake.grade) for retake in plan.retakes] == [("X", "A")]


def test_earning_any_plan_reaches_its_target_and_no_grade_can_be_lowered():
    draw, verdicts = random.Random(7), set()
    for _ in range(250):
        ledger, prospects, target = small_case(draw)
        plan, ladder = plan_for(ledger, target, prospects), ledger.records.program.ladder
        verdicts.add(plan.verdict)
        if plan.verdict == "out_of_reach":
            assert not any(reaches(ledger, grades, target) for grades in every_way_with_top_grades(ledger))
            continue
        grades, texts = plan.grades(), [grade.text for grade in ladder]
        assert suppose(ledger, grades).gpa() == plan.sheet_gpa
        assert ledger.policy.meets(plan.sheet_gpa, target)
        for index, asked in enumerate(grades):
            lower = ladder[texts.index(asked.grade) - 1]
            if ledger.policy.meets(Fraction(lower.units, 10_000), ledger.policy.passing):
                eased = [*grades[:index], replace(asked, grade=lower.text), *grades[index + 1 :]]
                assert not reaches(ledger, eased, target)
    assert len(verdicts) == 4


def test_a_large_block_of_electives_is_asked_no_more_than_a_single_course():
    courses = [listed_course(f"C{number}") for number in range(21)]
    given = {"credits_to_graduate": Decimal(87), "given": frozenset({"credits_to_graduate"})}
    plan = plan_for(student([("C0", "5.5")], courses, PRESETS["0-10"], **given), "7")
    assert {line.grade for line in plan.sheet} == {"7.0", "7.1"}


def test_a_failed_elective_can_be_tried_again_from_a_pass():
    courses = [listed_course("ART", required=False), listed_course("X")]
    tries = first_tries(student([("X", "6"), ("ART", "1")], courses, PRESETS["0-10"]))
    assert [(each.course, each.grade) for each in tries.values()] == [("ART", "5.0"), ("X", "8.5")]


def test_a_perfect_mark_is_never_called_usual():
    prospects = Prospects(CourseProspect(6, 1, 1), {"EASY": CourseProspect(9, 2, 1)})
    ledger = student([("DONE", "10")], [listed_course("DONE"), listed_course("EASY")], PRESETS["0-10"])
    assert plan_for(ledger, "9", prospects).sheet[0].usual == "9.7"


def test_a_perfect_mark_is_the_last_thing_asked_for_even_in_the_easiest_course():
    easy_and_hard = {"EASY": CourseProspect(9, 1, 1.4), "HARD": CourseProspect(5, 1, 1)}
    prospects = Prospects(CourseProspect(6, 1, 1.2), easy_and_hard)
    courses = [listed_course("DONE"), listed_course("EASY"), listed_course("HARD", credits=12)]
    plan = plan_for(student([("DONE", "6")], courses, PRESETS["0-10"]), "8", prospects)
    assert plan.required_average == Decimal("8.40")
    assert [(line.grade, line.usual) for line in plan.sheet] == [("9.6", "9.0"), ("8.1", "5.0")]
