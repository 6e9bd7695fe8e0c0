import numpy as np
import pytest

from core.caseload.early_help import early_help
from core.caseload.lines import Lines
from core.caseload.overview import MODEL
from core.progress import unreported
from core.records.ledger import Ledger
from core.records.records import Status
from core.simulate import simulate
from core.training import TrainingSettings, learn
from tests.build import listed_course, records_of


def overview_of(records):
    choices = TrainingSettings({}, Lines.usual(records.program.policy), (), forecasts_shown=True)
    return learn(Ledger(records), choices, {}, {}, unreported).models[MODEL]


def test_the_overview_counts_what_a_plain_loop_counts():
    records = simulate("P", 300)
    overview = overview_of(records)
    current = [Ledger(records.take([s])) for s in np.flatnonzero(records.students.status == Status.ENROLLED)]
    assert [cohort.name for cohort in overview.cohorts] == [f"Fall {year}" for year in range(2017, 2027)]
    assert sum(overview.classes.values()) == pytest.approx(overview.forecast_students)
    assert overview.minimums
    for key in overview.minimums:
        grades = [own.grades([records.program.course_index[key.course]])[0, 0] for own in current]
        assert key.under in (None, sum(grade < key.points for grade in grades))


def test_groups_under_ten_are_not_shown():
    overview = overview_of(simulate("P", 90))
    assert (overview.enrolled + overview.graduated + overview.left, overview.cohorts) == (90, ())


def test_early_help_lists_those_taking_a_course_due_to_or_under_its_minimum():
    grades = {"fine": "A", "taking": "", "under": "C"}
    rows = [(student, "KEY", grade) for student, grade in grades.items()] + [("due", "OTHER", "B")]
    records = records_of(rows, courses=[listed_course("KEY"), listed_course("OTHER")])
    assert [(c.student_id, c.situation) for c in early_help(Ledger(records), "KEY", 3.0)] == [
        ("taking", "Taking it now"),
        ("due", "Due to take it"),
        ("under", "Under the minimum"),
    ]
