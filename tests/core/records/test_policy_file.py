from decimal import Decimal

import pytest

from core.errors import GradepathError
from core.intake.example import example_lines, try_policy
from core.records.policy_file import read_policy, write_policy
from core.records.presets import PRESETS

FILE = """passing = 1.0
credit_only = ["P", "S"]
repeats = "best"
year_weights = [0, 2, 3]
[grades]
"A" = 4
"B+" = 3.33
F = 0
"""


def test_a_policy_files_numbers_are_exact():
    policy = read_policy(FILE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (policy.grades["B+"], policy.repeats, policy.year_weights) == (Decimal("3.33"), "best", (0, 2, 3))


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_survives_being_written_and_gives_an_example(name):
    policy = read_policy(write_policy(PRESETS[name]).encode())
    assert policy == PRESETS[name]
    assert policy.span[0] < try_policy(policy, example_lines(policy)).gpa < policy.span[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FILE.replace("repeats", "repeat"), "unknown key, “repeat”. Did you mean repeats"),
        (FILE.replace("best", "newest"), "“newest”. Choose from: latest, best"),
        (FILE.replace("1.0", "4.5"), "which no mark"),
        (FILE + "decimals = 3", "decimals stands below"),
        (FILE.replace('"B+"', "B+"), "need quotes"),
        (FILE.replace("passing = 1.0", ""), "passing"),
        (FILE.replace("1.0", "nan"), "numbers from 0"),
        (FILE.replace('"P"', '"a"'), "A has more than one meaning"),
    ],
)
def test_a_faulty_policy_file_names_its_fault(text, message):
    with pytest.raises(GradepathError, match=message):
        read_policy(text.encode())


def test_a_policy_may_list_only_marks_that_pass():
    policy = read_policy(FILE.replace("F = 0", "").encode())
    assert (policy.passing, policy.span) == (1, (Decimal("3.33"), 4))
