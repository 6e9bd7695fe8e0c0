from decimal import Decimal

import pytest

from core.errors import GradepathError
from core.lab.models import LEARNERS
from core.lab.setup import LABELS, Setup, parse_cuts


@pytest.mark.parametrize("text", ["2,2.5,3", " 2, 2.5  3 ", "2; 2,5; 3"])
def test_cuts_are_read_as_people_type_them(text):
    assert parse_cuts(text) == (2, Decimal("2.5"), 3)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"cuts": parse_cuts("6,5,7,5")}, "in order"),
        ({"cuts": parse_cuts("nan")}, "each a number"),
        ({"cuts": parse_cuts("2,3"), "outcome": "high-low"}, "one cut"),
        ({"cuts": parse_cuts("2"), "outcome": "completion"}, "no cuts"),
        ({"models": ()}, "at least one model"),
        ({"models": ("oracle",)}, "no model named"),
        ({"trees": 10**6}, "trees from 10 to 2,000"),
    ],
)
def test_a_bad_choice_is_named(choices, message):
    with pytest.raises(GradepathError, match=message):
        Setup(1, **choices)


def test_every_model_has_a_name_and_a_learner():
    assert set(LEARNERS) == set(LABELS)


@pytest.mark.parametrize(
    ("text", "outcome", "cuts"),
    [
        ("7,5", "class", "7.5"),
        ("3,5", "class", "3.5"),
        ("7,25", "class", "7.25"),
        ("2,5", "high-low", "2.5"),
        ("6,5 7,5", "class", "6.5 7.5"),
        ("6,5, 7,5, 9", "class", "6.5 7.5 9"),
        ("6,8", "class", "6 8"),
        ("7, 5", "class", "7 5"),
        ("80,60", "class", "80 60"),
        ("6,7,8,9", "class", "6 7 8 9"),
    ],
)
def test_a_decimal_comma_does_not_part_two_cuts(text, outcome, cuts):
    assert parse_cuts(text, outcome) == tuple(map(Decimal, cuts.split()))


def test_a_setup_is_named_for_what_is_unusual_in_it():
    assert Setup(2).particulars() == []
    unusual = Setup(2, cuts=(Decimal("7.5"),), models=("svm",), predictors=("A", "B", "C"), seed=4)
    assert unusual.particulars() == ["cut at 7.5", "Support vector machine", "3 predictors", "seed 4"]
