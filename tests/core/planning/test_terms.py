"""Which courses a plan names, and in which terms."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from core.planning import wording
from core.planning.courses import Waiver
from core.planning.customs import learn_customs
from core.planning.layout import Layout, Loads, Task
from core.planning.planner import Planner
from core.planning.prospects import fit_prospects
from core.planning.schedule import Pacing
from core.records.confirming import confirmed
from core.records.inference import settle
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.program import Program
from core.records.suppose import Supposed, suppose
from core.records.term_numbers import name_of, term_number
from core.records.terms import Term, term_time
from core.records.units import UNIT
from core.simulate import simulate
from tests.build import as_term_results, listed_course, records_of

STATED = {
    "years": 2,
    "credits_to_graduate": Decimal(30),
    "given": frozenset({"years", "credits_to_graduate"}),
}


def intake(year, track, terms):
    """Twelve students who take these courses term by term, until the records end in Spring 2026."""
    names = [f"Fall {year}", f"Spring {year + 1}", f"Fall {year + 1}", f"Spring {year + 2}"]
    return [
        (f"{track}{year}-{number:02}", course, "B", 3, name)
        for number in range(12)
        for name, courses in zip(names, terms.split("|"), strict=True)
        if term_time(name) < 2026.3
        for course in courses.split()
    ]


@pytest.fixture(scope="module")
def history():
    """LANG10 gave way to TALK10 in 2025. Track e has courses of its own. One student failed LANG10, and one M1."""
    rows = [
        *intake(2023, "v", "M1 LANG10 | M2 P1 | M3 P2 | M4 P3"),
        *intake(2024, "v", "M1 LANG10 | M2 P1 | M3 P2 | M4 P3"),
        *intake(2025, "v", "M1 TALK10 | M2 P1 | M3 P2 | M4 P3"),
        *intake(2024, "e", "E1 E2 | E3 E4 | E5 E6 | E7 E8"),
        *intake(2025, "e", "E1 E2 | E3 E4 | E5 E6 | E7 E8"),
    ]
    failed = {("v2024-00", "LANG10"), ("v2025-00", "M1")}
    records = records_of([(s, c, "F" if (s, c) in failed else g, *rest) for s, c, g, *rest in rows], **STATED)
    tracks = np.array([student[0] for student in records.students.id], dtype=object)
    program = replace(records.program, max_load=Decimal(9))
    return Ledger(settle(replace(records, program=program, students=replace(records.students, track=tracks))))


def plan_of(history, student, *choices, waivers=()):
    planner = Planner(customs=learn_customs(history), waivers={student: waivers})
    ledger = history.student(history.records.students.id.tolist().index(student))
    return planner.plan(ledger, Decimal("2.5"), *choices)


def named(planned):
    return {line.course: line.term for line in planned.lines if not line.elective}


def test_a_student_goes_on_as_the_latest_students_of_their_own_track_did(history):
    planned = plan_of(history, "e2025-01")
    assert named(planned) == {"E5": "Fall 2026", "E6": "Fall 2026", "E7": "Spring 2027", "E8": "Spring 2027"}
    assert planned.graduation_term == "Spring 2027"
    assert "recent students of the same track" in " ".join(wording.caveats(planned))


def test_a_course_that_is_no_longer_given_is_planned_for_nobody(history):
    assert "LANG10" not in named(plan_of(history, "v2025-01"))
    failed = plan_of(history, "v2024-00")
    assert "LANG10" not in named(failed)
    assert "No longer given, so not planned again: LANG10" in " ".join(wording.caveats(failed))


def test_a_course_that_ended_as_another_began_is_proposed_as_renamed(history):
    assert [(each.old, each.new, each.both) for each in learn_customs(history).renamings] == [
        ("LANG10", "TALK10", 0)
    ]


def test_a_failed_course_comes_first_and_is_marked(history):
    first = plan_of(history, "v2025-00").lines[0]
    assert (first.course, first.term, wording.tags(first)) == ("M1", "Fall 2026", ["retake"])


def test_electives_come_with_what_earlier_students_of_the_track_chose_at_that_point():
    rows = [*intake(2024, "v", "M1 | M2 | M3 | M4"), *intake(2025, "v", "M1 | M2 | M3 | M4")]
    takers = {"ART": range(3), "LAW": range(3, 8), "RARE": range(1), "DONE": range(8, 12)}
    rows += [(f"v2024-{n:02}", code, "B", 3, "Fall 2025") for code, own in takers.items() for n in own]
    rows += [(f"v2024-{n:02}", "FAILED", "B", 3, "Fall 2025") for n in range(4)]
    rows += [("v2025-01", "DONE", "B", 3, "Spring 2026"), ("v2025-01", "FAILED", "F", 1, "Fall 2025")]
    planned = plan_of(Ledger(settle(records_of(rows, max_load=Decimal(12), **STATED))), "v2025-01")
    assert wording.elective_advice(planned) == [
        "For the electives of Fall 2026, earlier students most often chose LAW and ART."
    ]


def test_a_course_that_many_take_sooner_is_offered_in_place_of_electives():
    rows = [*intake(2024, "v", "M1 | M2 | M3 | M4"), *intake(2025, "v", "M1 | M2 | M3 | M4")]
    terms = ["Fall 2025", "Spring 2026"]
    rows += [(f"v2024-{n:02}", "ETHICS", "B", 3, terms[n % 2]) for n in range(12)]
    planned = plan_of(Ledger(settle(records_of(rows, max_load=Decimal(12), **STATED))), "v2025-01")
    assert named(planned)["ETHICS"] == "Spring 2027"
    assert wording.elective_advice(planned) == [
        "You could bring ETHICS forward in place of the electives of Fall 2026, as many did."
    ]


@pytest.mark.parametrize(("on_time", "terms"), [(14, [10, 11]), (10, [10, 10])])
def test_a_course_with_no_term_of_its_own_waits_for_room_unless_that_would_be_late(on_time, terms):
    loads = Loads(usual=6 * UNIT, most=9 * UNIT, at_first=9 * UNIT, course=3 * UNIT)
    layout = Layout(first=10, per_year=2, loads=loads, on_time=on_time)
    layout.fill([Task(6 * UNIT, due=10), Task(3 * UNIT, due=9, loose=True)], electives=9 * UNIT)
    assert [layout.terms[0], layout.terms[1]] == terms


def test_a_partly_graded_term_says_that_its_credits_are_those_still_to_be_graded():
    rows = [
        ("s", "X", "B", 3, "Fall 2025"),
        ("s", "Y", "B", 3, "Spring 2026"),
        ("s", "Z", "", 3, "Spring 2026"),
    ]
    planned = Planner().plan(Ledger(settle(records_of(rows, **STATED))).student(0), Decimal(3))
    first, second, *_ = (wording.term_summary(planned, term) for term in planned.terms)
    assert first.startswith("3 credits still to be graded")
    assert "graded" not in second


def test_a_lighter_pace_or_a_moved_course_puts_graduation_off(history):
    assert plan_of(history, "e2025-01", (), Pacing(load=Decimal(3))).graduation_term == "Spring 2029"
    [line] = [line for line in plan_of(history, "e2025-01").lines if line.course == "E5"]
    moved = plan_of(history, "e2025-01", (), Pacing(moves={"E5": line.number + 2}))
    assert (named(moved)["E5"], moved.graduation_term) == ("Fall 2027", "Fall 2027")


def test_a_waived_course_leaves_its_credits_to_electives_and_a_substitute_takes_them(history):
    planned = plan_of(history, "e2025-01", waivers=(Waiver("E5"), Waiver("E6", instead="M3")))
    assert set(named(planned)) == {"M3", "E7", "E8"}
    assert sum(line.credits for line in planned.lines) == 18


def test_pinning_one_terms_electives_or_a_fail_leaves_the_terms_in_order(history):
    before = plan_of(history, "e2025-01")
    electives = next(line for line in before.lines if line.elective)
    after = plan_of(history, "e2025-01", [replace(electives.supposed, grade="A")])
    assert [(line.label, line.term, line.credits) for line in after.lines] == [
        (line.label, line.term, line.credits) for line in before.lines
    ]
    failing = plan_of(history, "e2025-01", [Supposed("E5", "F")])
    assert [line.term for line in failing.lines if line.course == "E5"] == ["Fall 2026", "Fall 2027"]


def test_under_a_cap_on_replaced_credits_a_needed_retake_does_not_jump_the_queue():
    """With X first, the cap would have no room for Y's fail, and the same grades would fall short."""
    policy = replace(PRESETS["4.0"], replacement_cap=Decimal(4))
    courses = [listed_course("X", credits=1), listed_course("Y", credits=4, offered="Spring")]
    rows = [("s", "X", "D", 1, "Fall 2025"), ("s", "Y", "F", 4, "Spring 2026")]
    ledger = Ledger(records_of(rows, policy, courses)).student(0)
    planned = Planner().plan(ledger, Decimal("3.5"))
    assert [line.course for line in planned.lines] == ["Y", "X"]
    assert planned.terms[-1].gpa >= Decimal("3.5")


@pytest.mark.parametrize("seed", range(40))
def test_any_work_is_laid_out_whole_within_the_load_in_season_and_after_its_prerequisites(seed):
    draw = random.Random(seed)
    tasks = [
        Task(
            credits=draw.randrange(6) * UNIT,
            due=draw.randrange(8, 18),
            urgent=draw.random() < 0.2,
            moved=draw.choice([None, None, None, draw.randrange(10, 16)]),
            seasons=draw.choice([(), (0,), (1,)]),
            after=tuple(draw.sample(range(index), min(index, draw.randrange(3)))),
        )
        for index in range(draw.randrange(30))
    ]
    most = draw.randrange(6, 20) * UNIT
    loads = Loads(usual=6 * UNIT, most=most, at_first=most, course=3 * UNIT, chosen=draw.random() < 0.5)
    layout = Layout(first=10, per_year=2, loads=loads, on_time=draw.choice([None, 8, 15]))
    electives = draw.randrange(60) * UNIT // 2
    layout.fill(tasks, electives)

    used = Counter(layout.electives)
    for index, task in enumerate(tasks):
        term = layout.terms[index]
        used[term] += task.credits
        assert term >= (task.moved or 10)
        assert not task.seasons or (term - 1) % 2 in task.seasons
        assert all(layout.terms[earlier] < term for earlier in task.after)
    assert sum(layout.electives.values()) == electives
    assert max(used.values(), default=0) <= most


@pytest.mark.parametrize(
    ("first", "second", "next_one"),
    [
        ("Fall 2024", "Spring 2025", "Fall 2025"),
        ("2024-25 Fall", "2024-25 Spring", "2025-26 Fall"),
        ("FA24", "SP25", "FA25"),
        ("202410", "202420", "202510"),
        ("2024.1", "2024.2", "2025.1"),
        ("2247", "2251", "2257"),
        ("2024-09-01", "2025-02-01", "2025-09-01"),
    ],
)
def test_a_future_term_is_named_as_the_university_would(first, second, next_one):
    terms = tuple(Term(name, term_time(name)) for name in (first, second))
    seasons = tuple(sorted(round(term.time % 1, 4) for term in terms))
    program = Program("P", records_of([]).program.policy, terms=terms, seasons=seasons)
    assert name_of(program, term_number(program, terms[1].time) + 1) == next_one


def test_term_results_get_a_sheet_of_term_averages_that_reaches_the_target():
    ledger = Ledger(as_term_results(simulate("P", 200)))
    student = ledger.student(170)
    planner = Planner(fit_prospects(ledger), customs=learn_customs(ledger))
    planned = planner.plan(student, Decimal(3))
    assert {(line.label, line.grade) for line in planned.lines} == {
        ("Term average", str(planned.plan.required_average))
    }
    assert [line.term for line in planned.lines[:2]] == ["Spring 2027", "Fall 2027"]
    assert suppose(student, planned.plan.grades()).gpa() == planned.plan.sheet_gpa >= 3

    pinned = planner.plan(student, Decimal(3), [replace(planned.lines[0].supposed, grade="3.90")])
    assert pinned.plan.required_average < planned.plan.required_average
    assert pinned.terms[-1].gpa >= 3


def test_a_light_summer_that_everyone_attends_is_no_regular_term_in_term_results_either():
    loads = {"Fall 2024": 5, "Spring 2025": 5, "Summer 2025": 1}
    rows = [("s", f"{term}{n}", "B", 3, term) for term, courses in loads.items() for n in range(courses)]
    assert len(as_term_results(records_of(rows)).program.seasons) == 2


def test_confirming_one_list_of_courses_sends_nobody_to_another_tracks(history):
    ledger = Ledger(settle(confirmed(history.records)))
    assert set(named(plan_of(ledger, "e2025-01"))) == {"E5", "E6", "E7", "E8"}
    assert set(named(plan_of(ledger, "v2025-01"))) == {"M3", "P2", "M4", "P3"}
