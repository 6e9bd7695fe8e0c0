import csv
import io
import json
from collections import Counter, defaultdict

import pytest
from pypdf import PdfReader

from app.services import outcomes, programs
from app.services.training import train
from core.outcomes.findings import findings
from core.outcomes.tables import program_table
from core.simulate import simulate
from db import attempts
from tests.build import real_file, store
from tests.files import upload

TERMS = [
    f"{season} {year + (season == 'Spring')}" for year in range(2016, 2023) for season in ("Fall", "Spring")
]


def students(name, count, programs_by_term, first=0, status=""):
    """Each takes one course in each term, from the `first`, in the program named for it."""
    return [
        f"{name}{n},{program},C{term},B,15,{TERMS[first + term]},{status}"
        for n in range(count)
        for term, program in enumerate(programs_by_term)
    ]


def university(admin, gradepath):
    lines = [
        "student_id,program,course,grade,credits,term,status",
        *students("prompt", 11, ["Art"] * 8, status="graduated"),
        *students("mover", 4, ["Art"] * 2 + ["Law"] * 8, status="graduated"),
        *students("leaver", 5, ["Art"] * 2),
        *students("lawyer", 12, ["Law"] * 8, status="graduated"),
        *students("second", 10, ["Art"] * 4, first=10),
        *students("fresh", 10, ["Art"] * 2, first=12),
        *students("other", 10, ["Law"] * 4, first=10),
    ]
    upload(admin, "\n".join(lines), program="")
    for name in ("Art", "Law"):
        gradepath("program", name, "--years", 4, "--credits", 120)


def cohorts(gradepath, *options):
    found = json.loads(gradepath("outcomes", "--json", *options).stdout)["cohorts"]
    keys = ("students", "returned", "on_time", "extended", "graduated", "moved", "left")
    return {row["cohort"]: tuple(row[key] for key in keys) for row in found}


def test_a_student_who_moved_counts_once_under_the_program_that_they_entered(admin, gradepath):
    university(admin, gradepath)
    assert cohorts(gradepath, "--program", "Art")["2016"] == (20, 15, 11, 15, 15, 4, 5)
    assert cohorts(gradepath, "--program", "Law")["2016"] == (12, 12, 12, 12, 12, 0, 0)
    assert cohorts(gradepath)["2016"] == (32, 27, 23, 27, 27, 4, 5)


def test_a_cohort_that_is_too_young_is_blank_and_never_low(admin, gradepath):
    university(admin, gradepath)
    found = cohorts(gradepath, "--program", "Art")
    assert found["2021"] == (10, 10, None, None, None, 0, 0)
    assert found["2022"] == (10, None, None, None, None, None, None)


def test_presumed_statuses_and_lengths_are_called_presumed(admin, gradepath):
    university(admin, gradepath)
    printed = gradepath("outcomes").stdout
    assert "Of those who left, 5 are presumed so" in printed
    assert "length is presumed" not in printed
    store(admin.db, simulate("Physics", 200))
    assert "That length is presumed for 1 program." in gradepath("outcomes").stdout


def test_outcomes_follow_a_renamed_or_removed_program(admin, gradepath):
    university(admin, gradepath)
    assert cohorts(gradepath)["2016"][0] == 32
    programs.rename_program(admin, "Art", "Design")
    assert cohorts(gradepath, "--program", "Design")["2016"][0] == 20
    programs.remove_program(admin, "Design")
    assert cohorts(gradepath)["2016"] == (16, 16, 12, 16, 16, None, 0)


def test_outcomes_read_no_attempts_once_a_program_is_trained(admin, monkeypatch):
    store(admin.db, simulate("P", 120))
    train(admin, "P")
    monkeypatch.delattr(attempts, "load")
    assert outcomes.outcomes(admin).cohorts


def test_courses_count_fails_withdrawals_and_repeats_but_not_an_open_term(admin, gradepath):
    first = [f"s{n},=CALC,{grade},3,Fall 2020" for n, grade in enumerate("FFFWWAABBCCC")]
    again = [f"s{n},=CALC,{grade},3,Fall 2021" for n, grade in enumerate("FCB")]
    others = [f"s{n},ART,A,3,Fall 2021" for n in range(12)]
    running = [f"t{n},=CALC,{grade},3,Fall 2022" for n, grade in enumerate(["W", "", "", ""])]
    upload(admin, "\n".join(["student_id,course,grade,credits,term", *first, *again, *others, *running]))
    course = json.loads(gradepath("outcomes", "--json").stdout)["courses"][0]
    assert [course[key] for key in ("attempts", "failed", "withdrawn", "repeats")] == [15, 4, 2, 3]
    # The three of 2021 could be had from the total, were 2020 shown.
    assert course["years"] == []
    assert "course,'=CALC,failed,4,15" in outcomes.outcomes_csv(admin).content.decode()


def test_the_pdf_and_the_csv_hold_the_same_figures(admin, gradepath, tmp_path):
    university(admin, gradepath)
    programs.rename_program(admin, "Art", "#emph[Art] *x*")
    gradepath("outcomes", "--out", tmp_path / "all.pdf")
    gradepath("outcomes", "--out", tmp_path / "all.csv")
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "all.pdf").pages)
    assert "2016 32 84% 72% 84% 84% 12% 16% 3.00" in " ".join(text.split())
    assert "#emph[Art] *x*" in text
    rows = list(csv.reader(io.StringIO((tmp_path / "all.csv").read_text(encoding="utf-8-sig"))))
    assert ["cohort", "2016", "on_time", "23", "32"] in rows


def test_a_mistaken_request_says_what_is_wrong(admin, gradepath, tmp_path):
    assert "no records yet" in gradepath("outcomes").stderr
    upload(admin, "student_id,course,grade\ns1,CALC,A")
    assert "No cohort has ten students" in gradepath("outcomes").stdout
    assert gradepath("outcomes", "--out", tmp_path / "few.pdf").exit_code == 0
    assert "Choose from: Test" in gradepath("outcomes", "--program", "Nope").stderr
    assert ".pdf or .csv" in gradepath("outcomes", "--out", tmp_path / "x.doc").stderr


def test_midfield_agrees_with_tables_worked_out_from_its_files(gradepath):
    files = [real_file(f"midfield-b/{name}.csv") for name in ("terms", "degrees")]
    gradepath("import", files[0], "--scale", "4.0")
    gradepath("import", files[1])
    gradepath("program", "520201", "--years", 4)
    terms = defaultdict(dict)
    for row in csv.DictReader(files[0].read_text().splitlines()):
        terms[row["mcid"]][int(row["term"])] = row["cip6"]
    degrees = {
        row["mcid"]: int(row["term_degree"]) for row in csv.DictReader(files[1].read_text().splitlines())
    }

    expected = defaultdict(Counter)
    for student, own in terms.items():
        first = min(own)
        took = degrees.get(student, 99999) - first  # A year is ten in a term's code.
        for scope in ("all", own[first]):
            expected[scope, str(first // 10)].update(
                students=1,
                returned=any(10 <= term - first < 20 for term in own) or took < 20,
                on_time=took < 40,
                extended=took < 60,
                graduated=student in degrees,
            )

    everyone = json.loads(gradepath("outcomes", "--json").stdout)["cohorts"]
    assert [row["cohort"] for row in everyone] == [str(year) for year in range(1998, 2019)]
    assert [row["students"] for row in everyone] == [
        expected["all", row["cohort"]]["students"] for row in everyone
    ]
    for row in everyone[:-2]:
        assert 0 <= row["returned"] - expected["all", row["cohort"]]["returned"] <= row["presumed_graduated"]
    for row in everyone[:15]:
        assert row["graduated"] - row["presumed_graduated"] == expected["all", row["cohort"]]["graduated"]
    business = json.loads(gradepath("outcomes", "--json", "--program", "520201").stdout)["cohorts"]
    for row in business[:12]:
        worked_out = expected["520201", row["cohort"]]
        assert row["students"] == worked_out["students"]
        for key in ("returned", "on_time", "extended"):
            assert 0 <= row[key] - worked_out[key] <= row["presumed_graduated"]


def test_programs_side_by_side_show_the_length_that_each_is_judged_by(admin, gradepath):
    university(admin, gradepath)
    gradepath("program", "Law", "--years", 5)
    assert "presumed" not in json.loads(gradepath("outcomes", "--json").stdout)["findings"][0]
    store(admin.db, simulate("Physics", 200))
    found = outcomes.outcomes(admin)
    table = program_table(found)
    years = {row[0]: row[table.header.index("Years")] for row in table.rows}
    assert years == {"Art": "4", "Law": "5", "Physics": "4*"}
    assert findings(found)[0].endswith("Lengths that nobody has stated are presumed.")


def test_a_program_is_set_against_all_the_others_with_the_small_ones(admin, gradepath):
    lines = [
        "student_id,program,course,grade,credits,term,status",
        *students("stays", 10, ["Art"] * 4),
        *students("goes", 40, ["Art"] * 2),
        *students("lawyer", 30, ["Law"] * 4),
        *students("singer", 5, ["Music"] * 2),
        *students("dancer", 5, ["Dance"] * 2),
        *students("fresh", 10, ["Art"] * 2, first=2),
    ]
    upload(admin, "\n".join(lines), program="")
    assert (
        "Of the 50 students who entered Art and are far enough along to tell, "
        "20% returned for a second year, against 75% of the others."
    ) in gradepath("outcomes").stdout


@pytest.mark.parametrize(("terms", "words"), [(3, "60% have returned so far"), (4, "down from 100%")])
def test_a_return_rate_has_not_fallen_until_the_second_year_is_over(admin, gradepath, terms, words):
    lines = [
        "student_id,program,course,grade,credits,term,status",
        *students("older", 50, ["Art"] * (terms + 2)),
        *students("back", 30, ["Art"] * terms, first=2),
        *students("away", 20, ["Art"] * 2, first=2),
    ]
    upload(admin, "\n".join(lines), program="")
    assert words in gradepath("outcomes").stdout


def test_records_with_no_change_of_major_do_not_claim_that_nobody_moved(admin, gradepath):
    rows = [*students("a", 12, ["Art"] * 4), *students("l", 12, ["Law"] * 4)]
    upload(admin, "\n".join(["student_id,program,course,grade,credits,term,status", *rows]), program="")
    printed = gradepath("outcomes").stdout
    assert "Moved" not in printed
    assert "students are under their present program" in printed


def test_a_cohort_far_smaller_than_the_others_comes_with_a_warning(admin, gradepath):
    sizes = {0: 110, 2: 10, 4: 110}
    rows = [row for first, size in sizes.items() for row in students(f"s{first}-", size, ["Art"], first)]
    upload(admin, "\n".join(["student_id,program,course,grade,credits,term,status", *rows]), program="")
    assert "chance alone can move the shares of cohort 2017 a long way" in gradepath("outcomes").stdout


def test_someone_who_never_took_a_course_has_not_entered(admin, gradepath):
    lines = ["student_id,program,course,grade,credits,term,status", *students("s", 12, ["Art"] * 4)]
    upload(admin, "\n".join(lines), program="")
    roster = ["student_id,program,cohort,status", "never,Art,2016,left", "new,Art,2016,enrolled"]
    upload(admin, "\n".join(roster), program="")
    assert cohorts(gradepath)["2016"][:2] == (12, 12)


def test_records_with_no_terms_and_no_cohorts_are_counted_as_they_stand(admin, gradepath):
    rows = [f"s{n},CALC,B,{'graduated' if n < 12 else 'enrolled'}" for n in range(16)]
    upload(admin, "\n".join(["student_id,course,grade,status", *rows]))
    assert cohorts(gradepath) == {"Not known": (16, None, None, None, 12, None, 0)}
    assert "Of 16 students on record, current ones included, 75% graduated." in gradepath("outcomes").stdout
