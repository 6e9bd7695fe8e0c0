"""Registrars' files whose repeats, flags and credits are easy to misread, by command."""

import json
from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "cases"


@pytest.mark.parametrize(
    ("name", "options", "student", "expected"),
    [
        ("repeat-flag", (), "S1", ("3.33", 9)),
        ("lecture-lab", (), "S1", ("1.85", 4)),
        ("two-sections", (), "S1", ("3.00", 9)),
        ("repeatable-ensemble", (), "S1", ("3.15", 13)),
        ("backlog", ("--policy", CASES / "backlog.toml"), "21X02", ("4.36", 7)),
        (
            "uk-placement",
            ("--policy", CASES / "uk-placement.toml", "--map", "year=Level"),
            "U1",
            ("69.0", 360),
        ),
    ],
)
def test_the_gpa_and_the_credits_are_the_registrars(gradepath, name, options, student, expected):
    assert gradepath("import", CASES / f"{name}.csv", "--program", "P", *options).exit_code == 0
    found = json.loads(gradepath("transcript", "--student", student, "--json").stdout)
    assert (found["gpa"], found["earned_credits"]) == expected


def test_the_answer_about_a_course_is_remembered(gradepath, tmp_path):
    file = tmp_path / "grades.csv"
    file.write_text("id,term,course,grade\n1,Fall 2022,MUS150,C\n1,Fall 2023,MUS150,C\n1,Fall 2024,MUS150,B")
    assert "--retaken COURSE" in gradepath("import", file, "--program", "P").stderr
    assert "Stored." in gradepath("import", file, "--program", "P", "--retaken", "MUS150").stdout
    assert "Nothing changed." in gradepath("import", file, "--program", "P").stdout


def test_what_a_date_in_place_of_a_term_means_is_asked_once(gradepath, tmp_path):
    file = tmp_path / "grades.csv"
    file.write_text("id,term,course,grade\n1,Fall 2023,MAT101,F")
    gradepath("import", file, "--program", "P")
    file.write_text("id,term,course,grade\n1,2024-01-15,MAT101,A")
    assert "--term-dates start" in gradepath("import", file).stderr
    assert "Stored." in gradepath("import", file, "--term-dates", "start").stdout
    assert "Nothing changed." in gradepath("import", file).stdout
    assert "Spring 2024" in gradepath("transcript", "--student", "1").stdout
