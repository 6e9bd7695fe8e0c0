import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from app.services import notes
from core.records.changes import changes_between
from core.records.joining import joined, restated
from core.records.presets import PRESETS
from core.simulate import simulate
from db import erasure, people
from db.schema import all_tables
from tests.build import as_term_results, store
from tests.files import gpa, plain, stored, upload

GRADES = """
    id,course,grade,credits,term
    007,MAT211,"2,0","2,5",Fall 2023
    007,CHM211,,,Spring 2024
    008,MAT211,1.3,,
"""


def run(db, statement):
    with db.write() as connection:
        result = connection.execute(text(statement))
        return result.all() if result.returns_rows else None


def test_the_grades_view_has_one_readable_row_per_attempt(admin):
    upload(admin, GRADES, scale="german")
    assert run(admin.db, "SELECT * FROM grades ORDER BY student_id, course") == [
        ("007", "Test", "CHM211", "Spring 2024", "", 2.5),
        ("007", "Test", "MAT211", "Fall 2023", "2.0", 2.5),
        ("008", "Test", "MAT211", None, "1.3", 2.5),
    ]
    with pytest.raises(Exception, match=r"cannot (modify|delete from).*view"):
        run(admin.db, "DELETE FROM grades")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE attempts SET course_no = 99",
        "UPDATE attempts SET term_no = 99",
        "UPDATE attempts SET student_no = student_no + 99",
        "UPDATE attempts SET credit_units = -1",
        "DELETE FROM courses",
        "DELETE FROM terms",
        "UPDATE courses SET code = 'SAME'",
        "UPDATE notes SET student_id = 'nobody'",
    ],
)
def test_the_database_itself_refuses_what_would_orphan_or_spoil_a_row(admin, statement):
    upload(admin, GRADES, scale="german")
    notes.add_note(admin, "007", "Test", "Met.", shared=True)
    with pytest.raises(IntegrityError):
        run(admin.db, statement)


def test_a_grade_repaired_in_sql_counts(admin):
    upload(admin, "id,course,grade\n1,MAT211,C")
    run(admin.db, "UPDATE attempts SET grade = 'b+'")
    assert gpa(stored(admin)) == "3.30"


@pytest.mark.parametrize("scale", ["4.0", "german"])
def test_any_change_of_students_and_attempts_loads_as_it_was_saved(admin, scale):
    everyone = simulate("Test", 40, policy=PRESETS[scale])
    random = np.random.default_rng(0)
    for _ in range(6):
        some = everyone.take(random.random(len(everyone)) < 0.8)
        some = replace(some, attempts=some.attempts.take(random.random(len(some.attempts)) < 0.97))
        store(admin.db, some)
        loaded = stored(admin)
        assert plain(loaded) == plain(some)
        assert loaded.program == some.program
        assert not changes_between(loaded, some).anything


def test_a_foreign_key_leads_from_every_column_that_names_a_student():
    for table in all_tables().sorted_tables:
        for column in table.columns:
            if column.name in ("student_id", "student_no") and table.name != "students":
                assert column.foreign_keys, f"erasure would not find {column}"
            if column.name.endswith("_by"):
                assert column.info, f"erasure would not find {column}"


def test_erasure_follows_a_key_whatever_its_column_is_called(admin):
    upload(admin, GRADES, scale="german")
    run(admin.db, "CREATE TABLE prizes (winner VARCHAR REFERENCES people (id) ON DELETE CASCADE)")
    run(admin.db, "INSERT INTO prizes VALUES ('007'), ('008')")
    with admin.db.write() as connection:
        assert len(erasure.rows_about(connection, "007")["attempts"]) == 2
        erasure.erase(connection, "007", strike=(), by="admin")
        assert people.known(connection, ["007", "008"]) == {"008"}
    assert (
        run(admin.db, "SELECT * FROM prizes") == run(admin.db, "SELECT student_id FROM grades") == [("008",)]
    )


def test_the_manuals_query_and_repair_run(admin):
    upload(admin, "id,course,grade\n1,MAT211,F\n2,MAT211,B\n2,CHM211,A", program="Physics")
    manual = (Path(__file__).parents[2] / "docs" / "database.md").read_text()
    query, repair = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    assert run(admin.db, query) == [("Physics", "MAT211", 2, 1), ("Physics", "CHM211", 1, 0)]
    run(admin.db, "UPDATE courses SET title = 'Repaired'")
    run(admin.db, repair)
    assert stored(admin, "Physics").program.courses[0].title == "Repaired"


def test_term_results_load_in_their_places_among_the_courses(admin):
    courses = simulate("Test", 30)
    results = as_term_results(courses)
    both = joined(courses.program, [courses.take(np.arange(15)), results.take(np.arange(15, 30))])
    late = both.attempts.term > 12
    both = replace(both, attempts=both.attempts.take(both.is_term_result | ~late))
    mixed = restated(results.take(np.arange(15)), both.program)
    extra = mixed.attempts.take(mixed.attempts.term % 3 == 0)
    merged = both.attempts.followed_by(extra)
    both = replace(
        mixed, students=both.students, attempts=merged.take(np.lexsort((merged.term, merged.student)))
    )
    store(admin.db, both)
    assert not changes_between(stored(admin), both).anything
    assert len(run(admin.db, "SELECT * FROM grades")) == np.count_nonzero(~both.is_term_result)


def test_an_attempt_added_in_sql_takes_its_place_in_time(admin):
    upload(admin, "id,course,grade,term\n1,A101,B,Fall 2020\n1,A102,F,Spring 2021\n1,A102,A,Fall 2021")
    columns = "program_no, student_no, position, course_no, term_no, grade, repeat_flag"
    run(admin.db, f"INSERT INTO attempts ({columns}) VALUES (1, 1, 99, 2, 1, 'D', 0)")
    assert gpa(stored(admin)) == "3.50"
