import json
import re
from fractions import Fraction

from core.records.presets import PRESETS
from core.records.records import Status
from core.simulate import simulate
from tests.build import as_term_results, records_of, store


def test_a_transcript_has_the_shape_that_scripts_rely_on(gradepath, db):
    store(
        db, records_of([("007", "MAT211", "B+", 3, "Fall 2024"), ("007", "PHS212", "B+", 3, "Spring 2024")])
    )
    whole = json.loads(gradepath("transcript", "--student", "007", "--json").stdout)
    assert whole.items() >= {"student": "007", "gpa": "3.30", "gpa_credits": 6, "earned_credits": 6}.items()
    assert [(term["term"], term["gpa"]) for term in whole["terms"]] == [
        ("Spring 2024", "3.30"),
        ("Fall 2024", "3.30"),
    ]
    assert (
        whole["terms"][1]["courses"][0].items()
        >= {"course": "MAT211", "grade": "B+", "credits": 3, "counted": True}.items()
    )


def test_an_unknown_student_gets_one_clear_message(gradepath):
    result = gradepath("transcript", "--student", "7")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "no student with the ID “7”" in result.stderr


def test_each_printed_plan_adds_up_from_the_printed_transcript(gradepath, db):
    records, points = simulate("P", 150), PRESETS["4.0"].grades
    store(db, records)
    plans = json.loads(gradepath("plan", "--program", "P", "--target", "3.1", "--json").stdout)
    assert [plan["student"] for plan in plans] == records.students.id[
        records.students.status == Status.ENROLLED
    ].tolist()
    for plan in (plan for plan in plans[::3] if plan["verdict"] != "out_of_reach"):
        terms = json.loads(gradepath("transcript", "--student", plan["student"], "--json").stdout)["terms"]
        earned = [course for term in terms for course in term["courses"] if course["counted"]]
        needed = [retake for retake in plan["retakes"] if retake["needed"]]
        final = {course["course"]: course for course in (*earned, *plan["grades"], *needed)}.values()
        total = sum(Fraction(points[course["grade"]]) * course["credits"] for course in final)
        assert total / sum(course["credits"] for course in final) >= Fraction("3.1")


def test_a_target_may_be_a_degree_class_but_not_nonsense(gradepath, db):
    store(db, simulate("P", 20))
    assert (
        "To graduate with 3.00"
        in gradepath("plan", "--program", "P", "--student", "S0020", "--target", "B").stdout
    )
    for target, message in (("x", "not a number"), ("nan", "off the scale"), ("9", "off the scale")):
        assert message in gradepath("plan", "--program", "P", "--target", target).stderr


def test_the_plans_of_a_whole_program_say_once_that_they_are_estimates(gradepath, tmp_path):
    (tmp_path / "grades.csv").write_text("student_id,course,grade\n1,MAT101,A\n2,MAT101,B\n")
    gradepath("import", tmp_path / "grades.csv", "--program", "P")
    assert gradepath("plan", "--program", "P", "--target", "3").stdout.count("This is an estimate") == 1


def test_term_results_read_as_one_line_a_term_and_plan_as_term_averages(gradepath, db):
    store(db, as_term_results(simulate("P", 100)))
    lines = gradepath("transcript", "--student", "S0085").stdout.splitlines()
    assert re.fullmatch(r"Fall 2025: GPA (\d\.\d\d), 12 credits earned, overall \1", lines[2])
    whole = json.loads(gradepath("transcript", "--student", "S0085", "--json").stdout)
    assert (whole["program"], whole["status"], whole["status_stated"]) == ("P", "enrolled", True)
    whose = ("--program", "P", "--student", "S0085")
    [plan] = json.loads(gradepath("plan", *whose, "--target", "2.9", "--load", "12", "--json").stdout)
    first = plan["grades"][0]
    assert (first["term"], first["term_number"], first["credits"]) == ("Spring 2027", 1, 12)
    assert (float(first["grade"]), first["elective"]) == (plan["required_average"], True)
    assert plan["graduation_term"] == plan["grades"][-1]["term"]
