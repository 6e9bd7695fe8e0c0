"""A better grade, or a better retake, never lowers a forecast."""

from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

from core.forecast.drivers import drivers
from core.forecast.model import FORECASTER
from core.forecast.settled import always_replaces, made_good
from core.forecast.training import train_forecasts
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.suppose import Supposed, suppose, with_attempts
from core.records.timeline import as_of, rewind
from core.simulate import simulate
from tests.build import as_term_results, real_file
from tests.core.forecast.past import POLICIES, history, with_grades, without_graduates
from tests.files import read

RULES = POLICIES | {
    "best": replace(PRESETS["4.0"], repeats="best"),
    "drop-first": replace(PRESETS["0-10"], repeats="drop-first"),
    "few replacements": replace(PRESETS["4.0"], replacement_cap=Decimal(4)),
}
REAL_FILES = {"cs-letter-grades.csv": {}, "ufcg-transcripts.csv": {"scale": "0-10", "repeats": "all"}}
CASES = [*RULES, "term results", "no graduates", *REAL_FILES]


@cache
def students_and_forecaster(case):
    """Everyone's record at the end of each year, and as it stands."""
    if case in REAL_FILES:
        records = read(real_file(case).read_bytes(), **REAL_FILES[case])
    elif case == "term results":
        records = as_term_results(simulate("Simulated", 500, 3))
    elif case == "no graduates":
        records = without_graduates(simulate("Simulated", 800, 3))
    else:
        records = simulate("Simulated", 500, 3, policy=RULES[case])
    ledger = Ledger(records)
    return [*(as_of(ledger, year) for year in (1, 2, 3)), ledger], train_forecasts(ledger)[FORECASTER]


def one_each(ledger, among, random):
    """One of these attempts, at random, for each student who has any."""
    rows = random.permutation(np.flatnonzero(among))
    return rows[np.unique(ledger.records.attempts.student[rows], return_index=True)[1]]


def better_marks(ledger, rows, random):
    """Half are the very next grade up, where a fault would hide least."""
    program = ledger.records.program.open_ended
    next_up = program.rungs_for(ledger.merit[rows] + 1)
    rungs = np.where(random.random(len(rows)) < 0.5, next_up, random.integers(next_up, len(program.ladder)))
    return program.first_ladder_mark + rungs


def assert_no_worse(forecaster, before, after, among=True):
    old, new = (forecaster.predict(ledger).for_everyone() for ledger in (before, after))
    old_ends, new_ends = (np.sort(before.policy.merit(np.array([f.low, f.high])), axis=0) for f in (old, new))
    worse = (new.centre < old.centre - 1e-9) | (new_ends[0] < old_ends[0] - 1e-9)
    # A last course that is failed can still be retaken at the top mark, and one that is barely passed need not be.
    worse |= new_ends[1] < np.minimum(old_ends[1], new.best) - 1e-9
    assert not (worse & among).any()
    assert not (new.completion < old.completion - 1e-9).any()


@pytest.mark.parametrize("case", CASES)
def test_a_better_grade_never_lowers_the_forecast_or_its_range(case):
    ledgers, forecaster = students_and_forecaster(case)
    random = np.random.default_rng(0)
    for ledger in ledgers:
        for among in (ledger.graded, ledger.graded & ~ledger.passed):
            rows = one_each(ledger, among, random)
            records = ledger.records
            marks = records.attempts.mark.copy()
            marks[rows] = better_marks(ledger, rows, random)
            attempts = replace(records.attempts, mark=marks)
            after = Ledger(replace(records, program=records.program.open_ended, attempts=attempts))
            assert_no_worse(forecaster, ledger, after)


@pytest.mark.parametrize("case", [case for case in CASES if case != "term results"])
def test_a_better_retake_never_lowers_the_forecast_unless_it_lowers_the_gpa_itself(case):
    ledgers, forecaster = students_and_forecaster(case)
    random = np.random.default_rng(0)
    for ledger in ledgers:
        for among in (ledger.stands, ledger.stands & ~ledger.passed):
            rows = one_each(ledger, among, random)
            after, _ = with_attempts(
                ledger,
                student=ledger.records.attempts.student[rows],
                course=ledger.course[rows],
                mark=better_marks(ledger, rows, random),
                credits=ledger.credits[rows],
            )
            assert_no_worse(forecaster, ledger, after, ~costs_gpa(ledger, after))


def costs_gpa(before, after):
    """Where replacements are limited or none, a retake can be one more grade under the average."""
    if always_replaces(before.policy):
        return np.zeros(len(before.records), dtype=bool)
    old, new = (made_good(ledger, every_fail=False) for ledger in (before, after))
    return (after.gpa_merits < before.gpa_merits) | (new.gpa_merits < old.gpa_merits)


def test_two_fails_take_the_blame_and_not_the_good_retake_after_them():
    records, _, forecaster, _ = history("weighted")
    course = records.program.courses[10]
    ledger = suppose(
        with_grades(records, "75", 10), [Supposed(course.code, mark) for mark in ("20", "31", "96")]
    )
    effects = {driver.grades: driver.effect for driver in drivers(forecaster, ledger)}
    assert effects.keys() == {("20", "31"), ("96",)}
    assert effects["20", "31"] < 0 < effects["96",]


def test_a_term_result_is_named_by_its_term():
    ledgers, forecaster = students_and_forecaster("term results")
    student = ledgers[1].student(0)
    terms = {term.name for term in student.records.program.terms}
    assert drivers(forecaster, student)[0].where in terms


def test_a_students_only_term_result_is_their_usual_one_and_takes_no_blame():
    ledgers, forecaster = students_and_forecaster("term results")
    for index in range(10):
        student = ledgers[0].student(index)
        first_term = rewind(student, np.arange(len(student.graded)) == 0)
        assert drivers(forecaster, first_term) == []
