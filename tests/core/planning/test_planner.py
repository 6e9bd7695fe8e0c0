from dataclasses import replace
from decimal import Decimal

import pytest

from core.plain import from_json
from core.planning import wording
from core.planning.agreed import AgreedPlan, compare
from core.planning.planner import Planner
from core.planning.prospects import fit_prospects
from core.progress import unreported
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
    planner = Planner(fit_prospects(ledger), roadmaps)
    for number, (planned, _) in enumerate(planner.plan_each(enrolled, target)):
        if not number % 5:
            assert planned.plan == planner.plan(planned.record, target).plan
        if planned.plan.verdict != "out_of_reach":
            assert ledger.policy.meets(suppose(planned.ledger, planned.plan.grades()).gpa(), target)
        sheet = {line.course: line.grade for line in planned.plan.sheet}
        for line in planned.key_lines:
            keys += 1
            assert points[sheet[line.course]] >= points[planned.route.minimums[line.course].text]
            assert planned.route.met >= 10
            assert planned.route.reached >= planned.route.met / 2
    assert keys > 10


def test_the_answer_comes_as_one_sentence_with_a_number():
    stated = {"credits_to_graduate": Decimal(24), "given": frozenset({"credits_to_graduate"})}
    planned = Planner().plan(student("B B B B", confirmed=True, **stated), Decimal("3.3"))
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


def test_leaving_probation_is_planned_over_next_years_courses_where_there_are_no_terms():
    plan = Planner().next_term(student("D C C D"), Decimal(2))
    assert (plan.remaining_credits, plan.required_average) == (12, Decimal("2.5"))


def test_records_that_do_not_show_where_the_degree_ends_promise_nothing_about_graduating():
    planned = Planner().plan(StudentLedger(records_of([("s", "MAT101", "A", 3, "Fall 2026")])), Decimal(3))
    assert wording.answer(planned) == "Your 4.00 is enough to end this plan with 3.00."
    assert planned.graduation_term is None
    assert "An admin can state the credits to graduate" in wording.caveats(planned)[-1]


def test_a_plan_that_was_agreed_by_year_still_opens_as_agreed_and_is_followed():
    line = '{"course":"C%d","title":"","year":2,"credits":"3","grade":"%s"}'
    saved = (
        f'{{"target":"3","sheet":[{line % (6, "A")},{line % (7, "C")}],"terms_finished":0,"milestones":[],'
        '"attempts_finished":{"C0":1,"C1":1,"C2":1,"C3":1,"C4":1,"C5":1}}'
    )
    agreed = from_json(saved, AgreedPlan)
    planned = Planner().plan(student("B B B B B B"), Decimal(3)).or_agreed(agreed)
    assert planned.is_agreed
    assert [(term.label, [line.grade for line in term.lines]) for term in planned.terms] == [
        ("Year 2", ["A", "C"])
    ]
    later = student("B B B B B B B+")
    assert [(result.line.course, result.met) for result in compare(later, agreed)] == [("C6", False)]
    assert not Planner().plan(later, Decimal(3)).or_agreed(agreed).is_agreed


def test_a_plan_whose_grades_the_scale_no_longer_has_becomes_a_draft():
    agreed = Planner().plan(student("B B B B B B"), Decimal("3.05")).to_agree()
    whole_letters = student("B B B B B B", PRESETS["5.0"])
    assert not Planner().plan(whole_letters, Decimal("3.05")).or_agreed(agreed).is_agreed
