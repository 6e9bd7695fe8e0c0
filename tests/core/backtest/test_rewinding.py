from dataclasses import replace

import numpy as np
import pytest

from core.backtest.rewinding import as_it_stood
from core.records.confirming import confirmed
from core.records.ledger import Ledger
from core.records.records import NOT_GIVEN, Status
from core.records.terms import term_time
from tests.core.backtest.careers import careers, imported, time_of
from tests.files import University


def facts(records):
    """What advice rests on, in a form that compares equal whatever the positions inside."""
    program = records.program
    people = records.students
    ledger = Ledger(records)
    columns = (people.id, people.status, people.status_given, people.graduated_on, ledger.earned_credits)
    times = (people.moved_after, people.first_term, people.last_term)
    figures = (np.nan_to_num(values).round(3) for values in (ledger.gpas, *times))
    taken = sorted((program.courses[i] for i in set(records.attempts.course)), key=lambda course: course.code)
    terms = sorted((term.name, term.open) for term in program.terms)
    degree = (program.known_credits, program.known_years, program.seasons)
    return [*zip(*columns, *figures, strict=True), *taken, *terms, degree]


@pytest.mark.parametrize("cut", [2, 7, 10])
def test_rewound_records_are_those_that_an_import_would_have_given_then(cut):
    files = careers(250, cut, future=1)
    rewound = as_it_stood(imported(*files, recorded_gpas=False), time_of(cut))
    then = imported(*files, until=cut, recorded_gpas=False)
    assert [records.program.name for records in rewound] == ["Art", "Law"]
    for ours, theirs in zip(rewound, then, strict=True):
        assert facts(ours) == facts(theirs)


def rewound(term, *files, change=lambda records: records):
    university = University()
    for file in files:
        university.take_in(file)
    today = [change(records) for records in university.by_name.values()]
    return {records.program.name: records for records in as_it_stood(today, term_time(term))}


def test_a_student_who_went_back_to_a_program_is_placed_where_each_term_was():
    grades = """
        student_id,program,course,grade,term
        s1,Art,A1,A,Fall 2020
        s1,Law,L1,B,Spring 2021
        s1,Art,A2,C,Fall 2021
        s1,Art,A3,C,Spring 2022
    """
    for term, expected in {"Fall 2020": "Art", "Spring 2021": "Law", "Fall 2021": "Art"}.items():
        holding = [name for name, records in rewound(term, grades).items() if len(records.attempts)]
        assert holding == [expected]


def test_a_status_or_a_gpa_with_no_date_is_not_taken_for_known():
    grades = """
        student_id,program,course,grade,term,status,final_gpa
        gone,Art,A1,A,Fall 2020,left,3.9
        done,Art,A1,B,Fall 2020,graduated,3.1
        soon,Art,A1,B,Fall 2020,graduated,3.2
    """
    degrees = "student_id,graduated_on\ndone,Fall 2020\nsoon,2021-06-01"
    people = rewound("Fall 2020", grades, degrees)["Art"].students
    assert people.id.tolist() == ["done", "gone", "soon"]
    assert people.status.tolist() == [Status.GRADUATED, Status.ENROLLED, Status.ENROLLED]
    assert people.recorded_gpa.tolist() == [31000, NOT_GIVEN, NOT_GIVEN]


def test_a_record_on_another_scale_was_current_until_the_student_began_the_next():
    university = University()
    university.take_in("student_id,program,course,grade,term\ns1,Art,A1,A,Fall 2020")
    university.take_in("student_id,program,course,grade,term\ns1,Law,L1,8,Spring 2021", scale="0-10")
    today = list(university.by_name.values())
    for term, statuses in {
        "Fall 2020": [Status.ENROLLED],
        "Spring 2021": [Status.MOVED, Status.ENROLLED],
    }.items():
        assert [records.students.status[0] for records in as_it_stood(today, term_time(term))] == statuses


def test_what_an_admin_confirmed_from_later_records_is_presumed_afresh():
    today = imported(*careers(150, 3, future=1))
    plain = as_it_stood(today, time_of(3))
    for records, expected in zip(as_it_stood(list(map(confirmed, today)), time_of(3)), plain, strict=True):
        assert records.program.courses == expected.program.courses
        assert Status.GRADUATED not in records.students.status


def test_a_term_that_is_held_open_today_is_closed_then():
    def held(records):
        terms = tuple(replace(term, held_open=True, open=True) for term in records.program.terms)
        return replace(records, program=replace(records.program, terms=terms))

    grades = "student_id,program,course,grade,term\ns1,Art,A1,A,Fall 2020"
    assert not rewound("Fall 2020", grades, change=held)["Art"].program.terms[0].open


def test_a_program_whose_terms_are_in_no_calendar_has_no_place_in_the_past():
    dated = "student_id,program,course,grade,term\ns1,Art,A1,A,Fall 2020"
    counted = "student_id,program,course,grade,term\ns2,Law,L1,A,Semester 3"
    assert list(rewound("Fall 2020", dated, counted)) == ["Art"]


def test_a_date_is_not_set_against_the_digits_of_a_term_code():
    """201410 is the autumn of 2013, and its digits would pass for early February."""
    grades = "student_id,program,course,grade,term\ndone,Art,A1,A,201410\nsoon,Art,A1,A,201410"
    degrees = "student_id,graduated_on\ndone,2013-12-20\nsoon,2014-01-31"
    people = rewound("201410", grades, degrees)["Art"].students
    assert people.status.tolist() == [Status.GRADUATED, Status.ENROLLED]
