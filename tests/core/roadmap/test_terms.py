from decimal import Decimal
from functools import cache

import numpy as np

from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.timeline import as_of
from core.roadmap import wording
from core.roadmap.routes import advise
from core.roadmap.terms import term_keys, term_merits, term_name
from core.roadmap.training import train_roadmaps
from tests.build import as_term_results, records_of
from tests.core.roadmap.trained import trained


@cache
def term_results():
    ledger = Ledger(as_term_results(trained()[0].records))
    return ledger, train_roadmaps(ledger, {})


def test_terms_count_from_each_students_entry_and_a_half_graded_one_has_no_gpa_yet():
    rows = [
        ("early", "X", "A", 3, "Fall 2020"),
        ("early", "Y", "C", 1, "Fall 2020"),
        ("early", "Z", "B", 3, "Spring 2021"),
        ("late", "X", "C", 3, "Spring 2021"),
        ("late", "Y", "A", 3, "Fall 2021"),
        ("late", "Z", "", 3, "Fall 2021"),
    ]
    np.testing.assert_equal(term_merits(Ledger(records_of(rows)), 1), [[3.5, 3], [2, np.nan]])


def test_term_results_give_roadmaps_that_fork_on_that_years_terms():
    _, models = term_results()
    assert set(models["roadmap/1/courses"].asked) == {"term_gpa_1", "term_gpa_2"}
    assert set(models["roadmap/2/personal"].asked) == {"term_gpa_3", "term_gpa_4"}


def test_each_graduates_own_path_ends_in_the_leaf_that_counted_them():
    ledger, models = term_results()
    past = graduates(ledger).ledger
    roadmap = models["roadmap/1/courses"]
    leaves = [advise(roadmap, past.student(index), None).leaf for index in range(len(past.records))]
    assert [leaves.count(leaf) for leaf in roadmap.leaves] == [
        roadmap.nodes[n].students for n in roadmap.leaves
    ]


def test_a_route_asks_for_term_gpas_in_words_and_for_no_course():
    ledger, models = term_results()
    program = ledger.records.program
    advice = advise(models["roadmap/1/courses"], as_of(ledger.student(0), 0), Decimal("3.3"))
    root = advice.roadmap.splits[0]
    assert wording.fork_text(root, program) == f"{root.at_least.text} or better in term {root.on[-1]}"
    assert " in term " in wording.route_answer(advice, program, None)
    assert advice.routes[0].minimums == {}


def test_a_term_is_never_to_be_retaken():
    ledger, models = term_results()
    weakest = ledger.student(int(np.nanargmin(ledger.gpas)))
    advice = advise(models["roadmap/1/courses"], weakest, Decimal("3.5"))
    assert not advice.routes[0].meets_target
    assert advice.retake_routes == ()


def test_a_term_is_named_by_its_place_in_its_year():
    program = Program("Test", PRESETS["4.0"], seasons=(0.0, 0.4, 0.7))
    assert [term_name(key, program) for key in term_keys(program, 1)] == ["term 1", "term 2", "term 3"]
    assert term_name(term_keys(program, 2)[0], program) == "term 1 of year 2"
