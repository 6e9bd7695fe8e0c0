import numpy as np
import pytest

from app.services.outcomes import current_students
from app.services.training import train
from core.outcomes.early_help import early_help
from core.records.ledger import Ledger
from core.records.records import Status
from core.simulate import simulate
from tests.build import listed_course, records_of, store


def test_key_minimums_count_what_a_plain_loop_counts_to_the_nearest_ten(admin):
    records = simulate("P", 300)
    store(admin.db, records)
    train(admin, "P")
    found = current_students(admin, "P")
    enrolled = [Ledger(records.take([s])) for s in np.flatnonzero(records.students.status == Status.ENROLLED)]
    assert sum(found.classes.values()) == pytest.approx(1)
    assert any(key.under for key in found.minimums)
    for key in found.minimums:
        course = records.program.course_index[key.course]
        under = sum(own.grades([course])[0, 0] < key.points for own in enrolled)
        assert key.under == (0 if under < 10 else int(under / 10 + 0.5) * 10)


def test_early_help_lists_the_weakest_gpa_first_whatever_the_situation():
    grades = {"fine": "A", "taking": "", "under": "D"}
    rows = [(student, "KEY", grade) for student, grade in grades.items()]
    rows += [("due", "OTHER", "B"), ("taking", "OTHER", "A"), ("new", "KEY", "")]
    records = records_of(rows, courses=[listed_course("KEY"), listed_course("OTHER")])
    assert [(c.student_id, c.situation, c.gpa) for c in early_help(Ledger(records), "KEY", 3.0)] == [
        ("under", "Under the minimum", "1.00"),
        ("due", "Due to take it", "3.00"),
        ("taking", "Taking it now", "4.00"),
        ("new", "Taking it now", ""),
    ]
