from dataclasses import replace
from decimal import Decimal
from itertools import product

import numpy as np
import pytest

from core.errors import NotEnoughHistory
from core.plain import from_json, to_json
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import as_of
from core.roadmap.model import PRIOR_GPA, Roadmap
from core.roadmap.publishing import publish
from core.roadmap.study import Study
from core.roadmap.training import samples, train_roadmaps
from core.simulate import simulate
from tests.build import listed_course, records_of
from tests.core.roadmap.trained import SCALES, roadmaps, trained


def graduated(rows, courses):
    records = records_of(rows, courses=courses)
    status = np.full(len(records), Status.GRADUATED, dtype=np.int8)
    return Ledger(replace(records, students=replace(records.students, status=status)))


def leaf_of(roadmap, grades):
    node = roadmap.nodes[0]
    while split := node.split:
        passes = roadmap.policy.merit(grades[split.on]) >= roadmap.policy.merit(split.at_least.points)
        node = roadmap.nodes[split.meets if passes else split.below]
    return node.id


def test_each_year_but_the_last_has_its_kinds():
    assert sorted((r.year, r.kind) for r in roadmaps("4.0")) == [
        (1, "courses"),
        *product((2, 3), ("courses", "personal", "prior-gpa")),
    ]


@pytest.mark.parametrize("scale", SCALES)
def test_at_any_splitting_value_a_roadmap_is_small_and_never_rewards_a_lower_grade(scale):
    random = np.random.default_rng(0)
    for study, value in product(
        (m for m in trained(scale)[1].values() if isinstance(m, Study)), (2, None, 41)
    ):
        roadmap, _ = publish(study, value)
        assert len(roadmap.leaves) <= 16
        assert min(node.students for node in roadmap.nodes) >= 10
        cuts = {node.split.on: [np.nan] for node in roadmap.nodes if node.split}
        for split in (node.split for node in roadmap.nodes if node.split):
            cuts[split.on].append(split.at_least.points)
        cuts = {on: [np.nan, *sorted(points[1:], key=roadmap.policy.merit)] for on, points in cuts.items()}
        for _ in range(150):
            steps = {on: np.sort(random.integers(len(points), size=2)) for on, points in cuts.items()}
            lower, higher = ({on: cuts[on][pair[side]] for on, pair in steps.items()} for side in (0, 1))
            levels = [roadmap.nodes[leaf_of(roadmap, grades)].outcome for grades in (lower, higher)]
            assert levels[0] <= levels[1]


@pytest.mark.parametrize("scale", SCALES)
def test_every_count_and_gpa_is_that_of_the_graduates_as_they_stood_that_year(scale):
    past = graduates(trained(scale)[0])
    program = past.ledger.records.program
    for roadmap in roadmaps(scale):
        merit = program.policy.merit
        prior = as_of(past.ledger, roadmap.year - 1).gpas
        table = as_of(past.ledger, roadmap.year).grades([program.course_index[c] for c in roadmap.courses])
        columns = dict(zip(roadmap.courses, table.T, strict=True)) | {PRIOR_GPA: prior}
        landed = np.array(
            [leaf_of(roadmap, {on: c[i] for on, c in columns.items()}) for i in range(len(past))]
        )
        target = Decimal(f"{np.median(past.final_gpa):.1f}")
        reached = np.array([program.policy.meets(past.ledger.exact_gpa(i), target) for i in range(len(past))])
        really = reached
        if roadmap.kind == "personal":
            adjusted = past.final_gpa + roadmap.slope * (
                2.5 - np.nan_to_num(prior, nan=roadmap.typical_prior_gpa)
            )
            reached = merit(adjusted) >= merit(float(target))
        for leaf in roadmap.leaves:
            level = merit(past.final_gpa - roadmap.slope * np.nan_to_num(prior))[landed == leaf]
            assert (roadmap.nodes[leaf].students, roadmap.nodes[leaf].outcome) == pytest.approx(
                (len(level), level.mean())
            )
            met = np.ones(len(past), dtype=bool)
            for on, grade in roadmap.minimums[leaf].items():
                met &= merit(columns[on]) >= merit(grade.points)
            tally = roadmap.tally(leaf, target, merit(2.5))
            assert (tally.met, tally.reached) == (met.sum(), (met & reached).sum())
            assert tally.reached_without == (~met & reached).sum()
            assert roadmap.really_reached(leaf, target) == ((met & really).sum(), (~met & really).sum())
            assert (tally.landed, tally.landed_reached) == (len(level), reached[landed == leaf].sum())
        _, below, meets = roadmap.histogram(0)
        root = roadmap.nodes[0].split
        assert (below.sum(), meets.sum()) == tuple(
            roadmap.nodes[n].students for n in (root.below, root.meets)
        )


@pytest.mark.parametrize("scale", SCALES)
def test_a_course_fork_asks_for_a_real_passing_grade(scale):
    program = trained(scale)[0].records.program
    for split in (node.split for roadmap in roadmaps(scale) for node in roadmap.nodes if node.split):
        if split.on != PRIOR_GPA:
            assert split.at_least in program.ladder
            assert program.policy.meets(Decimal(str(split.at_least.points)), program.policy.passing)


def test_the_personal_roadmap_forks_only_on_courses_and_has_no_more_leaves_than_the_prior_gpa_one():
    models = trained()[1]
    for year in (2, 3):
        personal, prior = models[f"roadmap/{year}/personal"], models[f"roadmap/{year}/prior-gpa"]
        assert PRIOR_GPA not in personal.stability
        assert PRIOR_GPA in prior.stability
        assert len(personal.leaves) <= len(prior.leaves)
        assert personal.merits(3.0)[0] - personal.merits(2.0)[0] == pytest.approx(personal.slope, abs=0.011)


def test_the_same_records_in_another_order_give_the_same_roadmaps():
    ledger, models = trained()
    shuffled = Ledger(ledger.records.take(np.random.default_rng(1).permutation(len(ledger.records))))
    assert to_json(train_roadmaps(shuffled, {})) == to_json(models)


def test_stored_models_are_plain_data_that_give_the_same_tree():
    models = trained()[1]
    study = from_json(to_json(models["study/2/personal"]), Study)
    stored = from_json(to_json(models["roadmap/2/personal"]), Roadmap)
    assert to_json(publish(study)[0]) == to_json(stored)


def test_an_admins_splitting_value_replaces_the_automatic_one():
    models = train_roadmaps(trained()[0], {"roadmap/1/courses": 120})
    assert models["roadmap/1/courses"].splitting == 120
    assert len(models["roadmap/1/courses"].leaves) < len(trained()[1]["roadmap/1/courses"].leaves)


def test_a_later_retake_does_not_leak_back_into_its_courses_year():
    grades = [("A1", "D", 3, "Fall 2020"), ("A2", "B", 3, "Fall 2021"), ("A1", "A", 3, "Spring 2022")]
    rows = [(f"S{number}", *grade) for number in range(50) for grade in grades]
    courses = [listed_course("A1"), listed_course("A2", 2), listed_course("A3", 3)]
    ledger = graduated(rows, courses)
    ledger = Ledger(replace(ledger.records, program=replace(ledger.records.program, years=3)))
    (_, first), (_, second) = samples(ledger, graduates(ledger))
    assert first.grade(0, int(first.steps.max())).text == "D"
    assert set(second.prior_merit) == {1.0}


def test_too_few_graduates_are_said_to_be_too_few():
    models = train_roadmaps(Ledger(simulate("Small", 40)), {})
    assert len(models) == 14
    assert all(isinstance(m, NotEnoughHistory) and "at least 50 graduates" in str(m) for m in models.values())


def test_courses_that_few_graduates_share_are_said_to_be_missing():
    rows = [(f"S{n}", code, "B") for n in range(60) for code in (f"X{n % 6}", "A2")]
    courses = [*(listed_course(f"X{n}") for n in range(6)), listed_course("A2", 2)]
    assert "at least half" in str(train_roadmaps(graduated(rows, courses), {})["roadmap/1/courses"])


def test_grades_that_tell_nothing_give_no_tree():
    rows = [(f"S{n}", code, grade) for n in range(80) for code, grade in (("A1", "B"), ("A2", "ABCD"[n % 4]))]
    models = train_roadmaps(graduated(rows, [listed_course("A1"), listed_course("A2", 2)]), {})
    assert "no year-1 course reliably tells" in str(models["roadmap/1/courses"])
