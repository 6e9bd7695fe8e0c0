import numpy as np
import pytest

from core.demo import university
from core.records.graduates import graduates
from core.records.ledger import Ledger
from core.records.records import Status
from core.records.remaining import current_years


def test_the_demos_engineers_graduate_with_the_spread_that_khair_and_others_report():
    final = graduates(Ledger(university()[0])).final_gpa
    shares = np.bincount(np.digitize(final, [2.0, 2.7, 3.3], right=True), minlength=4) / len(final)
    assert shares == pytest.approx([0, 0.341, 0.420, 0.239], abs=0.06)


def test_each_demo_program_has_students_in_every_year_with_retakes_withdrawals_and_leavers():
    for records in university():
        ledger, status = Ledger(records), records.students.status
        assert set(current_years(ledger)[status == Status.ENROLLED]) == {1, 2, 3, 4}
        assert set(status) >= {Status.ENROLLED, Status.GRADUATED, Status.LEFT}
        assert ledger.retake.any()
        assert records.program.marks.index("W") in records.attempts.mark


def test_the_demo_has_full_degrees_two_tracks_and_a_change_of_major():
    engineering, business = university()
    assert (engineering.program.known_credits, business.program.known_credits) == (120, 120)
    assert set(engineering.students.track) == {"Power", "Communications"}
    [moved] = engineering.students.id[engineering.students.status == Status.MOVED]
    assert set(business.students.id[business.attempts.student[business.carried]]) == {moved}
