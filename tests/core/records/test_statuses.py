from dataclasses import replace

import numpy as np
import pytest

from core.records.attendance import attendance
from core.records.inference import settle
from core.records.records import NOT_GIVEN, Records, Status
from core.simulate import simulate
from tests.files import read


def file(groups, dated=True, extra=""):
    """`groups` holds (students, entry year, courses taken), of a degree with five courses a term."""
    lines = ["id,course,grade,term,status"]
    for students, entry, taken in groups:
        for student, n in np.ndindex(students, taken):
            term = f"{'Spring' if n % 10 >= 5 else 'Fall'} {entry + (n + 5) // 10}" if dated else ""
            lines.append(f"{entry}-{taken}-{student},CS{n // 10 + 1}0{n % 10},B,{term},")
    return "\n".join([*lines, extra])


def statuses(records):
    found = {}
    for student, status in zip(records.students.id, records.students.status, strict=True):
        found.setdefault(student.rpartition("-")[0], set()).add(Status(status).word)
    return {group: " ".join(sorted(words)) for group, words in found.items()}


@pytest.mark.parametrize("dated", [True, False])
@pytest.mark.parametrize(
    "groups",
    [
        [(20, 2024, 10)],
        [(20, 2023, 20)],
        [(20, 2023, 20), (20, 2024, 10)],
        [(20, 2022, 30), (20, 2023, 20), (20, 2024, 10)],
        [(20, 2021, 35), (20, 2022, 25), (20, 2023, 15), (20, 2024, 5)],
    ],
)
def test_a_file_of_current_students_has_no_graduates(groups, dated):
    assert set(statuses(read(file(groups, dated))).values()) == {"enrolled"}


def test_a_few_who_left_do_not_set_the_length_of_the_degree():
    found = statuses(read(file([(20, 2022, 30), (20, 2023, 20), (20, 2024, 10), (3, 2021, 15)])))
    assert found == {"2022-30": "enrolled", "2023-20": "enrolled", "2024-10": "enrolled", "2021-15": "left"}


@pytest.mark.parametrize("dated", [True, False])
def test_a_student_with_a_tenth_of_the_degree_left_is_still_enrolled(dated):
    found = statuses(read(file([(20, 2017, 40), (3, 2021, 36), (3, 2021, 40), (9, 2025, 5)], dated)))
    del found["2025-5"]
    assert found == {"2017-40": "graduated", "2021-36": "enrolled", "2021-40": "graduated"}


def test_someone_who_stopped_years_ago_with_nearly_all_credits_has_graduated_unless_a_required_course_is_missing():
    grades = file([(20, 2017, 40), (2, 2016, 38), (2, 2016, 30), (20, 2023, 20)])
    assert statuses(read(grades))["2016-38"] == "left"
    found = statuses(read("course,required\nCS408,no\nCS409,no", read(grades)))
    assert (found["2016-38"], found["2016-30"]) == ("graduated", "left")


def test_a_handful_of_graduates_is_found_among_many_current_students():
    found = statuses(read(file([(4, 2018, 40), (60, 2023, 20), (60, 2024, 10)])))
    assert found == {"2018-40": "graduated", "2023-20": "enrolled", "2024-10": "enrolled"}


@pytest.mark.parametrize("dated", [True, False])
def test_partial_students_of_a_later_upload_are_enrolled_and_the_graduates_stay(dated):
    records = read(file([(2, 2023, 20), (2, 2024, 10)], dated), read(file([(20, 2017, 40)], dated)))
    assert statuses(records) == {"2017-40": "graduated", "2023-20": "enrolled", "2024-10": "enrolled"}


def test_courses_in_progress_keep_a_student_enrolled():
    records = read(file([(20, 2017, 40), (1, 2021, 40)], extra="2021-40-0,CS499,,Fall 2025,"))
    assert statuses(records)["2021-40"] == "enrolled"


def test_a_running_gpa_makes_no_graduate():
    assert read("id,MAT101,CHM101,CGPA\n1,A,B,3.5").students.status.tolist() == [Status.ENROLLED]


def test_one_student_marked_as_graduated_early_does_not_graduate_their_year():
    records = read(file([(20, 2017, 40), (5, 2023, 20)]))
    assert statuses(read("id,status\n2023-20-0,graduated", records))["2023-20"] == "enrolled graduated"


def test_a_catalogue_says_how_long_the_degree_is():
    def catalogue(courses):
        return read("course,credits\n" + "".join(f"CS{n // 10 + 1}0{n % 10},3\n" for n in range(courses)))

    assert statuses(read(file([(20, 2022, 30)]), catalogue(40))) == {"2022-30": "enrolled"}
    assert statuses(read(file([(20, 2023, 20)]), catalogue(20))) == {"2023-20": "graduated"}


def test_with_no_graduates_a_rare_elective_is_not_required():
    program = read(file([(20, 2024, 10)], extra="2024-10-0,ART101,P,Fall 2024,")).program
    assert [(c.code, c.pass_fail) for c in program.courses if not c.required] == [("ART101", True)]


def test_a_simulated_universitys_graduates_are_found_and_no_current_student_is_taken_for_one():
    truth = simulate("Test", 1500)
    courses = tuple(replace(course, given=frozenset()) for course in truth.program.courses)
    hidden = replace(truth.students, status_given=np.zeros(len(truth), dtype=bool))
    credits = truth.program.course_credits[truth.attempts.course]
    assert NOT_GIVEN not in credits
    records = Records(
        replace(truth.program, courses=courses), hidden, replace(truth.attempts, credits=credits)
    )
    found, real = settle(records).students.status == Status.GRADUATED, truth.students.status
    has_stopped = attendance(truth).stopped
    assert found[(real == Status.GRADUATED) & has_stopped].all()
    assert not found[real == Status.ENROLLED].any()


@pytest.mark.parametrize(
    "catalogue", ["course,credits,required\nCS100,3,yes", "course,title\nCS100,Programming"]
)
def test_saying_something_about_one_course_graduates_nobody(catalogue):
    records = read(catalogue, read(file([(20, 2023, 20)])))
    assert (statuses(records), len(records.program.required_courses)) == ({"2023-20": "enrolled"}, 20)


def test_electives_do_not_stand_in_for_a_catalogues_last_year():
    rows = "".join(f"CS{n // 10 + 1}0{n % 10},3,{'no' if n % 2 else 'yes'}\n" for n in range(40))
    assert statuses(read(file([(20, 2023, 20)]), read("course,credits,required\n" + rows))) == {
        "2023-20": "enrolled"
    }
