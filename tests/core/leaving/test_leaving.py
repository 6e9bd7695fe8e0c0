import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier

from core.errors import NotEnoughHistory
from core.leaving.attended import Attended
from core.leaving.calendars import calendars
from core.leaving.card import trial
from core.leaving.cases import Cases, Moment, past_cases, present_cases
from core.leaving.features import feature_table
from core.leaving.fitting import BOOSTING, TREES_SHARE, fit_leaving, fit_scorer, history
from core.leaving.model import LeavingModel
from core.leaving.outcome import who_left
from core.leaving.wording import facts
from core.plain import from_json, to_json
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.terms import term_time
from core.records.timeline import rewind
from core.simulate import simulate
from tests.build import as_term_results, records_of

TERMS = ["Fall 2020", "Spring 2021", "Fall 2021", "Spring 2022", "Fall 2022"]


def attending(patterns, extra=(), **statuses):
    """An x in a student's pattern is a term with one B, and a ? is one with no grade yet."""
    rows = [
        (student, f"C{n}", "B" if sign == "x" else "", 3, TERMS[n])
        for student, pattern in patterns.items()
        for n, sign in enumerate(pattern)
        if sign != "."
    ]
    records = records_of([*rows, *extra])
    status = np.array([statuses.get(student, Status.ENROLLED) for student in records.students.id])
    return Ledger(replace(records, students=replace(records.students, status=status)))


def attended(ledger):
    return Attended.of(ledger, calendars([ledger])[ledger.records.program.name])


@cache
def university():
    return [Ledger(simulate(name, 900, seed, prefix=name)) for seed, name in enumerate("AB")]


@cache
def model():
    return fit_leaving(university())


def test_leaving_is_two_regular_terms_with_no_course_no_degree_and_no_other_program():
    patterns = {
        "stays": "xxxxx",
        "misses one": "x.xxx",
        "misses two": "x..xx",
        "summer only": "x",
        "graduate": "x",
        "mover": "x",
        "not begun": ".xxxx",
    }
    summer = [("summer only", "S", "B", 3, "Summer 2021")]
    ledger = attending(patterns, summer, graduate=Status.GRADUATED, mover=Status.MOVED)
    left = who_left([ledger], term_time("Fall 2020"))
    assert {student for student in left if left[student]} == {"misses two", "summer only"}
    assert left.keys() == patterns.keys() - {"not begun"}


def test_the_outcome_is_unknown_until_both_later_terms_have_closed():
    ledger = attending({"a": "xxxx?", "b": "xxxx?", "c": "xx"})
    assert who_left([ledger], term_time("Spring 2021")) == {"a": False, "b": False, "c": True}
    assert who_left([ledger], term_time("Fall 2021")) == {}


@pytest.mark.parametrize(("pattern", "learned_from"), [("xx..", [1]), ("xx....", [1, 2])])
def test_a_senior_is_learned_from_only_once_a_degree_has_had_time_to_arrive(pattern, learned_from):
    later = [("other", "X", "B", 3, "Spring 2023")] if len(pattern) > len(TERMS) else []
    records = attending({"senior": pattern, "other": "x" * min(len(pattern), len(TERMS))}, later).records
    program = replace(
        records.program, credits_to_graduate=Decimal(6), given=frozenset({"credits_to_graduate"})
    )
    terms = attended(Ledger(replace(records, program=program)))
    cases, _ = past_cases(terms, Moment.FINISHED)
    own = records.students.id[terms.student[cases.rows]] == "senior"
    assert (terms.so_far.earned[cases.rows[own]] / 3).tolist() == learned_from


def test_each_enrolled_student_is_asked_about_at_the_moment_that_they_are_in():
    ledger = attending(
        {"away": "xxx", "done": "xxxx", "new": "....?", "open": "xxxx?", "gone": "x"}, gone=Status.LEFT
    )
    terms = attended(ledger)
    asked = {
        moment: ledger.records.students.id[terms.student[cases.rows]].tolist()
        for moment, cases in present_cases(terms).items()
    }
    assert asked == {Moment.FINISHED: ["done"], Moment.TAKING: ["open"], Moment.AWAY: ["away"]}


@pytest.mark.parametrize("moment", Moment)
def test_past_outcomes_equal_a_count_by_hand(moment):
    terms = attended(university()[0])
    cases, left = past_cases(terms, moment)
    status = terms.ledger.records.students.status
    assert 0 < left.sum() < len(left)
    for row, asked, has_left in zip(cases.rows, cases.asked, left, strict=True):
        own = set(terms.number[terms.student == terms.student[row]].tolist())
        has_degree = status[terms.student[row]] == Status.GRADUATED and max(own) <= asked
        assert has_left == (not own & {asked + 1, asked + 2} and not has_degree)
        assert (asked in own) == (moment != Moment.AWAY)


def test_features_of_a_past_term_do_not_change_with_what_came_later():
    whole = attended(university()[0])
    records = whole.ledger.records
    earlier = records.program.term_times[records.attempts.term] <= term_time("Spring 2022")
    then = Attended.of(rewind(whole.ledger, earlier), whole.calendar)
    same = np.flatnonzero(whole.number <= then.number.max())
    assert 0 < len(same) < len(whole)
    np.testing.assert_array_equal(
        feature_table(whole, Cases(same, whole.number[same])),
        feature_table(then, Cases(np.arange(len(then)), then.number)),
    )


def test_the_stored_trees_give_what_scikit_learn_gives_and_the_chances_add_up():
    past = history([attended(ledger) for ledger in university()], Moment.FINISHED)
    scorer = fit_scorer(past.table, past.left)
    theirs = GradientBoostingClassifier(**BOOSTING).fit(past.table, past.left).decision_function(past.table)
    ours = sum(tree.values(past.table) for tree in scorer.trees) / TREES_SHARE
    assert np.ptp(ours - theirs) < 1e-9
    assert scorer.chances(past.table).sum() == pytest.approx(past.left.sum())


def test_only_the_enrolled_get_a_chance_and_it_survives_storage():
    ledger = university()[0]
    chances = from_json(to_json(model()), LeavingModel).chances(ledger)
    enrolled = ledger.records.students.status == Status.ENROLLED
    np.testing.assert_array_equal(chances, model().chances(ledger))
    assert np.isnan(chances[~enrolled]).all()
    assert np.isfinite(chances[enrolled]).mean() > 0.6
    assert model().card.trial.everyone.auc > 0.7


def test_term_results_alone_are_enough():
    ledgers = [Ledger(as_term_results(ledger.records)) for ledger in university()]
    assert fit_leaving(ledgers).card.trial.everyone.auc > 0.7


def test_too_little_history_is_said_in_words():
    with pytest.raises(NotEnoughHistory, match="There are 1 and 4"):
        fit_leaving([attending({"a": "xxxxx", "b": "xx"})])
    with pytest.raises(NotEnoughHistory, match="dated terms"):
        fit_leaving([Ledger(records_of([("a", "C", "B", 3)]))])


def test_the_reason_is_given_in_facts():
    rows = [("a", f"F{n}", "D", 6, "Fall 2020") for n in range(5)]
    rows += [("a", "S1", "D", 6, "Spring 2021"), ("a", "S2", "W", 9, "Spring 2021")]
    terms = attended(Ledger(records_of(rows)))
    assert facts(terms, present_cases(terms)[Moment.FINISHED]) == [
        "Earned 6 of 15 credits in Spring 2021, and the load has halved from 30."
    ]


def test_the_facts_tell_of_a_return_after_a_term_away():
    terms = attended(attending({"back": "xx.?", "a": "xxx?", "b": "xxx?"}))
    said = facts(terms, present_cases(terms)[Moment.TAKING])
    assert "Earned 3 of 3 credits in Spring 2021, and is now back after 1 term away." in said


def test_a_weak_gpa_is_told_where_the_latest_term_was_ordinary():
    grades = {"weak": "DB", "a": "BB", "b": "BB", "c": "BB", "d": "BB"}
    rows = [(s, f"C{n}", grade, 3, TERMS[n]) for s, own in grades.items() for n, grade in enumerate(own)]
    terms = attended(Ledger(records_of(rows)))
    assert set(facts(terms, present_cases(terms)[Moment.FINISHED])) == {
        "Earned 3 of 3 credits in Spring 2021.",
        "Earned 3 of 3 credits in Spring 2021, and the GPA is in the program's weakest quarter.",
    }


def test_a_small_group_is_hidden_and_cannot_be_had_by_subtraction():
    groups = np.array(["a"] * 30 + ["b"] * 15 + ["c"] * 5, dtype=object)
    chances = np.linspace(1, 0, 50)
    found = trial(chances, chances, left=np.arange(50) < 3, ids=np.arange(50).astype(object), groups=groups)
    assert (list(found.groups), found.small_groups) == (["a"], 2)
    assert (found.groups["a"].listed, found.groups["a"].found, found.groups["a"].auc) == (5, 3, 1)


def test_asking_for_chances_imports_no_scikit_learn():
    code = "import sys, core.leaving.model; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
