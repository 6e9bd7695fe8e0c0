from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.errors import GradepathError, NotEnoughHistory
from core.lab.sample import draw_sample
from core.lab.setup import Setup, parse_cuts
from core.records.ledger import Ledger
from core.records.records import Status
from tests.build import listed_course, records_of
from tests.core.lab.samples import scored, simulated

COURSES = [listed_course("ONE"), listed_course("LATE"), listed_course("TWO", 2), listed_course("THREE", 3)]


def with_statuses(rows, left):
    records = records_of(rows, courses=COURSES)
    status = np.where([left(student) for student in records.students.id], Status.LEFT, Status.GRADUATED)
    return Ledger(replace(records, students=replace(records.students, status=status)))


@pytest.mark.parametrize(
    ("scale", "cuts", "gpas"),
    [("4.0", "2.1,3.3", [3.3, 3.2999, 2.1, 2.0999]), ("german", "1.7,2.3", [1.7, 1.7001, 2.3, 2.3001])],
)
def test_a_gpa_on_a_cut_has_the_better_class_in_the_policys_direction(scale, cuts, gpas):
    sample, _ = draw_sample(scored(gpas * 10, scale, exam=range(40)), Setup(1, cuts=parse_cuts(cuts)))
    assert [sample.classes[label] for label in sample.y[:4]] == ["A", "B", "B", "C"]


def test_the_programs_own_classes_are_the_default():
    sample, notes = draw_sample(simulated(scale="german"), Setup(1))
    assert sample.classes == ("Sehr gut", "Gut", "Befriedigend", "Ausreichend")
    assert "Sehr gut from 1.5" in notes[0]


def test_high_and_low_part_at_the_median_by_default():
    sample, _ = draw_sample(simulated(), Setup(1, "high-low"))
    assert abs(sample.counts[0] - sample.counts[1]) < 0.05 * len(sample)


def test_predictors_are_scores_and_the_courses_up_to_the_year_and_never_the_group():
    records = simulated().records
    groups = np.where(simulated().gpas > 3, "1", "0").astype(object)
    sample, _ = draw_sample(
        Ledger(replace(records, students=replace(records.students, group=groups))), Setup(1)
    )
    first_year = {records.program.courses[index].code for index in records.program.courses_of(1)}
    assert {column.key for column in sample.predictors.columns} == first_year | set(records.students.scores)


@pytest.mark.parametrize("year", [0, 1, 4])
def test_the_year_is_harmless_where_there_are_no_courses(year):
    sample, _ = draw_sample(scored([2, 3] * 20, exam=range(40)), Setup(year))
    assert sample.x.ravel().tolist() == list(range(40))


def test_a_later_retake_does_not_reach_back_into_the_year():
    rows = [(f"{n:02}", "ONE", "FB"[n % 2], 3, "Fall 2020") for n in range(40)]
    rows += [(f"{n:02}", "ONE", "AB"[n % 2], 3, "Fall 2022") for n in range(40)]
    sample, _ = draw_sample(with_statuses(rows, lambda _: False), Setup(1))
    assert sample.x[:2, 0].tolist() == [0, 3]


def test_completion_sees_neither_who_had_already_gone_nor_what_stayers_took_later():
    rows = []
    for n in range(90):
        student, grade = f"{('gone', 'left', 'stay')[n % 3]}{n}", "AB"[n % 2]
        taken = [("ONE", "Fall 2020"), ("TWO", "Fall 2021"), ("LATE", "Fall 2023")][: n % 3 + 1]
        rows += [(student, course, grade, 3, term) for course, term in taken]
    sample, notes = draw_sample(
        with_statuses(rows, lambda s: not s.startswith("stay")), Setup(2, "completion")
    )
    assert sample.counts.tolist() == [30, 30]
    assert [column.key for column in sample.predictors.columns] == ["ONE", "TWO"]
    assert not np.isnan(sample.x).any()
    assert "30 students who took no course in year 2" in notes[0]


def test_completion_leaves_out_cohorts_that_only_have_leavers_so_far():
    sample, _ = draw_sample(simulated(), Setup(1, "completion"))
    assert all((sample.y[sample.cohort == cohort] == 0).any() for cohort in set(sample.cohort))


def test_a_large_program_is_sampled_by_the_seed_and_says_so():
    first, again, other = (
        draw_sample(simulated(), Setup(1, most_students=100, seed=seed)) for seed in (1, 1, 2)
    )
    assert len(first[0]) == 100
    assert first[0].value.tolist() == again[0].value.tolist() != other[0].value.tolist()
    assert any("A random 100 of" in note and "seed 1" in note for note in first[1])


@pytest.mark.parametrize(
    ("ledger", "setup", "error", "message"),
    [
        (scored([2, 3] * 5, exam=range(10)), Setup(1), NotEnoughHistory, "needs 40 graduates"),
        (scored([3] * 40, exam=range(40)), Setup(1), NotEnoughHistory, "Two outcomes"),
        (scored([2, 3] * 20, exam=[1] * 40), Setup(1), NotEnoughHistory, "upload scores"),
        (scored([2, 3] * 20, exam=range(40)), Setup(1, "completion"), NotEnoughHistory, "Left has 0"),
        (simulated(), Setup(5), GradepathError, "has 4 years"),
        (simulated(), Setup(1, cuts=(Decimal(60),)), GradepathError, "off the scale"),
        (simulated(), Setup(1, predictors=("EEN201",)), GradepathError, "up to year 1"),
    ],
)
def test_what_cannot_be_studied_is_refused_with_the_reason(ledger, setup, error, message):
    with pytest.raises(error, match=message):
        draw_sample(ledger, setup)


def test_leaving_is_studied_with_no_graduates_among_those_whose_next_year_is_on_record():
    terms = ["Fall 2020", "Spring 2021", "Fall 2021", "Spring 2022"]
    taken = {"stays": terms, "leaves": terms[:2], "gone already": terms[:1], "too new": terms[2:]}
    rows = [
        (f"{kind} {number}", f"C{nth}", "BC"[number % 2], 3, term)
        for kind, own in taken.items()
        for number in range(25)
        for nth, term in enumerate(own)
    ]
    ledger = Ledger(records_of(rows, courses=[listed_course(f"C{n}", 1 + n // 2) for n in range(8)]))
    sample, _ = draw_sample(ledger, Setup(1, "leaving"))
    kinds = [student.rpartition(" ")[0] for student in sample.whole.records.students.id]
    assert set(zip(kinds, np.array(sample.classes)[sample.y], strict=True)) == {
        ("stays", "Stayed"),
        ("leaves", "Left"),
    }
    assert sample.predictors.columns[-1].key == "C1"
    with pytest.raises(NotEnoughHistory, match="Try predicting leaving"):
        draw_sample(ledger, Setup(1, "completion"))
