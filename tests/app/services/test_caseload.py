from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from app.services.access import Caller
from app.services.accounts import invite
from app.services.caseload import caseload, caseload_file, keep_filter, saved_filters
from app.services.contacts import log_contact
from app.services.lines import get_lines, set_lines
from app.services.training import train, train_if_stale
from core.caseload.standing import Filter, Reason
from core.errors import GradepathError
from core.users import Role, User
from tests.build import listed_course, records_of, store

pytestmark = pytest.mark.both_engines

NAMES = {"1": "Élève Un", "2": "Student 100%", "3": "=Student Three"}


def upload(admin, grades, advisors=("advisor1", "advisor1", "advisor2")):
    rows = [(s, f"C{n}", grade) for s, own in zip(NAMES, grades, strict=True) for n, grade in enumerate(own)]
    records = records_of(rows, courses=[listed_course(f"C{n}") for n in range(9)])
    columns = {"name": np.array([*NAMES.values()], dtype=object), "advisor": np.array(advisors, dtype=object)}
    store(admin.db, replace(records, students=replace(records.students, **columns)))


@pytest.fixture
def advisor(admin):
    upload(admin, ["BB", "DD", "DC"])
    train(admin, "Test")
    return Caller(admin.db, User("advisor1", Role.ADVISOR))


def listed(caller, *arguments):
    return [(row.standing.student_id, bool(row.reasons)) for row in caseload(caller, *arguments).students]


def test_an_advisor_sees_only_their_own_students_and_the_neediest_first(advisor, admin):
    assert listed(advisor) == [("2", True), ("1", False)]
    assert listed(admin) == [("2", True), ("3", True), ("1", False)]
    head = Caller(admin.db, replace(advisor.user, programs=frozenset({"Test"})))
    assert [caseload(caller).counts.enrolled for caller in (advisor, head, admin)] == [2, 3, 3]


def test_a_student_who_changes_advisor_leaves_the_list_before_any_retraining(advisor, admin):
    upload(admin, ["BB", "DD", "DC"], advisors=("advisor1", "advisor2", "advisor2"))
    assert listed(advisor) == [("1", False)]


def test_search_ignores_accents_case_and_word_order_and_takes_wildcards_literally(advisor):
    assert listed(advisor, "un ELEVE") == [("1", False)]
    assert listed(advisor, "%") == [("2", True)]
    assert listed(advisor, "three") == []


def test_a_contact_survives_retraining_and_returns_on_a_new_grade(advisor, admin):
    log_contact(advisor, "2", "Test", "met")
    upload(admin, ["BBB", "DD", "DC"])
    train(admin, "Test")
    assert listed(advisor, "", Filter(reason=Reason.PROBATION)) == []
    upload(admin, ["BBB", "DDD", "DC"])
    train(admin, "Test")
    assert listed(advisor, "", Filter(reason=Reason.PROBATION)) == [("2", True)]


def test_moving_a_line_changes_who_is_flagged(advisor, admin):
    set_lines(admin, "Test", replace(get_lines(admin, "Test"), probation=Decimal("3.1")))
    train_if_stale(admin, "Test")
    assert listed(advisor) == [("2", True), ("1", True)]


def test_saved_filters_belong_to_whoever_saved_them(advisor, admin):
    chosen = Filter(year=1, reason=Reason.PROBATION.value)
    invite(admin, advisor.user, "")
    keep_filter(advisor, chosen)
    assert (saved_filters(advisor), saved_filters(admin)) == ({"Year 1 · Probation line": chosen}, {})


def test_the_export_is_the_filtered_list_and_is_inert(advisor, admin):
    lines = caseload_file(admin, "three", Filter(year=1).text).content.decode().splitlines()
    assert lines[1:] == [
        "3,'=Student Three,Test,,enrolled,1,1.50,,,GPA 1.50 is short of the 2.00 probation line.,,"
    ]


def test_an_edit_of_the_rules_never_replaces_one_that_it_did_not_see(advisor, admin):
    seen = get_lines(admin, "Test")
    theirs = replace(seen, probation=Decimal("1.5"))
    set_lines(admin, "Test", theirs, seen)
    with pytest.raises(GradepathError, match="Somebody else"):
        set_lines(admin, "Test", replace(seen, honours=None), seen)
    assert get_lines(admin, "Test") == theirs
