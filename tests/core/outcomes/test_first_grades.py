from core.outcomes.first_grades import first_grades
from core.records.confirming import confirmed
from core.records.ledger import Ledger
from tests.files import University, read


def course_with(*kinds):
    """Each kind is a first grade, a status and a number of students. All who failed then earned an A."""
    lines = ["student_id,course,grade,credits,term,status"]
    for grade, status, students in kinds:
        for n in range(students):
            lines.append(f"{grade}{status}{n},CALC,{grade},3,Fall 2020,{status}")
            if grade == "F":
                lines.append(f"{grade}{status}{n},CALC,A,3,Spring 2021,{status}")
    return first_grades(Ledger(read("\n".join(lines)))).get("CALC")


def test_a_minimum_is_suggested_where_narrow_passes_left_far_more_often():
    found = course_with(
        *(("D", "left", 30), ("D", "graduated", 10), ("D", "enrolled", 21)),
        *(("C", "left", 4), ("C", "graduated", 36)),
        *(("A", "left", 2), ("A", "graduated", 38)),
    )
    assert [(band.label, band.students, band.left) for band in found.bands] == [
        ("D", 60, 50),
        ("C", 40, 10),
        ("A", 40, 5),
    ]
    assert found.suggested == "C"
    assert [(band.lowest, band.touches) for band in found.minimums] == [("C", 20), ("A", 20)]


def test_no_minimum_is_suggested_where_the_grade_made_no_difference():
    found = course_with(("D", "left", 4), ("D", "graduated", 26), ("B", "left", 2), ("B", "graduated", 28))
    assert found.suggested is None


def test_a_grade_that_under_ten_earned_joins_its_neighbour():
    found = course_with(("D", "left", 3), ("C", "graduated", 12), ("B", "graduated", 15), ("A", "left", 2))
    assert [band.label for band in found.bands] == ["D to C", "B to A"]
    assert course_with(("A", "left", 9)) is None


def test_a_minimum_that_would_undo_presumed_degrees_is_marked():
    rows = [
        f"s{year}-{n},C{term}{k},{'D' if term == k == 0 and n < 3 else 'B'},3,"
        f"{'Spring' if term % 2 else 'Fall'} {year + (term + 1) // 2}"
        for year in range(2014, 2021)
        for n in range(20)
        for term in range(8)
        for k in range(5)
    ]
    university = University()
    university.take_in(
        "\n".join(["student_id,course,grade,credits,term,program", *(f"{r},Art" for r in rows)])
    )
    records = university.by_name["Art"]
    assert first_grades(Ledger(records))["C00"].minimums[0].unseats_graduates
    assert not first_grades(Ledger(confirmed(records)))["C00"].minimums[0].unseats_graduates
