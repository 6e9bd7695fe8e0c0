from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

from core.forecast.model import FORECASTER
from core.forecast.outlook import outlook
from core.forecast.training import ENOUGH_ALONE, are_alike, fit_forecaster, train_forecasts, train_university
from core.planning.planner import Planner
from core.planning.wording import caveats
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.timeline import as_of
from core.simulate import simulate
from tests.build import as_term_results
from tests.core.forecast.past import enrolled, without_graduates


@cache
def university():
    """One lender has courses, and the other only term results."""
    lenders = [simulate("A", 400, 1, prefix="A"), as_term_results(simulate("B", 400, 2, prefix="B"))]
    return train_university(map(Ledger, lenders))


@pytest.mark.parametrize("form", [lambda records: records, as_term_results])
def test_a_small_program_borrows_a_forecast_that_holds_for_its_students_and_says_so(form):
    records = form(simulate("Small", 900, 3))
    small = records.take(np.arange(0, len(records), 20))
    forecaster = train_forecasts(Ledger(small), university=university)[FORECASTER]
    words = outlook(forecaster, enrolled(small).student(0), None, date(2027, 1, 1))
    assert "borrowed from 2 programs" in words.basis

    unseen = graduates(Ledger(records))
    then = as_of(unseen.ledger, 1)
    forecasts = forecaster.predict(then).for_everyone()
    with_own_history = fit_forecaster(unseen).predict(then).for_everyone()
    borrowed_error, own_error = (
        np.std(each.gpa - unseen.final_gpa) for each in (forecasts, with_own_history)
    )
    assert borrowed_error < 1.1 * own_error
    assert np.mean(forecasts.gpa) == pytest.approx(np.mean(unseen.final_gpa), abs=0.05)
    assert 0.73 < np.mean((forecasts.low <= unseen.final_gpa) & (unseen.final_gpa <= forecasts.high)) < 0.88


def test_a_program_with_history_of_its_own_never_asks_the_university():
    models = train_forecasts(Ledger(simulate("Large", 300)), university=lambda: pytest.fail("It asked."))
    assert not models[FORECASTER].source.borrowed


def test_a_new_program_prefers_the_universitys_graduates_to_its_own_seniors():
    ledger = Ledger(without_graduates(simulate("New", 1500)))
    assert len(graduates(ledger)) >= ENOUGH_ALONE
    source = train_forecasts(ledger, university=university)[FORECASTER].source
    assert source.borrowed and source.outcome.is_final


def test_programs_that_are_each_too_small_have_enough_between_them():
    ledgers = [Ledger(simulate(name, 30, seed, prefix=name)) for seed, name in enumerate("ABCD")]
    assert train_university(ledgers[:1]) is None
    assert train_university(ledgers).forecaster.source.students == sum(
        len(graduates(each)) for each in ledgers
    )


def test_only_programs_on_one_scale_and_level_are_alike():
    program = Program("A", PRESETS["4.0"])
    assert are_alike(program, Program("B", replace(PRESETS["4.0"], repeats="best"), level="Undergraduate"))
    assert not are_alike(program, Program("B", PRESETS["4.3"]))
    assert not are_alike(program, Program("B", PRESETS["4.0"], level="graduate"))


def test_a_plan_says_when_its_chance_is_borrowed_or_rests_on_a_stand_in():
    def notes(records, **lender):
        forecaster = train_forecasts(Ledger(records), **lender)[FORECASTER]
        planned = Planner(forecaster=forecaster).plan(enrolled(records).student(0), Decimal(3))
        return [note for note in caveats(planned) if note.startswith("The forecast")]

    assert notes(simulate("Small", 45, 3), university=university) == [
        "The forecast is borrowed from the rest of the university."
    ]
    (stand_in,) = notes(without_graduates(simulate("New", 800, 3)))
    assert stand_in.endswith("credits, as too few have graduated.")
    assert notes(simulate("Old", 300, 3)) == []
