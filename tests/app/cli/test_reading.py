import os
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from core.intake import limits
from core.records.ledger import Ledger
from core.records.units import UNIT
from tests.files import gpa, grades, stored

CASES = Path(__file__).parents[2] / "cases"
WINTERS = "Winter 2022,Summer 2023,Winter 2023,Summer 2024"


@pytest.mark.parametrize(
    ("case", "options", "right", "credits"),
    [
        ("maymester", (), "3.50", 6),
        ("maymester", ("--term-order", "Maymester 2024"), "3.50", 6),
        ("winter-session-words", ("--term-order", WINTERS), "3.33", 9),
        ("academic-year", ("--academic-year", "starts"), "4.00", 3),
        ("exam-date", (), "4.00", 3),
        ("dates-dmy", (), "4.00", 3),
        ("dates-2011", (), "4.00", 3),
        ("peoplesoft-query", (), "1.71", 3),
        ("german-blank", ("--scale", "german"), "1.6", 25),
    ],
)
def test_a_registrars_export_gives_the_right_gpa_and_again_no_change(
    gradepath, admin, case, options, right, credits
):
    command = ("import", CASES / f"{case}.csv", "--program", "Test", *options)
    assert "Stored." in gradepath(*command).stdout
    records = stored(admin)
    assert (gpa(records), Ledger(records).earned_credits[0]) == (right, credits * UNIT)
    assert "Nothing changed." in gradepath(*command).stdout


def test_only_the_enrolled_course_of_a_peoplesoft_export_is_in_progress(gradepath, admin):
    gradepath("import", CASES / "peoplesoft-status.csv", "--program", "Test")
    records = stored(admin)
    assert (gpa(records), [course for course, grade in grades(records) if not grade]) == (
        "4.00",
        ["MATH 104"],
    )


def test_an_answer_about_the_calendar_is_asked_for_once(gradepath):
    command = ("import", CASES / "academic-year.csv", "--program", "Test")
    assert "--academic-year starts" in gradepath(*command).stderr
    gradepath(*command, "--academic-year", "ends")
    assert "Nothing changed." in gradepath(*command).stdout


def test_piped_input_is_held_to_the_limit(gradepath, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    written = []

    def write():
        with suppress(BrokenPipeError), pipe.open("wb") as file:
            written.extend(file.write(b"1,MAT101,A\n" * 1000) for _ in range(1000))

    writer = threading.Thread(target=write)
    writer.start()
    assert "more than 1,000 bytes" in gradepath("import", pipe, "--program", "Test").stderr
    writer.join()
    assert len(written) < 1000
