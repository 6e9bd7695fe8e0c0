from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from core.errors import NotEnoughHistory
from core.forecast.card import CARD, ModelCard
from core.forecast.completion import with_known_outcome
from core.forecast.model import FORECASTER
from core.forecast.training import fit_forecaster, train_forecasts
from core.forecast.unwalked import Unwalked
from core.plain import from_json, to_json
from core.records.graduates import Graduates, graduates
from core.records.joining import joined
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.timeline import as_of
from core.records.units import UNIT
from core.simulate import simulate
from tests.build import as_term_results, records_of
from tests.core.forecast.past import enrolled, history, with_grades, without_graduates


def with_students(records, **columns):
    return replace(records, students=replace(records.students, **columns))


@cache
def trained():
    records = simulate("Simulated", 900, 2)
    graduated = np.cumsum(records.students.status == Status.GRADUATED)
    group = np.where(graduated < 10, "few", np.where(graduated % 2, "odd", "even")).astype(object)
    records = with_students(records, group=group)
    models = train_forecasts(Ledger(records))
    return records, models[FORECASTER], models[CARD]


@pytest.mark.parametrize("records", [simulate("Thin", 40), records_of([("1", "A1", "A")]), records_of([])])
def test_too_little_history_says_what_is_missing(records):
    for missing in train_forecasts(Ledger(records)).values():
        assert isinstance(missing, NotEnoughHistory) and "at least 30 graduates" in str(missing)


def test_current_grades_are_not_forecast_from_graduates_who_have_none():
    records = simulate("Simulated", 100)
    graduated = records.students.status == Status.GRADUATED
    records = with_students(records, recorded_gpa=np.where(graduated, 3 * UNIT, -1))
    records = replace(records, attempts=records.attempts.take(~graduated[records.attempts.student]))
    assert "needs the graduates' grades" in str(train_forecasts(Ledger(records))[FORECASTER])


def test_the_card_accounts_for_every_student_and_survives_storage():
    records, forecaster, card = trained()
    assert card.graduates == forecaster.source.students == (records.students.status == Status.GRADUATED).sum()
    assert card.graduates + sum(card.left_out.values()) == len(records)
    assert from_json(to_json(card), ModelCard) == card


def test_the_card_shows_error_falling_by_year_and_beating_the_baselines():
    *_, card = trained()
    assert [year.year for year in card.years] == [0, 1, 2, 3]
    assert (np.diff([year.error for year in card.years]) < 0).all()
    assert all(year.error < year.carried_error <= year.average_error for year in card.years)


def test_groups_under_ten_are_not_shown():
    *_, card = trained()
    assert (list(card.groups), card.small_groups) == (["even", "odd"], 1)
    assert sum(years[0].students for years in card.groups.values()) == card.graduates - 9


def test_neither_the_group_nor_the_order_of_students_changes_the_forecaster():
    records, forecaster, _ = trained()
    other = with_students(records, group=records.students.name).take(np.arange(len(records))[::-1])
    assert to_json(train_forecasts(Ledger(other))[FORECASTER]) == to_json(forecaster)


def test_drift_is_reported_when_the_latest_cohort_finishes_worse_and_only_then():
    records, _, card = trained()
    assert card.latest.first_entry == 2022 and not card.latest.drifted
    final = np.nan_to_num(Ledger(records).gpas) - 0.2 * (records.students.cohort == "Fall 2022")
    harsher = with_students(records, recorded_gpa=np.round(final.clip(0) * UNIT).astype(int))
    drifted = train_forecasts(Ledger(harsher))[CARD].latest.drifted
    assert drifted and drifted[-1].surprise == pytest.approx(-0.2, abs=0.05)


def test_the_chance_of_completing_matches_what_unseen_students_did():
    records, *_ = history()
    known = with_known_outcome(Ledger(records))
    models = train_forecasts(Ledger(records.take(known[::2])))
    unseen = records.take(known[1::2])
    chance = models[FORECASTER].predict(as_of(Ledger(unseen), 0)).completion
    graduated = unseen.students.status == Status.GRADUATED
    for half in np.array_split(np.argsort(chance), 2):
        assert chance[half].mean() == pytest.approx(graduated[half].mean(), abs=0.055)  # Two standard errors.
    weak, strong = (
        models[FORECASTER].predict(with_grades(records, grade, 8)).completion[0] for grade in "DA"
    )
    assert weak < 0.7 and strong > 0.95


def test_leavers_of_cohorts_that_cannot_have_graduated_yet_are_not_counted():
    records, *_ = trained()
    assert "Fall 2025" in records.students.cohort[records.students.status == Status.LEFT]
    assert max(records.students.cohort[with_known_outcome(Ledger(records))]) == "Fall 2022"


def test_a_record_that_stops_near_the_end_is_a_leaver_only_where_that_is_stated():
    records, *_ = trained()
    status = records.students.status.copy()
    graduate = np.flatnonzero(status == Status.GRADUATED)[0]
    status[graduate] = Status.LEFT
    stated = with_students(records, status=status)
    assert graduate in with_known_outcome(Ledger(stated))
    assert graduate not in with_known_outcome(Ledger(with_students(stated, status_given=status < 0)))


def test_without_leavers_there_is_no_chance_of_completing():
    records = simulate("Simulated", 120)
    forecaster = train_forecasts(Ledger(records.take(records.students.status != Status.LEFT)))[FORECASTER]
    assert np.isnan(forecaster.predict(enrolled(records)).completion).all()


def test_graduates_who_are_all_alike_give_that_one_gpa():
    records = records_of([(f"{s:02}", f"C{1 + c // 7}{c:02}", "B") for s in range(40) for c in range(14)])
    records = with_students(records, status=np.full(40, Status.GRADUATED))
    forecasts = train_forecasts(Ledger(records))[FORECASTER].predict(as_of(Ledger(records), 1))
    assert np.array([forecasts.low, forecasts.high]) == pytest.approx(3, abs=0.01)


def test_final_gpas_that_rest_on_grades_not_in_the_records_still_get_an_honest_range():
    _, past, *_ = history()
    first_year = as_of(past.ledger, 1).records
    courses = tuple(replace(course, required=course.year == 1) for course in first_year.program.courses)
    program = replace(first_year.program, courses=courses, credits_to_graduate=24, years=1)
    ledger = Ledger(replace(first_year, program=program))
    forecasts = fit_forecaster(Graduates(ledger, past.final_gpa)).predict(ledger)
    assert np.mean((forecasts.low <= past.final_gpa) & (past.final_gpa <= forecasts.high)) > 0.75


def test_a_great_many_graduates_are_sampled(monkeypatch):
    monkeypatch.setattr("core.forecast.history.MOST_STUDENTS", 50)
    assert fit_forecaster(graduates(Ledger(trained()[0]))).source.students == 50


def test_with_no_graduates_the_range_widens_for_the_stretch_that_nobody_has_walked():
    _, past, *_ = history()
    young = without_graduates(simulate("Young", 2000, 5))
    forecaster = fit_forecaster(graduates(Ledger(young)))
    assert forecaster.source.outcome.name.startswith("GPA after")
    assert "stands in for the final one" in forecaster.source.caveats[0]

    def coverage(model, year):
        forecasts = model.predict(as_of(past.ledger, year)).for_everyone()
        return np.mean((forecasts.low <= past.final_gpa) & (past.final_gpa <= forecasts.high))

    assert all(0.72 < coverage(forecaster, year) < 0.9 for year in (1, 2, 3))
    assert coverage(replace(forecaster, unwalked=Unwalked()), 3) < coverage(forecaster, 3) - 0.05


def test_a_degree_of_unknown_length_makes_no_target_certain_or_impossible():
    young = without_graduates(simulate("Young", 400, 5))
    ledger = Ledger(replace(young, program=replace(young.program, given=frozenset(), end_assumed=True)))
    forecasts = fit_forecaster(graduates(ledger)).predict(ledger).for_everyone()
    assert "credits to graduate are not known" in forecasts.source.caveats[-1]
    assert ((forecasts.chance(3) > 0) & (forecasts.chance(3) < 1)).all()


@pytest.mark.parametrize("share_by_term", [0.5, 1])
def test_term_results_alone_or_mixed_with_courses_give_a_forecast_that_holds(share_by_term):
    records = simulate("Simulated", 900, 2)
    by_term = np.arange(len(records)) % 2 < 2 * share_by_term
    parts = [as_term_results(records.take(by_term)), records.take(~by_term)]
    card = train_forecasts(Ledger(joined(records.program, parts)))[CARD]
    assert len(card.years) == 4
    assert all(year.error < year.carried_error and 0.74 < year.coverage < 0.86 for year in card.years)


def test_bounds_that_past_students_often_broke_are_not_used():
    _, past, forecaster, _ = history()
    records = past.ledger.records
    electives = tuple(replace(course, required=False) for course in records.program.courses)
    too_short = replace(
        records.program, courses=electives, credits_to_graduate=records.program.credits_to_graduate / 2
    )
    assert forecaster.bounded
    assert not fit_forecaster(replace(past, ledger=Ledger(replace(records, program=too_short)))).bounded
