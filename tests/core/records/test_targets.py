from decimal import Decimal

import pytest

from core.errors import GradepathError
from core.records.presets import PRESETS
from core.records.targets import read_target


@pytest.mark.parametrize("text", ["Sehr gut", "sehr GUT ", "1,5", "1.50"])
def test_a_target_is_a_number_or_a_class_in_any_case(text):
    assert read_target(PRESETS["german"], text) == Decimal("1.5")


@pytest.mark.parametrize("text", ["0.9", "5.1", "nan", "inf"])
def test_a_target_off_the_scale_is_refused(text):
    with pytest.raises(GradepathError, match="off the scale"):
        read_target(PRESETS["german"], text)


def test_a_word_that_names_no_class_is_answered_with_the_classes():
    with pytest.raises(GradepathError, match="nor one of Sehr gut"):
        read_target(PRESETS["german"], "First")
