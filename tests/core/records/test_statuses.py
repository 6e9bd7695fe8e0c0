from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.records.attendance import attendance
from core.records.confirming import with_status
from core.records.curriculum import with_settings
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import NOT_GIVEN, Records, Status
from core.simulate import simulate
from tests.build import as_term_results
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


def stating(records, **facts):
    return settle(replace(records, program=with_settings(records.program, facts)))


def test_those_in_their_last_term_graduate_only_by_a_stated_degree():
    records = read(file([(20, 2017, 40), (20, 2021, 40)]))
    assert statuses(records)["2021-40"] == "enrolled"
    assert statuses(stating(records, credits_to_graduate=Decimal(40)))["2021-40"] == "graduated"


def test_credits_do_not_make_up_for_a_required_course_under_its_minimum():
    records = read(file([(20, 2017, 40), (20, 2023, 20)]))
    assert statuses(read("course,required,min_grade\nCS409,yes,A", records))["2017-40"] == "left"


@pytest.mark.parametrize("seed", range(6))
def test_one_students_status_never_changes_anothers(seed):
    random = np.random.default_rng(seed)
    truth = simulate("Test", 200)
    nobody = np.zeros(len(truth), dtype=bool)
    courses = tuple(replace(course, given=frozenset()) for course in truth.program.courses)
    attempts = replace(truth.attempts, credits=Ledger(truth).credits)
    program = replace(truth.program, courses=courses, given=frozenset())
    records = settle(Records(program, replace(truth.students, status_given=nobody), attempts))
    if seed % 2:
        records = as_term_results(records)
    assert Status.GRADUATED in records.students.status
    for share in (0.01, 0.2, 0.8):
        chosen = random.random(len(records)) < share
        changed = settle(with_status(records, chosen, Status(random.integers(3))))
        assert (changed.students.status == records.students.status)[~chosen].all()


def test_term_results_show_the_degree_and_are_no_required_course():
    records = as_term_results(read(file([(20, 2017, 40), (20, 2023, 20)])))
    program = records.program
    assert statuses(records) == {"2017-40": "graduated", "2023-20": "enrolled"}
    assert (program.known_credits, program.known_years, len(program.required_courses)) == (40, 4, 0)
    assert not program.unused_marks


def test_a_term_with_most_rows_missing_is_open_and_nobody_has_stopped_for_it():
    first_grades = "".join(f"2021-35-{student},CS405,B,Spring 2025,\n" for student in range(4))
    records = read(file([(20, 2021, 35), (20, 2022, 25), (20, 2023, 15)], extra=first_grades))
    assert [term.name for term in records.program.terms if term.open] == ["Spring 2025"]
    assert set(statuses(records).values()) == {"enrolled"}
    assert (records.program.known_credits, records.program.known_years) == (None, None)


def test_a_term_that_is_held_open_is_open():
    records = read(file([(20, 2023, 20)]))
    assert not any(term.open for term in records.program.terms)
    held = tuple(replace(term, held_open=term.name == "Spring 2025") for term in records.program.terms)
    terms = settle(replace(records, program=replace(records.program, terms=held))).program.terms
    assert [term.name for term in terms if term.open] == ["Spring 2025"]


@pytest.mark.parametrize(("students", "status"), [(3, "left"), (20, "enrolled")])
def test_only_a_tiny_program_is_judged_by_the_universitys_calendar(students, status):
    records = read(file([(students, 2015, 15)]))
    later = settle(replace(records, program=replace(records.program, university_time=2020.7)))
    assert statuses(later) == {"2015-15": status}


def test_carried_courses_are_foreign_and_a_student_who_moved_away_stays_so():
    carried = "".join(f"2023-20-{student},ART101,A,Fall 2022,\n" for student in range(18))
    records = read(file([(20, 2023, 20), (1, 2021, 1)], extra=carried))
    ids = records.students.id.tolist()
    records.students.moved_after[[ids.index(f"2023-20-{student}") for student in range(18)]] = 2022.7
    records.students.status[ids.index("2021-1-0")] = Status.MOVED
    records = settle(records)
    assert [(c.code, c.required) for c in records.program.courses if c.foreign] == [("ART101", False)]
    assert statuses(records)["2021-1"] == "moved"


def test_a_course_that_only_another_track_takes_holds_nobody_back():
    grades = file([(20, 2017, 40), (3, 2016, 39), (20, 2023, 20)])
    records = read("course,required\nCS409,yes", read(grades))
    assert statuses(records)["2016-39"] == "left"
    records.students.track[[student.startswith("2016") for student in records.students.id]] = "English"
    assert statuses(settle(records))["2016-39"] == "graduated"


@pytest.mark.parametrize(
    ("scale", "needed", "gpas"),
    [
        ("0-10", None, {"7": "graduated", "5": "graduated", "2.5": "left"}),
        ("0-10", "5.1", {"7": "graduated", "5.1": "graduated", "5.09": "left"}),
        ("german", None, {"2": "graduated", "4": "graduated", "4.5": "left"}),
    ],
)
def test_nobody_is_presumed_a_graduate_with_a_gpa_too_weak_to_graduate(scale, needed, gpas):
    rows = [
        f"{gpa}-{student},Fall {year},{gpa},30"
        for gpa in gpas
        for student in range(10)
        for year in range(2015, 2019)
    ]
    content = "\n".join(["id,term,term_gpa,term_credits", *rows, "new-1,Fall 2021,3,30"])
    policy = replace(PRESETS[scale], graduation_gpa=needed and Decimal(needed))
    assert statuses(read(content, policy=policy)) == gpas | {"new": "enrolled"}
