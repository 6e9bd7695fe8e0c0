import json

import pytest

from tests.build import real_file
from tests.files import gpa, stored


@pytest.fixture
def file(tmp_path):
    def write(text, name="grades.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "options", "students", "grades"),
    [
        ("cs-letter-grades.csv", (), 571, 22986),
        ("ufcg-transcripts.csv", ("--scale", "0-10", "--repeats", "all"), 412, 16751),
        ("midfield-courses.csv", (), 150, 5812),
        ("midfield-scores.csv", ("--score", "sat_math"), 2256, 0),
        ("portalegre-outcomes.csv", ("--score", "Admission grade", "--map", "group=Gender"), 4424, 0),
    ],
)
def test_real_files_import_unedited(gradepath, name, options, students, grades):
    result = json.loads(gradepath("import", real_file(name), "--program", "P", "--json", *options).stdout)
    assert (result["students"], result["grades"], result["skipped"]) == (students, grades, [])


def test_a_policy_a_catalogue_and_a_mapping_come_from_the_options(gradepath, admin, file):
    policy = file(
        'passing = 1\ndecimals = 3\nrounding = "round"\n[grades]\nA = 4\nAB = 3.5\nF = 0', "policy.toml"
    )
    catalogue = file("course,credits\nMAT211,1\nCHM211,2", "courses.csv")
    grades = file("who,course,got\n1,MAT211,A\n1,CHM211,AB\n1,PHY211,X\n,PHY211,A")
    options = ("--policy", policy, "--catalogue", catalogue, "--map", "student_id=who", "--map", "grade=got")
    result = gradepath("import", grades, "--program", "Test", *options, "--mark", "X=ignored", "--json")
    assert json.loads(result.stdout)["skipped"] == [{"row": 5, "reason": "No student ID"}]
    assert gpa(stored(admin)) == "3.667"


@pytest.mark.parametrize(
    ("mark", "option"), [("7.5", "--scale NAME"), ("A\n1,CHM211,WF", "--mark X=ignored")]
)
def test_a_question_names_the_option_that_answers_it(gradepath, file, mark, option):
    result = gradepath("import", file(f"id,course,grade\n1,MAT211,{mark}"), "--program", "P", "--json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert option in result.stderr


def test_a_dry_run_stores_nothing_and_undo_takes_an_import_back(gradepath, file):
    grades = file("student_id,course,grade\n007,MAT211,A")
    assert "nothing was stored" in gradepath("import", grades, "--program", "P", "--dry-run").stdout
    assert gradepath("undo").exit_code == 1
    gradepath("import", grades, "--program", "P")
    assert gradepath("export", "--program", "P").stdout.split() == grades.read_text().split()
    assert gradepath("undo").exit_code == 0
    assert gradepath("export", "--program", "P").exit_code == 1


def test_unmapped_cells_skipped_rows_and_a_students_file_name_never_reach_the_database(
    gradepath, file, tmp_path
):
    content = (
        "id,SSN,Birth date,course,grade\n1,900112222,1999-03-04,MAT211,A\nSECRET9,900113333,1999-03-04,,A"
    )
    assert gradepath("import", file(content, "SECRET8.csv"), "--program", "P").exit_code == 0
    data = b"".join(path.read_bytes() for path in tmp_path.glob("test.db*"))
    assert b"MAT211" in data
    assert not any(text in data for text in (b"90011", b"1999-03", b"SECRET"))
