"""Separate tables that find each other, and students who change program."""

from dataclasses import replace
from datetime import date, timedelta
from itertools import permutations

import numpy as np
import pytest

from core.errors import GradepathError
from core.intake.choices import Question
from core.intake.summary import summarise
from core.records.ledger import Ledger
from core.records.presets import PRESETS
from core.records.records import Status
from core.records.terms import time_of_today
from core.records.transcript import transcript
from tests.files import University, grades, plain

HEADER = "id,term,program,course,credits,grade\n"
BIOLOGY = "S1,Fall 2023,Biology,BIOL 101,4,D\nS1,Fall 2023,Biology,MATH 101,4,F\n"
ECONOMICS = """S1,Spring 2024,Economics,ECON 101,4,A
S1,Spring 2024,Economics,MATH101,4,A
S2,Fall 2023,Economics,ECON 101,4,B
S2,Spring 2024,Economics,MATH101,4,B
"""


def university(*files, **options):
    built = University()
    for file in files:
        built.take_in(file, **options)
    return built


def ledger_of(built, program, student="S1"):
    records = built.records(program)
    return Ledger(records).student(records.students.id.tolist().index(student))


def gpa_in(built, program, student="S1"):
    ledger = ledger_of(built, program, student)
    return ledger.policy.print_gpa(ledger.gpa())


def statuses(built, student="S1"):
    having = (name for name, records in built.by_name.items() if student in records.students.id)
    return {name: ledger_of(built, name, student).status.word for name in having}


@pytest.mark.parametrize("parts", [[BIOLOGY + ECONOMICS], [BIOLOGY, ECONOMICS], [ECONOMICS, BIOLOGY]])
def test_after_a_change_of_major_the_gpa_carries_on_in_the_new_program_only(parts):
    built = university(*(HEADER + part for part in parts))
    assert gpa_in(built, "Economics") == "3.00"
    assert statuses(built) == {"Biology": "moved", "Economics": "enrolled"}
    assert ledger_of(built, "Economics").records.carried.tolist() == [True, True, False, False]
    assert built.records("Biology").program.courses == ()
    assert not any(part.changes.anything for part in built.take_in(HEADER + BIOLOGY + ECONOMICS).programs)


def test_a_policy_can_start_afresh_with_only_the_matching_courses():
    afresh = replace(PRESETS["4.0"], start_afresh=True, repeats="all")
    built = university(HEADER + BIOLOGY + ECONOMICS, policy=afresh)
    assert gpa_in(built, "Economics") == "2.66"  # F, A and A. The D in Biology is left behind.
    first_term = transcript(ledger_of(built, "Economics")).terms[0]
    assert [line.note for line in first_term.lines] == ["not carried over", ""]


def test_programs_on_different_scales_never_mix():
    built = university(HEADER + BIOLOGY)
    built.take_in(HEADER + "S1,Spring 2024,Physics,PHYS 101,4,8", scale="0-10")
    built.take_in(HEADER + BIOLOGY, scale=None)
    assert (gpa_in(built, "Biology"), gpa_in(built, "Physics")) == ("0.50", "8.00")
    assert statuses(built) == {"Biology": "moved", "Physics": "enrolled"}


def test_a_roster_moves_a_student_with_their_scale_marks_and_details_and_can_move_them_back():
    built = University()
    file = "id,name,term,course,grade\nS1,One,Fall 2023,MAT101,8\nS1,One,Fall 2023,ART101,EX"
    built.take_in(file, program="Biology", scale="0-10", marks={"EX": "credit"})
    built.take_in("id,program\nS1,Law", scale=None)
    assert (gpa_in(built, "Law"), ledger_of(built, "Law").earned, ledger_of(built, "Law").name) == (
        "8.00",
        2,
        "One",
    )
    assert ledger_of(built, "Biology").name == ""
    built.take_in("id,program\nS1,Biology", scale=None)
    assert statuses(built) == {"Biology": "enrolled", "Law": "moved"}
    assert gpa_in(built, "Biology") == "8.00"


def test_undergraduate_and_graduate_work_stay_apart():
    file = """
        Student ID,Term,Level,Subject,Course Number,Credits,Grade
        S1,Fall 2022,UG,CIS,110,3,C
        S1,Spring 2023,UG,CIS,120,3,C
        S1,Fall 2023,GR,CIS,520,3,A
        S1,Spring 2024,GR,CIS,550,3,A
    """
    built = university(file, file, program="P")
    assert (gpa_in(built, "P"), gpa_in(built, "P (graduate)")) == ("2.00", "4.00")
    built.take_in("id,term,course,credits,grade\nS1,Spring 2023,CIS 130,3,A\nS1,Fall 2024,CIS 560,6,B")
    assert (gpa_in(built, "P"), gpa_in(built, "P (graduate)")) == ("2.66", "3.50")


def test_a_graduate_who_goes_on_in_another_program_raises_the_question_of_its_level():
    built = university(HEADER + BIOLOGY, "id,graduated_on\nS1,2024-01-20")
    with pytest.raises(Question, match="1 graduate of Biology went on in Economics"):
        built.take_in(HEADER + ECONOMICS)
    built.take_in(HEADER + ECONOMICS, level="Masters")
    assert (gpa_in(built, "Biology"), gpa_in(built, "Economics")) == ("0.50", "4.00")
    assert statuses(built) == {"Biology": "graduated", "Economics": "enrolled"}


def test_a_file_that_names_no_program_finds_each_students_own_and_lists_strangers():
    built = university("id,program\n1,Art\n2,Law")
    imported = built.take_in("id,course,grade\n1,ART101,A\n9,ART101,B\n2,LAW101,C")
    assert [(row.row, row.reason) for row in imported.skipped] == [
        (3, "Names no program, and the student is not on record")
    ]
    assert (gpa_in(built, "Art", "1"), gpa_in(built, "Law", "2")) == ("4.00", "2.00")
    with pytest.raises(Question, match="import a roster first"):
        built.take_in("id,course,grade\n9,ART101,B")


def test_scores_move_nobody():
    built = university("id,program\n1,Art\n2,Law")
    built.take_in("id,score: sat\n1,1200\n2,1300", program="Art")
    assert (statuses(built, "2"), ledger_of(built, "Law", "2").score("sat")) == ({"Law": "enrolled"}, 1300)


DETAILS = "id,term,course,grade,advisor,status\n"
OLDER = DETAILS + "S1,Fall 2022,MAT101,B,old,enrolled"
NEWER = DETAILS + "S1,Spring 2024,MAT201,B,new,graduated"


@pytest.mark.parametrize("files", [(OLDER, NEWER), (NEWER, OLDER)])
def test_the_latest_terms_details_stand_whatever_the_order(files):
    student = ledger_of(university(*files, program="P"), "P")
    assert (student.records.students.advisor[0], student.status) == ("new", Status.GRADUATED)


def test_a_roster_outranks_past_terms_and_yields_to_one_that_is_yet_to_end():
    def advisor():
        return ledger_of(built, "P").records.students.advisor[0]

    built = university("id,advisor\nS1,listed", program="P")
    [merged] = built.take_in(OLDER).programs
    assert advisor() == "listed"
    assert any("details such as the advisor" in note for note in summarise(merged).notes)
    coming = DETAILS + f"S1,Fall {int(time_of_today())},MAT301,,next,"
    built.take_in(coming, far_terms=(f"Fall {int(time_of_today())}",))
    assert advisor() == "next"
    built.take_in("id,advisor\nS1,corrected")
    built.take_in(coming)
    assert advisor() == "corrected"


def test_a_degree_states_a_graduate_and_an_expected_one_does_not():
    built = university("id,status\nS1,enrolled\nS2,enrolled", program="P")
    built.take_in("id,graduation date\nS1,15/06/2024\nS2,2099-06-15")
    built.take_in("id,status\nS1,enrolled")
    assert (statuses(built), statuses(built, "S2")) == ({"P": "graduated"}, {"P": "enrolled"})
    with pytest.raises(GradepathError, match=r"row 2.*neither a date nor a term"):
        built.take_in("id,graduated_on\nS1,soon")


TERMS = """
    id,term,term_gpa,term_credits,term_earned
    S1,Fall 2023,2.5,12,9
    S1,Spring 2024,"3,75",16,
    S1,Summer 2024,,3,3
    S1,Fall 2024,,15,
"""


def test_term_results_give_a_gpa_and_credits_and_survive_an_export():
    built = university(TERMS, program="P")
    student = ledger_of(built, "P")
    assert (gpa_in(built, "P"), student.gpa_credits, student.earned) == ("3.21", 28, 28)  # 90 points over 28.
    assert student.in_progress.tolist() == [False, False, False, True]
    rows = plain(built.records("P"))
    exported = "\n".join(",".join(cells) for cells in (rows[0], *(row.values() for row in rows)))
    assert plain(university(exported, program="P").records("P")) == rows


def test_a_term_result_is_corrected_and_gives_way_to_that_terms_courses():
    built = university(TERMS, "id,term,term gpa,credits\nS1,Fall 2023,2.0,12", program="P")
    assert gpa_in(built, "P") == "3.00"
    built.take_in("id,term,course,grade,credits\nS1,Fall 2023,MAT101,A,4")
    assert (gpa_in(built, "P"), ledger_of(built, "P").earned) == ("3.80", 23)


def test_yearly_gpas_with_no_credits_weigh_alike():
    assert gpa_in(university("id,year,year_gpa\nS1,1,3.0\nS1,2,3.6", program="P"), "P") == "3.30"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("S1,Fall 2023,4.5,12", "not a GPA on the 4.0 scale"),
        ("S1,Fall 2023,0.5,12\nS1,Fall 2023,3,12", "two grades"),
    ],
)
def test_a_doubtful_term_result_is_not_stored(rows, message):
    with pytest.raises(GradepathError, match=message):
        university(f"id,term,term_gpa,term_credits\n{rows}", program="P")


def test_a_term_far_from_all_others_is_a_question():
    built = university(HEADER + ECONOMICS)
    slip = HEADER + "S2,Fall 2024,Economics,ECON 201,4,B\nS2,Fall 2062,Economics,ECON 202,4,B"
    with pytest.raises(Question, match=r"“Fall 2062” lies years away.*row 3"):
        built.take_in(slip)
    built.take_in(slip, far_terms=("fall 2062",))
    assert not built.take_in(slip).programs[0].changes.anything


def test_a_term_is_held_open_until_a_file_has_it_and_does_not_say_so():
    def held():
        return [term.name for term in built.records("Economics").program.terms if term.held_open]

    built = university(HEADER + ECONOMICS, open_terms=("2024SP",))
    built.take_in(HEADER + "S2,Fall 2023,Economics,ECON 102,4,B")
    assert held() == ["Spring 2024"]
    built.take_in(HEADER + ECONOMICS)
    assert held() == []
    with pytest.raises(GradepathError, match="“Fall 1999” cannot be open"):
        built.take_in(HEADER + ECONOMICS, open_terms=("Fall 1999",))


def test_a_snapshot_removes_what_its_terms_lack_and_any_other_file_only_lists_it():
    built = university(HEADER + BIOLOGY + ECONOMICS + "S2,Spring 2024,Economics,ART 101,2,C")
    tonight = HEADER + "S2,Spring 2024,Economics,MATH101,4,B\nS1,Spring 2024,Economics,ECON 101,4,\n"
    tonight += "S1,Spring 2024,Economics,MATH101,4,A\nS2,Fall 2023,Economics,ECON 101,4,B"
    listed = summarise(built.take_in(tonight).programs[0])
    assert [(row.student, row.course, row.grade) for row in listed.lacking] == [("S2", "ART 101", "C")]
    assert not listed.changes_anything
    assert summarise(built.take_in(tonight, snapshot=True).programs[0]).counts.removed == 1
    left = [row for row in grades(built.records("Economics"), "student_id", "grade") if row[0]]
    # The grades that S1 earned in Biology are not this file's to remove.
    assert sorted(left) == [("S1", ""), ("S1", "A"), ("S1", "D"), ("S1", "F"), ("S2", "B"), ("S2", "B")]


def test_a_snapshot_of_one_program_removes_nothing_from_the_one_that_its_students_went_to():
    built = university(HEADER + BIOLOGY + ECONOMICS)
    built.take_in(HEADER + "S1,Fall 2023,Biology,MATH 101,4,F", snapshot=True)
    assert (gpa_in(built, "Economics"), len(ledger_of(built, "Economics", "S2").records.attempts)) == (
        "4.00",
        2,
    )


def test_a_snapshot_that_would_remove_much_asks():
    rows = [f"S{number},Fall 2023,Art,ART101,3,B\n" for number in range(40)]
    built = university(HEADER + "".join(rows))
    with pytest.raises(Question, match="remove 20 of the 40 grades"):
        built.take_in(HEADER + "".join(rows[:20]), snapshot=True)
    built.take_in(HEADER + "".join(rows[:20]), snapshot=True, remove_many=True)
    assert len(built.records("Art").attempts) == 20


def random_files(seed):
    """A roster, a table of degrees and a file for each year, about students who change program and advisor."""
    random = np.random.default_rng(seed)
    programs, years = ["Art", "Bio", "Law"], {2021: [], 2022: [], 2023: []}
    roster, degrees = ["id,program,name,advisor"], ["id,program,graduated_on"]
    for student in range(12):
        program = random.choice(programs)
        for year, rows in years.items():
            for season in ("Spring", "Fall"):
                program = random.choice(programs) if random.random() < 0.2 else program
                advisor, mark = random.choice(["a", "b", ""]), random.choice(list("ADDF"))
                course = f"{random.choice([program.upper(), 'GEN'])}10{random.integers(3)}"
                rows.append(f"{student},{season} {year},{program},{course},{mark},3,{advisor}")
        if student % 3 == 0:
            roster.append(f"{student},{random.choice(programs)},Student {student},{random.choice(['c', ''])}")
        elif student % 3 == 1:
            degrees.append(f"{student},{program},2024-06-01")
    by_year = [["id,term,program,course,grade,credits,advisor", *rows] for rows in years.values()]
    return ["\n".join(lines) for lines in (roster, degrees, *by_year)]


def state(built):
    found = {}
    for name, records in built.by_name.items():
        people = records.students
        times = np.column_stack((people.first_term, people.last_term, people.moved_after))
        about = zip(people.id, people.status.tolist(), times.round(3).astype(str).tolist(), strict=True)
        courses = sorted((c.code, c.year, c.credits, c.required, c.foreign) for c in records.program.courses)
        found[name] = (sorted(map(str, plain(records))), list(about), courses)
    return found


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_files_does_not_change_the_result(seed):
    files = random_files(seed)
    expected = state(university(*files, level="undergraduate"))
    assert sum(status != Status.MOVED for _, about, _ in expected.values() for _, status, _ in about) == 12
    orders = list(permutations(files))
    for choice in np.random.default_rng(seed).choice(len(orders), 10, replace=False):
        assert state(university(*orders[choice], level="undergraduate")) == expected


@pytest.mark.parametrize(("listed", "graduates"), [(3, 12), (10, 10)])
def test_a_table_of_degrees_that_has_most_finishers_is_the_whole_list(listed, graduates):
    rows = [f"S{n},Fall {year},3.0,30" for n in range(12) for year in range(2015, 2019)]
    rows += [f"N{n},Fall {year},3.0,30" for n in range(12) for year in (2020, 2021)]
    degrees = [f"S{n},2019-06-01" for n in range(listed)]
    files = ["\n".join(["id,term,term_gpa,term_credits", *rows]), "\n".join(["id,graduated_on", *degrees])]
    assert (
        university(*files, program="P").records("P").students.status == Status.GRADUATED
    ).sum() == graduates


def test_those_who_stop_in_a_program_that_most_pass_through_are_no_graduates():
    rows = [f"S{n},General,Fall {year},3.0,24" for n in range(40) for year in (2015, 2016)]
    rows += [f"S{n},Law,Fall {year},3.0,24" for n in range(25) for year in (2017, 2018, 2019)]
    rows += [f"N{n},General,Fall 2020,3.0,24" for n in range(12)]
    general = university("\n".join(["id,program,term,term_gpa,term_credits", *rows])).records("General")
    assert Status.GRADUATED not in general.students.status
    assert general.program.known_credits is None


@pytest.mark.parametrize(("days", "status"), [(0, Status.GRADUATED), (1, Status.ENROLLED)])
def test_a_degree_counts_from_its_day(days, status):
    built = university(HEADER + BIOLOGY, f"id,graduated_on\nS1,{date.today() + timedelta(days)}")
    assert built.records("Biology").students.status.tolist() == [status]


@pytest.mark.parametrize(("day", "finished"), [("2024-06-01", "Biology"), ("2025-06-01", "Genetics")])
def test_a_degree_that_names_no_program_ends_the_record_that_had_begun_by_then(day, finished):
    masters = "id,term,program,level,course,grade\nS1,Fall 2024,Genetics,graduate,GEN501,A"
    built = university(HEADER + BIOLOGY, masters, f"id,graduated_on\nS1,{day}")
    graduated = [name for name, own in built.by_name.items() if own.students.status[0] == Status.GRADUATED]
    assert graduated == [finished]
