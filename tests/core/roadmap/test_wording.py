from decimal import Decimal

from core.records.presets import PRESETS
from core.roadmap.line_wording import line_sentences
from core.roadmap.model import PRIOR_GPA
from core.roadmap.routes import advise
from core.roadmap.wording import (
    fork_sentences,
    outline,
    path_sentences,
    route_answer,
    route_text,
)
from tests.core.roadmap.trained import small_roadmap, student, trained

ROADMAP = small_roadmap(("A1", "B", "3"), ("B1", "A", "4"))


def routes_said(roadmap, ledger, target):
    advice, program = advise(roadmap, ledger, Decimal(target)), ledger.records.program
    return [route_text(r, advice, program, ledger).sentences for r in (*advice.routes, *advice.retake_routes)]


def test_a_route_gives_each_minimum_its_next_step_up_and_its_history():
    assert routes_said(ROADMAP, student(("C1", "B")), "3")[0] == [
        "The route to 3.00 asks for 1 minimum.",
        "A1: B or better (next step up: B+)",
        "15 of 20 past students who met these graduated with 3.00 or better; nobody got there without them. "
        "Of the 10 who took this very route, not a better one, 5 did.",
    ]


def test_the_answer_names_the_open_minimums_or_the_retake():
    def said(grade):
        ledger = student(("A1", grade))
        return route_answer(advise(ROADMAP, ledger, Decimal("3.5")), ledger.records.program, ledger)

    assert said("") == "The easiest route to 3.50 asks for at least B in A1 and A in B1."
    assert said("B") == "The easiest route to 3.50 asks for at least A in B1."
    assert said("C").endswith("With retakes, a route ends at 3.60. Retake A1 and earn B or better.")


def test_on_the_german_scale_the_next_step_up_is_the_lower_number():
    roadmap = small_roadmap(("A1", "2.3", "2.3"), ("B1", "1.0", "1"), scale="german")
    said = routes_said(roadmap, student(("C1", "2.0"), policy=PRESETS["german"]), "1.5")[0]
    assert said[1:3] == ["A1: 2.3 or better (next step up: 2.0)", "B1: 1.0 (the top grade)"]


def test_a_blocked_student_gets_their_own_leafs_count_and_the_retake():
    stuck, retaking, _ = routes_said(ROADMAP, student(("A1", "C")), "3")
    assert stuck[-1] == (
        "Of the 10 past students who took this route, none graduated with 3.00 or better; "
        "15 others got there by other routes."
    )
    assert "Retake A1 and earn B or better." in retaking


def test_a_prior_gpa_that_blocks_names_the_retakes_that_lift_it():
    roadmap = small_roadmap((PRIOR_GPA, "2.67", "2.67"), ("A2", "B", "3"), year=2, kind="prior-gpa")
    said = routes_said(roadmap, student(("A1", "B"), ("B1", "C"), ("C1", "B")), "3")[1]
    assert said[1:3] == [
        "Prior GPA: 2.67 or better (not met, with 2.66)",
        "To bring the prior GPA to 2.67, retake B1 and earn C+ or better.",
    ]


def test_with_no_route_to_the_target_it_says_so_first():
    ((headline, *_),) = routes_said(ROADMAP, student(("C1", "B")), "3.95")
    assert headline == "No route usually reached 3.95. The best ends at 3.60 on average."


def test_a_target_is_answered_first_with_the_years_line_counted_both_ways():
    assert line_sentences(advise(ROADMAP, student(("A1", "B")), Decimal("3.3"))) == [
        "Average 3.01 this year: nearly all who did graduated with 3.30.",
        "10 of 10 past students who met it graduated with 3.30 or better; 5 others got there without it.",
        "Most who met it were well clear of it, so aim beyond it: near 3.30, about half got there.",
        "The year's average so far is 3.00.",
    ]


def test_a_forks_details_on_a_personal_roadmap_are_those_of_the_leaves_under_it():
    ledger, models = trained()
    advice = advise(models["roadmap/2/personal"], ledger.student(3), None)
    last_fork, split = list(advice.roadmap.splits.items())[-1]
    said = fork_sentences(advice, last_fork, ledger.records.program)[0]
    assert f"graduated with {advice.gpas[split.meets]:.2f} on average" in said
    assert f"averaged {advice.gpas[split.below]:.2f}" in said


def test_the_text_version_shows_the_path_and_where_it_is_open():
    ledger = student(("A1", "A-"))
    advice, program = advise(ROADMAP, ledger, None), ledger.records.program
    assert path_sentences(advice, program) == [
        "A1: B or better? Yes, with A-.",
        "B1 is still open. The paths that remain end at a final GPA of 3.00 to 3.60.",
    ]
    assert outline(advice, program) == [
        "A1: B or better?",
        "    yes: B1: A?  <- here",
        "        yes: final GPA 3.60, 10 students",
        "        no: final GPA 3.00, 10 students",
        "    no: final GPA 2.50, 10 students",
    ]
