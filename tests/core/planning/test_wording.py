"""What a student's first lines say."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.forecast.model import FORECASTER
from core.forecast.training import train_forecasts
from core.planning import wording
from core.planning.planner import Planner
from core.planning.prospects import fit_prospects
from core.planning.targets import default_target
from core.planning.wording import verdict_on
from core.progress import unreported
from core.records.ledger import Ledger, StudentLedger
from core.records.presets import PRESETS
from core.records.records import Status
from core.simulate import simulate
from tests.build import as_term_results, listed_course, records_of

COURSES = [listed_course(f"C{number}", 1 + number // 4) for number in range(8)]


def student(grades, policy=PRESETS["4.0"]):
    rows = [("s", f"C{number}", grade) for number, grade in enumerate(grades.split())]
    return StudentLedger(records_of(rows, policy, COURSES))


@pytest.fixture(scope="module")
def trained():
    ledger = Ledger(simulate("P", 300))
    forecaster = train_forecasts(ledger, unreported, lambda: None)[FORECASTER]
    planner = Planner(fit_prospects(ledger), forecaster=forecaster, probation=Decimal(2))
    enrolled = np.flatnonzero(ledger.records.students.status == Status.ENROLLED)
    return planner, [ledger.student(position) for position in enrolled[::4]]


def test_the_default_target_is_no_long_shot_and_never_under_the_probation_line(trained):
    planner, students = trained
    for ledger in students:
        target = default_target(planner, ledger)
        assert target == 2 or (target > 2 and (planner.plan(ledger, target).chance or 1) >= 0.3)


def test_the_first_lines_give_one_chance_and_the_target_that_has_even_odds(trained):
    planner, students = trained
    planned = planner.plan(students[-1], Decimal("3.7"))
    even = wording.offered_target(planned)
    [lead] = wording.lead(planned)
    assert lead.count("%") == 1
    assert "That is unlikely" in lead
    assert f"A target of {even} has even odds" in lead
    assert planner.plan(students[-1], even).chance == pytest.approx(0.5, abs=0.03)


def test_with_no_forecast_the_default_is_the_next_round_gpa_if_that_is_within_reach():
    assert default_target(Planner(), student("B B+")) == Decimal("3.2")
    assert default_target(Planner(), student("2.0 2.3", PRESETS["german"])) == Decimal("2.1")
    assert default_target(Planner(), student("B B B B B B B")) == 3
    assert default_target(Planner(probation=Decimal(2)), student("F F D F")) >= 2


def test_a_student_who_has_failed_much_is_not_told_that_they_only_need_to_pass():
    answer = wording.answer(Planner().plan(student("F F A A"), Decimal(1)))
    assert answer == "To graduate with 1.00 you must pass every one of your remaining 18 credits."


def test_on_probation_the_nearer_need_comes_first_with_the_retakes_that_it_counts_on():
    planned = Planner(probation=Decimal(2)).plan(student("F C C C"), Decimal("2.5"))
    assert wording.headline(planned).startswith("To end this year with 2.00 you need 2.00")
    assert "It counts on retaking C0." in wording.lead(planned)[0]
    assert wording.lead(planned)[1].startswith("To graduate with 2.50")


@pytest.mark.parametrize(
    ("stated", "said"), [(True, "Graduated with 3.00."), (False, "Presumed to have graduated with 3.00.")]
)
def test_a_presumed_graduate_is_called_presumed(stated, said):
    records = student("B B B B B B B B").records
    people = replace(records.students, status=np.array([Status.GRADUATED]), status_given=np.array([stated]))
    ledger = StudentLedger(replace(records, students=people))
    assert wording.headline(Planner().plan(ledger, Decimal("3.9"))) == said
    assert ("presumed" in wording.standing(ledger)) != stated


def test_a_chance_that_counts_on_a_retake_which_the_sheet_lacks_says_so():
    trained = train_forecasts(Ledger(simulate("P", 200)))[FORECASTER]
    courses = [*COURSES, listed_course("ART", required=False)]
    ledger = StudentLedger(
        records_of([("s", "C0", "B"), ("s", "C1", "F"), ("s", "ART", "F")], courses=courses)
    )

    def said(clears_fails):
        forecaster = replace(trained, norms=replace(trained.norms, clears_fails=clears_fails))
        return wording.odds(Planner(forecaster=forecaster).plan(ledger, Decimal("2.5")), 0.5)[1:]

    assert said(clears_fails=True) == [
        "That chance supposes that you also make up ART, which this sheet leaves as failed."
    ]
    assert said(clears_fails=False) == []


def test_one_perfect_term_result_makes_a_strong_student():
    rows = [(f"s{n:02}", f"C{c}", "BA"[n == 0], 3, "Fall 2025") for n in range(20) for c in range(4)]
    stated = {"credits_to_graduate": Decimal(24), "given": frozenset({"credits_to_graduate"})}
    results = as_term_results(records_of(rows))
    enrolled = replace(results.students, status=np.full(20, Status.ENROLLED, dtype=np.int8))
    ledger = Ledger(replace(results, program=replace(results.program, **stated), students=enrolled))
    planned = Planner(fit_prospects(ledger)).plan(ledger.student(0), Decimal("3.8"))
    assert planned.lines[0].usual == "3.7"


@pytest.mark.parametrize(
    ("likely", "in_doubt", "word"),
    [
        (0.2, False, "unlikely"),
        (0.4, False, "a stretch"),
        (0.65, False, "realistic"),
        (0.9, False, "comfortable"),
        (0.9, True, "realistic"),
    ],
)
def test_a_target_that_one_in_three_miss_is_neither_comfortable_nor_a_stretch(likely, in_doubt, word):
    assert verdict_on(likely, in_doubt=in_doubt) == word
