from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import Status
from core.roadmap import wording
from core.roadmap.line_wording import line_sentences
from core.roadmap.picture import picture
from core.roadmap.routes import advise
from core.roadmap.training import train_roadmaps
from tests.build import listed_course, records_of


def cohort(name, courses, size=200, entered=2015):
    """Each student takes these courses on entry, and one more in each of the next two years.

    `courses` gives each one's noise: the less of it, the more its mark tells.
    """
    random = np.random.default_rng(size)
    rows = []
    for number, level in enumerate(random.uniform(6, 9, size)):
        for code, noise in courses.items():
            mark = np.clip(random.normal(level, noise), 5, 10)
            rows.append((f"{name}{number}", code, f"{mark:.1f}", None, f"Fall {entered}"))
        rows.append((f"{name}{number}", "SECOND", f"{level:.1f}", None, f"Fall {entered + 1}"))
        rows.append((f"{name}{number}", "THIRD", f"{level:.1f}", None, f"Fall {entered + 2}"))
    return rows


def train(rows, credits, status=Status.GRADUATED):
    """A student's track is the letter that their ID begins with."""
    courses = [listed_course(code, credits=worth, required=False) for code, worth in credits.items()]
    courses += [listed_course("SECOND", 2, credits=30), listed_course("THIRD", 3, credits=30)]
    records = records_of(rows, PRESETS["0-10"], courses)
    students = replace(
        records.students,
        status=np.full(len(records), status, dtype=np.int8),
        track=np.array([student[0] for student in records.students.id], dtype=object),
    )
    ledger = Ledger(replace(records, students=students))
    return ledger, train_roadmaps(ledger, {})["roadmap/1/courses"]


def test_a_course_with_no_credit_is_no_fork_however_much_it_tells():
    _, roadmap = train(cohort("A", {"PE": 0.05, "MATH": 0.8}), {"PE": 0, "MATH": 4})
    assert roadmap.courses == ("MATH",)


def test_a_course_that_the_latest_students_no_longer_take_is_no_fork():
    rows = cohort("A", {"OLD": 0.05, "MATH": 0.8})
    rows += cohort("Alater", {"NEW": 0.05, "MATH": 0.8}, size=100, entered=2018)
    assert train(rows, {"OLD": 4, "NEW": 4, "MATH": 4})[1].courses == ("MATH",)


def test_a_few_stragglers_at_the_end_of_the_records_do_not_retire_a_course():
    rows = cohort("A", {"MATH": 0.3}) + cohort("Alate", {"OTHER": 0.3}, size=8, entered=2018)
    assert train(rows, {"MATH": 4, "OTHER": 4})[1].courses == ("MATH",)


@pytest.mark.parametrize(("lecture_noise", "first"), [(0.2, "LECTURE"), (1.5, "LAB")])
def test_a_lab_gives_way_to_a_weightier_course_only_if_that_tells_about_as_much(lecture_noise, first):
    _, roadmap = train(cohort("A", {"LAB": 0.05, "LECTURE": lecture_noise}), {"LAB": 1, "LECTURE": 4})
    assert roadmap.splits[0].on == first


def test_a_student_is_never_sent_to_another_tracks_courses():
    rows = cohort("A", {"MATH": 0.3}) + cohort("B", {"CALCULUS": 0.3}, size=30)
    ledger, roadmap = train(rows, {"MATH": 4, "CALCULUS": 4})
    assert (roadmap.courses, roadmap.nodes[0].students) == (("MATH",), 200)
    of_track_b = ledger.student(len(ledger.records) - 1)
    assert advise(roadmap, of_track_b, Decimal(8)).roadmap.by_terms
    with_none_of_its_own = advise(replace(roadmap, other_tracks=None), of_track_b, Decimal(8))
    assert with_none_of_its_own.routes == ()
    assert with_none_of_its_own.line is not None


def test_with_no_graduates_a_roadmap_names_its_outcome_and_says_nobody_graduated_with_anything():
    ledger, roadmap = train(cohort("A", {"MATH": 0.3}), {"MATH": 5}, status=Status.ENROLLED)
    program = ledger.records.program
    advice = advise(roadmap, ledger.student(0), Decimal(7))
    text = wording.route_text(advice.routes[0], advice, program)
    for said in (
        wording.title(advice, program),
        wording.overview(advice, program),
        *line_sentences(advice)[:2],
        text.headline,
        text.history,
        wording.whereabouts(advice, program),
        wording.fork_sentences(advice, 0, program)[0],
        wording.outline(advice, program)[-1],
        picture(advice, program).nodes[-1].label,
    ):
        assert "after 65 credits" in said
        assert "graduate" not in said
        assert "final" not in said
