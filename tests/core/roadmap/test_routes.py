from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from scipy.stats import sem

from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.suppose import Supposed, suppose
from core.roadmap.model import PRIOR_GPA
from core.roadmap.position import Position, position_of, positions
from core.roadmap.routes import advise, advise_from
from tests.core.roadmap.trained import SCALES, roadmaps, small_roadmap, student, trained

ROADMAP = small_roadmap(("A1", "B", "3"), ("B1", "B+", "3.3"))
WITH_PRIOR = small_roadmap((PRIOR_GPA, "3.30", "3.3"), ("A2", "B", "3"), year=2, kind="prior-gpa")


def search(roadmap, earned, retaking):
    """Try every sheet of grades. For each leaf reached: the weakest grade seen in each course, better if greater."""
    merit = roadmap.policy.merit
    choices = {}
    for split in (node.split for node in roadmap.nodes if node.split):
        choices.setdefault(split.on, {-np.inf}).add(merit(split.at_least.points))
    for on, points in earned.items():
        choices[on] = {merit(points)} | {p for p in choices[on] if retaking and p > merit(points)}
    weakest = {}
    for sheet in product(*choices.values()):
        grades, node = dict(zip(choices, sheet, strict=True)), roadmap.nodes[0]
        while split := node.split:
            node = roadmap.nodes[
                split.meets if grades[split.on] >= merit(split.at_least.points) else split.below
            ]
        weakest[node.id] = {on: min(p, weakest.get(node.id, grades)[on]) for on, p in grades.items()}
    return weakest


def serves(roadmap, leaf, gpa, target):
    merit = roadmap.policy.merit
    finals = roadmap.past.level[roadmap.past.leaf == leaf] + roadmap.slope * roadmap.typical_prior_merit
    needed = merit(float(target))
    return merit(gpa) >= needed or np.mean(finals >= needed) >= 0.45 or finals.mean() + sem(finals) >= needed


@pytest.mark.parametrize("scale", SCALES)
def test_routes_equal_a_brute_force_search(scale):
    random, ladder = np.random.default_rng(0), trained(scale)[0].records.program.ladder
    for roadmap, _ in product(roadmaps(scale), range(12)):
        merit = roadmap.policy.merit
        gpas = advise(roadmap, None, None).gpas
        cuts = [node.split for node in roadmap.nodes if node.split]
        points = [*(cut.at_least.points for cut in cuts), ladder[0].points, ladder[-1].points]
        earned = {cut.on: random.choice(points) for cut in cuts if random.random() < 0.35}
        merits = {on: merit(points) for on, points in earned.items()}
        target = Decimal(f"{random.choice(gpas) + random.choice([0, 0, 0.1, -0.1]):.2f}")
        advice = advise_from(roadmap, Position(merits), target)
        possible, within = search(roadmap, earned, False), search(roadmap, earned, True)
        enough = {leaf for leaf in within if serves(roadmap, leaf, gpas[leaf], target)}

        assert set(advice.possible) == set(possible)
        assert {r.leaf for r in advice.routes if r.meets_target} == enough & set(possible)
        needs_retakes = set() if enough & set(possible) else enough
        assert {r.leaf for r in advice.retake_routes if r.meets_target} == needs_retakes
        if not enough & set(possible):
            assert [merit(r.gpa) for r in advice.routes] == [max(merit(gpas[leaf]) for leaf in possible)]
        assert not any(route.blocked for route in advice.routes)
        for route in (*advice.routes, *advice.retake_routes):
            asked = route.minimums | ({PRIOR_GPA: route.prior_gpa} if route.prior_gpa else {})
            to_earn = {on: p for on, p in within[route.leaf].items() if p > merits.get(on, -np.inf)}
            assert {on: merit(asked[on].points) for on in (*route.open, *route.blocked)} == to_earn
            assert set(route.blocked) == set(to_earn) & set(earned)
        assert all(set(advice.path) <= set(roadmap.paths[leaf]) for leaf in possible)
        assert advice.leaf == (next(iter(possible)) if len(possible) == 1 else None)


def test_the_route_that_most_past_students_met_comes_first():
    for roadmap in roadmaps("4.0"):
        met = [route.met for route in advise(roadmap, None, Decimal("2.6")).routes]
        assert met == sorted(met, reverse=True)


def test_a_whole_program_is_placed_as_each_student_is_alone():
    records = trained()[0].records.take(np.arange(0, 600, 23))
    for roadmap in roadmaps("4.0"):
        alone = [position_of(roadmap, Ledger(records).student(i)) for i in range(len(records))]
        assert positions(roadmap, Ledger(records)) == alone


def test_a_grade_on_the_threshold_passes_the_fork():
    assert advise(ROADMAP, student(("A1", "B"), ("B1", "B+")), None).leaf == 4
    assert advise(ROADMAP, student(("A1", "B"), ("B1", "B")), None).leaf == 3


def test_on_the_german_scale_the_lower_number_passes():
    roadmap = small_roadmap(("A1", "2.3", "2.3"), ("B1", "1.7", "1.7"), scale="german")
    german = PRESETS["german"]
    assert advise(roadmap, student(("A1", "2.3"), ("B1", "1.3"), policy=german), None).leaf == 4
    assert advise(roadmap, student(("A1", "2.4"), policy=german), None).leaf == 1
    assert [route.leaf for route in advise(roadmap, None, Decimal("1.5")).routes] == [4]


@pytest.mark.parametrize("mark", ["", "W"])
def test_a_course_with_no_grade_is_an_open_fork(mark):
    advice = advise(ROADMAP, student(("A1", mark), ("B1", "C")), Decimal(3))
    assert (advice.path, advice.leaf, advice.possible) == ((0,), None, (1, 3))
    assert advice.routes[0].open == ("A1",)


def test_nothing_is_asked_of_a_course_that_was_credited_with_no_grade():
    assert advise(ROADMAP, student(("A1", "TR")), Decimal("3.5")).routes[0].open == ("B1",)


def test_a_retake_moves_a_student_past_the_fork_that_blocked_them():
    ledger = student(("A1", "C"))
    assert advise(ROADMAP, ledger, Decimal(3)).retake_routes[0].blocked == ("A1",)
    assert advise(ROADMAP, suppose(ledger, [Supposed("A1", "B")]), Decimal(3)).path == (0, 2)


def test_a_prior_gpa_of_exactly_the_fork_passes_it_once_the_year_is_over():
    assert advise(WITH_PRIOR, student(("A1", "B+"), ("B1", "B+")), None).path == (0,)
    assert advise(WITH_PRIOR, student(("A1", "B+"), ("B1", "B+"), ("C1", "B+")), None).path == (0, 2)


def test_a_final_gpa_of_exactly_the_target_reaches_it():
    route = advise(ROADMAP, None, None).route_to(4, Decimal("3.3"))
    assert (route.met, route.reached) == (10, 10)


def test_a_target_that_no_leaf_serves_gets_the_best_leafs_route():
    (route,) = advise(ROADMAP, None, Decimal("3.95")).routes
    assert (route.leaf, route.meets_target, route.met, route.reached) == (4, False, 10, 0)


def test_a_target_a_hair_above_a_leaf_is_not_sent_to_the_next_one():
    assert advise(ROADMAP, None, Decimal("3.01")).routes[0].leaf == 3


def test_a_route_counts_those_who_got_there_without_it():
    route = advise(ROADMAP, None, None).route_to(4, Decimal("3.3"))
    assert (route.reached, route.reached_without) == (10, 5)


def test_a_student_who_is_behind_has_a_prior_gpa_of_all_their_earlier_courses():
    grades = [("A1", "A", 3, "Fall 2020"), ("B1", "D", 3, "Fall 2021"), ("C1", "D", 3, "Fall 2022")]
    assert position_of(WITH_PRIOR, student(*grades)).prior_merit == 2


def test_a_student_with_only_later_courses_is_given_their_own_gpa():
    assert position_of(WITH_PRIOR, student(("A2", "C"))).prior_merit == 2
