from dataclasses import replace
from datetime import date
from decimal import Decimal

from core.forecast.outlook import NO_HISTORY, outlook
from core.records.ledger import Ledger
from core.records.suppose import Supposed, suppose
from tests.core.forecast.past import history, with_grades

DAY = date(2027, 2, 3)


def said(grade, courses, target=None, policy="letters"):
    records, _, forecaster, _ = history(policy)
    return outlook(forecaster, with_grades(records, grade, courses), target and Decimal(target), DAY)


def test_it_gives_the_range_the_chance_the_past_students_and_the_date():
    records, _, forecaster, _ = history()
    forecast, words = forecaster.predict(with_grades(records, "B", 8)), said("B", 8, "3.1")
    assert f"about {forecast.gpa[0]:.2f}" in words.headline
    assert f"{forecast.low[0]:.2f} to {forecast.high[0]:.2f}" in words.headline
    assert words.target == f"The chance of 3.10 or better is {forecast.chance(3.1)[0]:.0%}."
    assert words.basis == "Based on 400 past graduates and the grades so far, with records as of 3 Feb 2027."
    assert "B (from 3.00)" in [each.label for each in words.classes]


def test_no_comparable_history_comes_with_no_gpa_and_no_chance_of_a_target():
    words = said("F", 8, "2")
    assert words.sentences == [NO_HISTORY, words.basis]


def test_what_arithmetic_settles_is_not_worded_as_a_chance():
    assert said("B", 30, "3.9").target == "The remaining courses alone cannot bring it to 3.90 or better."
    assert said("B", 30, "2").target == "It will be 2.00 or better, whatever the remaining grades."
    assert said("B", 35).headline == "No grade that is still to come can change the final GPA of 3.00."


def test_before_the_first_grade_it_says_what_the_forecast_rests_on():
    records, _, forecaster, _ = history()
    new = with_grades(records, "B", 0).records
    scored = replace(new, students=replace(new.students, scores=records.students.take([0]).scores))
    assert "past graduates alone" in said("B", 0).basis
    assert "admission scores" in outlook(forecaster, Ledger(scored).student(0), None, DAY).basis


def test_where_lower_is_better_a_high_mark_holds_the_forecast_back():
    records, _, forecaster, _ = history("german")
    ledger = suppose(with_grades(records, "1.3", 8), [Supposed("PHS213", "4.0")])
    words = outlook(forecaster, ledger, None, DAY)
    assert words.drivers[0].startswith("The 4.0 in PHS213 Modern Physics holds the forecast back")
    assert "Gut (up to 2.50)" in [each.label for each in words.classes]
