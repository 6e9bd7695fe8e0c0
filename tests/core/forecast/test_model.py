import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.forecast.drivers import drivers
from core.forecast.history import history_of
from core.forecast.model import Forecaster
from core.forecast.training import fit_forecaster
from core.forecast.validation import ForecastTrial, trial
from core.plain import from_json, to_json
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Course, Program
from core.records.remaining import remaining
from core.records.suppose import Supposed, suppose
from core.records.timeline import as_of, entry_times, rewind
from tests.core.forecast.past import POLICIES, SEEN, enrolled, history, scores_only, with_grades

every_policy = pytest.mark.parametrize("policy", POLICIES)


def after_terms(ledger, terms):
    records = ledger.records
    since = records.program.term_times[records.attempts.term] - entry_times(records)[records.attempts.student]
    return rewind(ledger, since < terms / 2 - 0.1)


@every_policy
@pytest.mark.parametrize(("cut", "points"), [(as_of, (0, 1, 2, 3)), (after_terms, (1, 3, 5, 7))])
def test_ranges_and_chances_hold_on_unseen_students(policy, cut, points):
    _, past, forecaster, unseen = history(policy)
    trials = [trial(forecaster, history_of(past), cut(past.ledger, point), unseen) for point in points]
    for each in trials:
        assert each.error < each.error_of(each.carried)
        assert 0.74 < each.coverage < 0.86
        assert min(each.coverage_by_third) > 0.69
    assert ForecastTrial.joined(trials).coverage == pytest.approx(0.8, abs=0.04)
    two_standard_errors = np.sqrt(1 / SEEN + 1 / len(unseen))
    assert all(
        abs(band.stated - band.observed) < two_standard_errors for band in ForecastTrial.joined(trials).bands
    )


@every_policy
def test_a_forecast_stays_within_what_the_remaining_credits_allow(policy):
    records, _, forecaster, _ = history(policy)
    ledger = enrolled(records)
    forecasts = forecaster.predict(ledger).for_everyone()
    worst, best = remaining(ledger).merit_bounds()
    smallest, greatest = np.sort(ledger.policy.from_merit(np.array([worst, best])), axis=0)
    chain = np.array([smallest, forecasts.low, forecasts.gpa, forecasts.high, greatest])
    assert (np.diff(chain, axis=0) >= -1e-9).all()
    for target in np.quantile(forecasts.gpa, [0.02, 0.5, 0.98]) + 1e-7:
        chance = forecasts.chance(target)
        assert ((chance == 0) == (best < ledger.policy.merit(target))).all()
        assert ((chance == 1) == (worst >= ledger.policy.merit(target))).all()


@every_policy
def test_a_harder_target_is_never_likelier_and_the_classes_sum_to_one(policy):
    records, _, forecaster, _ = history(policy)
    forecasts = forecaster.predict(enrolled(records)).for_everyone()
    easiest_first = np.linspace(float(POLICIES[policy].worst), float(POLICIES[policy].best), 60)
    assert (np.diff([forecasts.chance(target) for target in easiest_first], axis=0) <= 1e-12).all()
    classes = forecasts.class_chances()
    assert list(classes) == list(POLICIES[policy].degree_classes)
    assert sum(classes.values()) == pytest.approx(1) and min(map(min, classes.values())) >= 0


def test_a_target_that_perfect_grades_reach_exactly_keeps_a_chance():
    records, _, forecaster, _ = history()
    assert forecaster.predict(with_grades(records, "A", 30)).chance(4.0)[0] > 0
    assert forecaster.predict(with_grades(records, "A-", 30)).chance(4.0)[0] == 0


def test_a_finished_record_is_forecast_at_its_own_gpa():
    _, past, forecaster, _ = history()
    forecasts = forecaster.predict(past.ledger)
    assert forecasts.low == pytest.approx(past.final_gpa) and forecasts.high == pytest.approx(past.final_gpa)


def test_one_student_gets_the_same_forecast_alone_in_bulk_and_after_storage():
    records, _, forecaster, _ = history()
    ledger, stored = enrolled(records), from_json(to_json(forecaster), Forecaster)
    together = forecaster.predict(ledger)
    for student in range(0, len(ledger.records), 97):
        alone = stored.predict(Ledger(ledger.records.take([student])))
        assert (alone.gpa[0], alone.low[0]) == pytest.approx((together.gpa[student], together.low[student]))
    assert stored.predict(Ledger(records.take([]))).chance(3).shape == (0,)


@pytest.mark.parametrize(("policy", "grades"), [("letters", "C B- B A"), ("german", "3.3 2.7 2.3 1.3")])
def test_better_supposed_grades_give_a_better_forecast(policy, grades):
    records, past, forecaster, _ = history(policy)
    then, program = as_of(past.ledger.student(5), 1), records.program
    ahead = [program.courses[course].code for course in program.courses_of(2)]
    for courses in (ahead[:1], ahead):
        gpas = [
            forecaster.predict(suppose(then, [Supposed(code, grade) for code in courses])).gpa[0]
            for grade in grades.split()
        ]
        assert (program.policy.merit(np.diff(gpas)) > 0).all()


def test_supposing_a_year_forecasts_much_as_earning_it_does():
    records, _, forecaster, _ = history()
    ahead = [Supposed(course.code, "B") for course in records.program.courses[8:20]]
    supposed = forecaster.predict(suppose(with_grades(records, "B", 8), ahead))
    assert supposed.gpa == pytest.approx(forecaster.predict(with_grades(records, "B", 20)).gpa, abs=0.02)


def test_a_course_added_since_the_training_counts_through_the_average():
    records, _, forecaster, _ = history()
    ledger = with_grades(records, "B", 8)
    program = replace(records.program, courses=(*records.program.courses, Course("NEW", credits=Decimal(3))))
    newer = Ledger(replace(ledger.records, program=program))
    low, high = (forecaster.predict(suppose(newer, [Supposed("NEW", grade)])).gpa[0] for grade in "DA")
    assert low < forecaster.predict(ledger).gpa[0] < high


def test_a_student_far_below_every_graduate_gets_no_number():
    records, _, forecaster, _ = history()
    forecasts = forecaster.predict(with_grades(records, "F", 8))
    assert not forecasts.comparable[0]
    assert np.isnan(
        [forecasts.gpa, forecasts.low, forecasts.chance(2), *forecasts.class_chances().values()]
    ).all()
    assert forecasts.for_everyone().gpa[0] < 2.5


def test_nearly_all_who_went_on_to_graduate_were_comparable():
    _, past, forecaster, unseen = history()
    assert forecaster.predict(after_terms(past.ledger, 2)).comparable[unseen].mean() > 0.995


def test_the_odd_grade_out_moves_the_forecast_most():
    records, _, forecaster, _ = history()
    course = records.program.courses[8]
    first, *rest = drivers(forecaster, suppose(with_grades(records, "A", 8), [Supposed(course.code, "D")]))
    assert (first.where, first.grades) == (course.label, ("D",))
    assert all(first.effect < -abs(other.effect) for other in rest)
    assert drivers(forecaster, with_grades(records, "A", 0)) == []


def test_before_the_first_grade_scores_speak_and_without_them_the_range_widens():
    random = np.random.default_rng(0)
    score = random.normal(size=1500)
    final = 3 + 0.25 * score + random.normal(0, 0.1, 1500)
    records = scores_only(Program("Scores", PRESETS["4.0"]), {"exam": 70 + 10 * score}, final.clip(0, 4))
    forecaster = fit_forecaster(graduates(Ledger(records)))
    forecasts = forecaster.predict(
        Ledger(scores_only(records.program, {"exam": np.array([80, np.nan])}, np.ones(2)))
    )
    assert forecasts.gpa == pytest.approx([3.25, 3], abs=0.03)
    assert forecasts.high - forecasts.low == pytest.approx(
        2.563 * np.array([0.1, np.hypot(0.1, 0.25)]), rel=0.15
    )


def test_serving_imports_neither_scikit_learn_nor_scipy():
    script = (
        "import sys, app.cli.forecast; sys.exit(any(name in sys.modules for name in ('sklearn', 'scipy')))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
