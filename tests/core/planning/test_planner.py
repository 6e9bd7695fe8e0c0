from dataclasses import replace
from decimal import Decimal

import pytest

from core.planning import wording
from core.planning.planner import Planner, suggested_target
from core.planning.prospects import fit_prospects
from core.progress import unreported
from core.records.graduates import graduates
from core.records.ledger import Ledger, StudentLedger
from core.records.presets import PRESETS
from core.records.records import Status
from core.records.suppose import Supposed, suppose
from core.roadmap.model import kinds_of, roadmap_name
from core.roadmap.training import train_roadmaps
from core.simulate import simulate
from tests.build import listed_course, records_of

COURSES = [listed_course(f"C{number}", 1 + number // 4) for number in range(8)]


def student(grades, policy=PRESETS["4.0"], **settings):
    rows = [("s", f"C{number}", grade) for number, grade in enumerate(grades.split())]
    return StudentLedger(records_of(rows, policy, COURSES, **settings))


@pytest.mark.parametrize(("scale", "target"), [("4.0", "3.2"), ("german", "1.9"), ("0-10", "8")])
def test_every_sheet_of_a_program_reaches_the_target_and_honours_its_route(scale, target):
    ledger, target = Ledger(simulate("P", 400, policy=PRESETS[scale])), Decimal(target)
    models = train_roadmaps(ledger, {}, unreported)
    roadmaps = {year: models[roadmap_name(year, kinds_of(year)[0])] for year in (1, 2, 3)}
    enrolled = Ledger(ledger.records.take(ledger.records.students.status == Status.ENROLLED))
    points = {grade.text: ledger.policy.merit(grade.units) for grade in ledger.records.program.ladder}
    keys = 0
    for planned, _ in Planner(fit_prospects(graduates(ledger)), roadmaps).plan_each(enrolled, target):
        if planned.plan.verdict != "out_of_reach":
            assert ledger.policy.meets(suppose(planned.ledger, planned.plan.grades()).gpa(), target)
        sheet = {line.course: line.grade for line in planned.plan.sheet}
        for code in planned.route.open if planned.route else ():
            keys += 1
            assert points[sheet[code]] >= points[planned.route.minimums[code].text]
    assert keys > 30


def test_the_answer_comes_as_one_sentence_with_a_number():
    planned = Planner().plan(student("B B B B", confirmed=True), Decimal("3.3"))
    assert wording.answer(planned) == "To graduate with 3.30 you need 3.60 over your remaining 12 credits."
    assert wording.caveats(planned) == []


def test_a_plan_calls_itself_an_estimate_until_the_curriculum_is_confirmed():
    assert "estimate" in wording.caveats(Planner().plan(student("B B"), Decimal(3)))[0]


def test_the_gpa_needed_to_graduate_outranks_a_lower_target():
    ledger = student("D D D D", replace(PRESETS["4.0"], graduation_gpa=Decimal(2)))
    assert Planner().plan(ledger, Decimal("1.5")).plan.required_average == 3


def test_pinning_a_grade_moves_the_rest_of_the_sheet():
    planned = Planner().plan(student("B B B B B B"), Decimal(3), [Supposed("C6", "A")])
    assert [(line.course, line.grade) for line in (*planned.pinned, *planned.plan.sheet)] == [
        ("C6", "A"),
        ("C7", "C"),
    ]


def test_a_pinned_retake_replaces_the_old_grade():
    assert Planner().plan(student("D B B B"), Decimal(3), [Supposed("C0", "B")]).plan.required_average == 3


def test_leaving_probation_is_planned_over_next_terms_courses_only():
    plan = Planner().next_term(student("D C C D"), Decimal(2))
    assert (plan.remaining_credits, plan.required_average) == (6, 3)


def test_the_suggested_target_is_the_next_round_gpa_on_any_scale():
    assert suggested_target(student("B B+")) == Decimal("3.2")
    assert suggested_target(student("A A")) == 4
    assert suggested_target(student("2.0 2.3", PRESETS["german"])) == Decimal("2.1")


def test_records_that_do_not_show_where_the_degree_ends_promise_nothing_about_graduating():
    planned = Planner().plan(StudentLedger(records_of([("s", "MAT101", "A", 3, "Fall 2026")])), Decimal(3))
    assert wording.answer(planned) == "Your 4.00 is enough to finish the courses on record with 3.00."
    assert "do not show what the rest of the degree holds" in wording.caveats(planned)[0]
