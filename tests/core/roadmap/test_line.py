from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from core.records.graduates import graduates
from core.records.ledger import StudentLedger
from core.records.presets import PRESETS
from core.records.timeline import as_of
from core.roadmap.line import Score, YearResults, fit_lines, score_line, year_results
from core.roadmap.line_wording import line_sentences
from core.roadmap.routes import advise
from tests.core.roadmap.trained import SCALES, trained


def brute_force(policy, averages, reached):
    """Try each hundredth from a pass upward. Averages are merits."""
    line = Fraction(policy.merit(policy.passing))
    while line <= policy.merit(policy.best):
        met = [got_there for average, got_there in zip(averages, reached, strict=True) if average >= line]
        if len(met) >= 10 and Fraction(sum(met), len(met)) >= Fraction(4, 5):
            return float(policy.from_merit(line)), len(met), sum(met), sum(reached) - sum(met)
        line += Fraction(1, 100)
    return None


def counted(line):
    return line and (line.at_least, line.met, line.reached, line.reached_without)


def targets(past):
    return [Decimal(f"{gpa:.2f}") for gpa in np.quantile(past.final_gpa, [0, 0.2, 0.5, 0.8, 1])]


@pytest.mark.parametrize("scale", SCALES)
def test_the_first_years_line_equals_a_brute_force_search_on_exact_averages(scale):
    ledger, models = trained(scale)
    past = graduates(ledger)
    policy = ledger.policy
    students = [as_of(past.ledger.student(index), 1) for index in range(len(past))]
    averages = [policy.merit(student.gpa_over(student.counted_in_term)) for student in students]
    for target in targets(past):
        reached = [policy.meets(past.ledger.exact_gpa(index), target) for index in range(len(past))]
        line = advise(models["roadmap/1/courses"], None, target).line
        assert counted(line) == brute_force(policy, averages, reached)


@pytest.mark.parametrize("scale", SCALES)
def test_a_later_years_line_equals_a_brute_force_search_on_outcomes_moved_to_this_prior_gpa(scale):
    ledger, models = trained(scale)
    past = graduates(ledger)
    lines = models["roadmap/2/personal"].lines
    results = year_results(past, 2)
    slope, _ = LinearRegression().fit(np.column_stack([results.prior, results.average]), results.final).coef_
    for target, prior in zip(
        targets(past)[1:4], np.quantile(results.prior, [0.3, 0.4, 0.7]) + 1e-4, strict=True
    ):
        moved = results.final + slope * (prior - results.prior)
        reached = (moved >= ledger.policy.merit(float(target))).tolist()
        averages = [Fraction(average).limit_denominator(10**6) for average in results.average]
        assert counted(lines.line(target, prior)) == brute_force(ledger.policy, averages, reached)


def test_a_better_prior_gpa_never_raises_the_line_and_a_higher_target_never_lowers_it():
    lines = trained()[1]["roadmap/3/personal"].lines
    found = [[lines.line(Decimal(t) / 10, prior) for t in range(24, 38)] for prior in np.arange(2, 4, 0.1)]
    table = np.array([[line.at_least if line else 5 for line in row] for row in found])
    assert (np.diff(table, axis=0) <= 0).all()
    assert (np.diff(table, axis=1) >= 0).all()
    assert len(np.unique(table)) > 20


def test_a_student_is_held_to_the_line_of_their_gpa_at_the_end_of_the_year_before():
    ledger, models = trained()
    roadmap = models["roadmap/2/personal"]
    then = as_of(StudentLedger(graduates(ledger).ledger.records.take([0])), 1)
    assert advise(roadmap, then, Decimal(3)).line == roadmap.lines.line(Decimal(3), float(then.gpa()))


def test_a_line_is_scored_both_ways_on_other_students():
    averages = np.repeat([2.0, 3.0], 10)
    lines = fit_lines(
        YearResults(prior=np.full(20, np.nan), average=averages, final=averages), PRESETS["4.0"]
    )
    unseen = YearResults(
        prior=np.full(5, np.nan), average=np.array([2.01, 3, 3, 2, 2]), final=np.array([3, 3.5, 2.9, 3, 2])
    )
    score = score_line(lines, unseen, Decimal(3))
    assert (score.met, score.reached, score.reached_without) == (3, 2, 1)
    assert (score + score).got_there == (score + score).covered == 2 / 3


def evenly_spread_lines():
    """A hundred students with averages from 1.00 to 3.97, each of whom ended on their average."""
    averages = 1 + 0.03 * np.arange(100)
    return fit_lines(
        YearResults(prior=np.full(100, np.nan), average=averages, final=averages), PRESETS["4.0"]
    )


def said_of(target):
    roadmap = replace(trained()[1]["roadmap/1/courses"], lines=evenly_spread_lines())
    return line_sentences(advise(roadmap, None, Decimal(target)))


def test_a_bare_pass_is_not_offered_where_those_who_only_passed_fell_short():
    assert said_of("1.5") == [
        "Average better than 1.50 this year: near it, about half graduated with 1.50.",
        "83 of 100 past students who averaged 0.70 or better graduated with 1.50 or better; "
        "nobody got there without it.",
        "Most who met that average were well clear of it.",
    ]


def test_a_pass_is_offered_where_it_was_enough():
    assert said_of("0.9") == [
        "Keep a passing average of 0.70 or better this year: nearly all who did graduated with 0.90.",
        "100 of 100 past students who met it graduated with 0.90 or better; nobody got there without it.",
    ]


def test_lines_that_ask_only_for_a_pass_can_be_left_out_of_a_score():
    lines = evenly_spread_lines()
    assert score_line(lines, lines.past, Decimal("1.5")).met == 100
    assert score_line(lines, lines.past, Decimal("1.5"), above_a_pass=True) == Score()
    assert score_line(lines, lines.past, Decimal(3), above_a_pass=True).met == 41
