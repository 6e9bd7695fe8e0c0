import io
import json
import zipfile
from dataclasses import replace

import numpy as np
from pypdf import PdfReader

from core.simulate import simulate
from tests.build import listed_course, records_of, store


def pages(data):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(data)).pages]


def test_the_pdf_has_the_same_figures_as_the_json_on_two_pages(gradepath, db, tmp_path):
    store(db, simulate("P", 300))
    whose = ("--student", "S0260", "--target", "3.8")
    gradepath("report", *whose, "--out", tmp_path / "one.pdf")
    [plan] = json.loads(gradepath("plan", "--program", "P", *whose, "--json").stdout)
    [forecast] = json.loads(gradepath("forecast", "--program", "P", *whose, "--json").stdout)
    gpa = json.loads(gradepath("transcript", "--student", "S0260", "--json").stdout)["gpa"]
    first, second = pages((tmp_path / "one.pdf").read_bytes())
    assert (
        f"you need {plan['required_average']:.2f} over your remaining {plan['remaining_credits']} credits"
        in first
    )
    assert f"GPA {gpa}" in first
    assert f"{forecast['low']:.2f} to {forecast['high']:.2f}" in first
    assert f"is {plan['chance']:.0%}" in first
    assert all(line["course"] in first for line in plan["grades"])
    assert "The path through year 1" in second


def test_names_in_any_script_and_markup_print_as_they_are_and_a_long_sheet_runs_on(gradepath, db, tmp_path):
    name = "Élève Φοιτητής Студент 王小明 김민준 สมชาย #panic() *x* <b>"
    records = records_of([("1", "C0", "B")], courses=[listed_course(f"C{n}", 1 + n % 4) for n in range(150)])
    store(db, replace(records, students=replace(records.students, name=np.array([name], dtype=object))))
    gradepath("report", "--student", "1", "--out", tmp_path / "one.pdf")
    pdf = (tmp_path / "one.pdf").read_bytes()
    first, *_, last = pages(pdf)
    assert name in first
    assert all(font in pdf for font in (b"NotoSansCJK", b"Thai")), "a missing glyph still extracts as text"
    assert "C147" in last
    assert "1. Gradepath, from records" in last


def test_a_list_gives_each_student_a_pdf_of_their_own(gradepath, db, tmp_path):
    store(db, simulate("P", 30))
    gradepath("report", "--program", "P", "--cohort", "Fall 2026", "--out", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as files:
        texts = {name[5:-4]: " ".join(pages(files.read(name))) for name in files.namelist()}
    assert sorted(texts) == ["S0028", "S0029", "S0030"]
    assert all((other in text) == (other == own) for own, text in texts.items() for other in texts)
