"""What the preview says, and that the import does no other."""

from dataclasses import replace

import pytest

from app.services import history, imports
from app.services.curriculum import set_policy
from core.intake.choices import Mapping
from core.records.presets import PRESETS
from tests.core.intake.test_parts import LECTURE_LAB, TOPICS
from tests.files import choices_of, gpa, plain, read, stored, table_of, upload

GRADES = (
    "id,course,grade,credits,term\n1,MAT211,A,3,Fall 2023\n1,CHM211,C,3,Spring 2024\n1,ART211,C,3,Spring 2024"
)


def file(content, **options):
    return imports.Upload("grades.csv", table_of(content), choices_of(**options))


def notes(summary):
    return " ".join([*summary.notes, *(note for program in summary.programs for note in program.notes)])


def test_a_change_of_credits_says_so_and_the_terms_are_shown_in_order(admin):
    upload(admin, GRADES)
    summary = imports.preview(admin, file(GRADES.replace("A,3", "A,4")))
    [change] = summary.programs[0].corrections
    assert (change.was, change.now) == ("A, 3 credits", "A, 4 credits")
    assert "The GPA of 1 student changes" in notes(summary)
    assert "earliest first: Fall 2023, Spring 2024" in notes(summary)


def test_a_roster_a_catalogue_and_a_policy_say_what_they_change(admin):
    upload(admin, GRADES, repeats="best", marks={"WF": "0"})
    assert "advisor of 1 student" in notes(imports.preview(admin, file("id,advisor\n1,Lee")))
    catalogue = notes(imports.preview(admin, file("course,credits\nMAT211,4\nBIO101,3")))
    assert "credits of 1 course" in catalogue and "Adds 1 course: “BIO101”" in catalogue
    policy = notes(imports.preview(admin, file(GRADES, scale="4.3")))
    assert all(part in policy for part in ("repeats from best to latest", "A+ from 4.0 to 4.3", "WF from 0"))


def test_an_import_stops_if_the_records_changed_since_its_preview(admin):
    previewed = imports.preview(admin, file(GRADES))
    upload(admin, GRADES.replace(",A,", ",B,"))
    with pytest.raises(imports.PreviewOutdated):
        imports.import_file(admin, file(GRADES), previewed=previewed)
    assert gpa(stored(admin)) == "2.33"


def test_remembered_answers_are_shown_and_go_with_an_undo_or_on_request(admin):
    roster = "id,status\n1,LOA"
    upload(admin, roster, words={"LOA": "left"})
    assert "“LOA” means left" in notes(imports.preview(admin, file(roster)))
    with pytest.raises(Exception, match="“LOA” is not known"):
        imports.preview(admin, file(roster, forget=True))
    history.undo(admin)
    assert imports.remembered_mapping(admin, table_of(roster)) == Mapping()


def test_a_change_of_rounding_counts_the_printed_gpas(admin):
    upload(admin, GRADES)
    assert set_policy(admin, "Test", replace(PRESETS["4.0"], rounding="round")) == 1


@pytest.mark.parametrize("content", [LECTURE_LAB, TOPICS])
def test_sections_titles_and_parts_survive_the_database_and_an_undo(admin, content):
    expected = read(content)
    upload(admin, content)
    upload(admin, GRADES)
    history.undo(admin)
    assert (plain(stored(admin)), gpa(stored(admin))) == (plain(expected), gpa(expected))
