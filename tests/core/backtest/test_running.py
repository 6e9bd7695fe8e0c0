from dataclasses import asdict, replace
from functools import cache

import numpy as np
import pytest

from core.backtest import scoring
from core.backtest.advice import advise
from core.backtest.record import ForecastScore
from core.backtest.rewinding import as_it_stood
from core.backtest.running import backtest
from core.backtest.wording import headline, parts
from core.caseload.lines import Lines
from core.plain import to_json
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.terms import Term
from tests.core.backtest.careers import PROGRAMS, TERMS, careers, imported, time_of

STUDENTS = 600
CUT = 11
RULES = dict.fromkeys(PROGRAMS, Lines.usual(PRESETS["4.0"]))


def advice_with(today, cut):
    then = [Ledger(records) for records in as_it_stood(today, time_of(cut))]
    return advise(then, time_of(cut), RULES)


@cache
def advice(cut, future):
    return advice_with(imported(*careers(STUDENTS, cut, future)), cut)


@cache
def record(until=None):
    today = [Ledger(records) for records in imported(*careers(STUDENTS, CUT, future=1), until=until)]
    return backtest(today, Term(TERMS[CUT], time_of(CUT)), RULES)


@pytest.mark.parametrize(("cut", "future"), [(CUT, 2), (10, 3)])
def test_changing_anything_after_the_term_changes_no_advice(cut, future):
    one = advice(cut, future=1)
    assert all(asdict(one).values())
    assert careers(STUDENTS, cut, future) != careers(STUDENTS, cut, future=1)
    assert to_json(advice(cut, future)) == to_json(one)


def test_having_no_later_records_at_all_changes_no_advice():
    today = imported(*careers(STUDENTS, CUT, future=1), until=CUT)
    assert to_json(advice_with(today, CUT)) == to_json(advice(CUT, future=1))


def test_the_scores_are_those_that_the_files_give():
    grades, degrees = careers(STUDENTS, CUT, future=1)
    rows = [(term, *row.split(",")) for term, row in grades]
    graduated = {row.split(",")[0] for _term, row in degrees}
    stayed = {student for term, student, *_ in rows if CUT < term <= CUT + 2} | graduated
    finals = {student: float(row[-1]) for _term, student, *row in rows if student in graduated}
    next_term = {(student, course.upper()) for term, student, _program, course, *_ in rows if term == CUT + 1}
    advised = advice(CUT, future=1)
    found = record()

    attending = {student for term, student, *_ in rows if term == CUT}
    assert (found.leaving.students, found.leaving.left) == (len(attending), len(attending - stayed))
    assert found.leaving.queued_left == len(set(advised.queued) - stayed)
    assert found.leaving.by_gpa_left == len(set(advised.weakest) - stayed)
    misses = [
        abs(each.gpa - finals[student]) for student, each in advised.forecasts.items() if student in finals
    ]
    assert (found.forecast.students, found.forecast.miss) == (len(misses), pytest.approx(np.mean(misses)))
    named = {(student, course) for student, each in advised.courses.items() for course in each.named}
    assert found.courses.taken == len(named & next_term)
    assert 0 < found.line.reached <= found.line.met < found.line.students


def test_with_too_few_later_records_it_is_too_early_to_tell():
    found = record(until=CUT)
    assert (found.leaving, found.forecast, found.line, found.courses) == (None, None, None, None)
    assert {part.verdict for part in parts(found)} == {"Too early to tell"}
    assert headline(found).startswith("Nothing can be told yet")


def test_it_says_so_when_the_baseline_wins():
    assert scoring.winner(np.array([-1] * 12 + [0] * 20 + [1])) == "baseline"
    assert scoring.winner(np.array([-1] * 4 + [0] * 20 + [1] * 6)) == "neither"
    worse = ForecastScore(students=50, miss=0.3, baseline_miss=0.2, rmse=0.4, in_range=40, winner="baseline")
    found = replace(record(until=CUT), forecast=worse)
    assert headline(found) == "After Spring 2016, Gradepath lost to the plain baseline on the forecast."
    assert parts(found)[1].verdict == "The baseline did better"
