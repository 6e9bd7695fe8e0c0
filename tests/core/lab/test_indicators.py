from dataclasses import replace

import numpy as np
import pytest

from core.lab.indicators import find_indicators
from core.lab.sample import draw_sample
from core.lab.setup import Setup
from core.lab.splits import random_split
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.timeline import as_of
from tests.build import listed_course, records_of
from tests.core.lab.samples import scored, simulated


def indicators(ledger, outcome="class"):
    sample, _ = draw_sample(ledger, Setup(1, outcome))
    halves = random_split(sample.y, 50, 0)
    return find_indicators(sample, halves, outcome), sample, halves


def marks(rows, *courses):
    return Ledger(records_of(rows, PRESETS["0-100"], [listed_course("MS-121"), *courses]))


@pytest.fixture(scope="module")
def warning():
    rows = [(f"{n:03}", "MS-121", ["55", "62", "63", "75", "95"][n % 5]) for n in range(200)]
    records = marks(rows).records
    people = scored(np.resize([65, 65, 75, 75, 95], 200), "0-100").records.students
    return indicators(Ledger(replace(records, students=people)))[0][0]


def test_a_planted_mark_is_found_and_worded_as_the_paper_words_it(warning):
    assert warning.name == "Early warning: under 63 in MS-121 in year 1"
    assert (warning.unseen, warning.caught, warning.right) == (100, 40, 40)


def test_a_rule_catches_neither_the_mark_itself_nor_a_gap_nor_a_good_retake(warning):
    rows = [("a", "MS-121", "62.9"), ("b", "MS-121", "63"), ("c", "OTHER", "10")]
    rows += [("d", "MS-121", "20"), ("d", "MS-121", "80")]
    assert warning.catches(marks(rows)).tolist() == [True, False, False, False]


def test_a_rule_follows_a_renamed_course(warning):
    renamed = [listed_course("MS-121", same_as="NEW"), listed_course("NEW")]
    assert warning.catches(marks([("a", "NEW", "50"), ("b", "NEW", "70")], *renamed)).tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize("scale", ["4.0", "german"])
def test_warnings_catch_the_weak_and_honours_the_strong_as_counted_on_the_unseen_half(scale):
    rules, sample, halves = indicators(simulated(scale=scale))
    assert {rule.kind for rule in rules} == {"warning", "honours"}
    for rule in rules:
        caught = rule.catches(as_of(graduates(simulated(scale=scale)).ledger, 1))
        assert caught[halves.test].sum() == rule.caught
        assert (sample.value[caught].mean() > sample.value.mean()) == (rule.kind == "honours")


def test_completion_gives_only_warnings():
    assert {rule.kind for rule in indicators(simulated(1500), "completion")[0]} == {"warning"}
