"""Whole tasks, from the upload to the student, as each role does them."""

import io
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from app.services import exports
from app.services.access import Caller
from core.records.records import Status
from core.simulate import simulate
from core.users import Role, User
from db import models
from db.database import Database
from harness.servers import wait_until
from tests.browser.driving import settle
from tests.build import real_file, store

ADMIN = User("admin", Role.ADMIN)
pytestmark = pytest.mark.both_engines


def upload(page, db, name, content):
    page.goto("/upload")
    settle(page).locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_role("button", name=re.compile("Import$")).click()
    expect(page.get_by_text("Imported.")).to_be_visible()

    def trained():
        with db.read() as connection:
            return not models.stale_programs(connection)

    wait_until(trained, 120)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return settle(page)


def set_target(page, gpa):
    page.get_by_label("Target GPA").fill(gpa)
    page.keyboard.press("Enter")
    return settle(page)


def test_a_real_cohorts_file_becomes_a_path_for_the_advisor_and_minimum_grades_for_the_student(
    db, server, open_page
):
    upload(open_page(server, ADMIN), db, "CS.csv", real_file("cs-letter-grades.csv").read_bytes())

    advisor = open_page(server, User("advisor1", Role.ADVISOR, programs=frozenset({"CS"})))
    advisor.get_by_text("Past", exact=True).click()
    settle(advisor).get_by_placeholder("Name or ID").fill("97003")
    advisor.get_by_role("link", name="CS-97003").click()
    expect(advisor.get_by_role("heading", name="Graduated with 3.60.")).to_be_visible()
    for year in (1, 2, 3):
        settle(advisor).get_by_role("radio", name=f"Year {year}").click()
        expect(advisor.get_by_label(re.compile(f"year {year} roadmap")).first).to_be_visible()
        expect(advisor.locator("g.leaf.path")).to_have_count(1)

    student = open_page(server, User("student", Role.STUDENT, "CS-97003"), "/student?id=CS-97001")
    expect(student.get_by_role("heading", name="CS-97003")).to_be_visible()
    student.get_by_label("As of").click()
    student.get_by_role("option", name="Before year 1").click()
    open_tab(set_target(settle(student), "3.5"), "Plan")
    expect(
        student.get_by_role("heading", name=re.compile("To graduate with 3.50 you need 3.50"))
    ).to_be_visible()
    expect(student.locator("li.key").first).to_contain_text(re.compile(r"[A-Z]{2}-1\d\d.*\s+[ABC][+-]?"))
    expect(student.get_by_text(re.compile(r"That is (a stretch|unlikely): your chance is"))).to_be_visible()


def two_uploads(folder):
    """A simulated program before and after its latest term, in which one student withdraws from everything but one."""
    records = simulate("Physics", 300, advisors=1)
    people, attempts = records.students, records.attempts
    student = int(np.flatnonzero((people.status == Status.ENROLLED) & (people.cohort == "Fall 2025"))[0])
    own, latest = attempts.student == student, attempts.term == records.program.latest_term
    mark = np.where(own, records.program.marks.index("C-"), attempts.mark)
    mark[np.flatnonzero(own & latest)[1:]] = records.program.marks.index("W")
    source = Caller(Database(f"sqlite:///{folder / 'source.db'}"), ADMIN)
    files = []
    for kept in (~latest, latest):
        store(source.db, replace(records, attempts=replace(attempts, mark=mark).take(kept)))
        files.append(exports.records(source, "Physics").content)
    source.db.close()
    return people.id[student], files


def test_a_year_of_advising(db, server, open_page, tmp_path):
    student_id, (first, second) = two_uploads(tmp_path)
    admin = open_page(server, ADMIN)
    upload(admin, db, "Physics.csv", first)

    advisor = open_page(server, User("advisor1", Role.ADVISOR))
    card = advisor.locator("li.student", has_text=student_id)
    expect(card).to_contain_text("GPA 1.70 is short of the 2.00 probation line.")
    card.get_by_role("link").click()
    expect(advisor.get_by_role("heading", name=f"Student {student_id}")).to_be_visible()
    set_target(settle(advisor), "2.5").get_by_role("button", name="Save as the agreed plan").click()
    expect(advisor.get_by_text("Agreed plan: 2.50, saved by advisor1")).to_be_visible()
    answer = advisor.get_by_role("heading", level=3).first.inner_text()
    pdf = advisor.request.get(advisor.get_by_role("link", name="PDF").get_attribute("href")).body()
    assert answer in " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())
    for text, button in (
        ("Try the study group", "Share with the student"),
        ("Seemed tired", "Save for advisors only"),
    ):
        open_tab(advisor, "Notes").get_by_label("New note").fill(text)
        advisor.get_by_role("button", name=button).click()
        settle(advisor)
    assert "Seemed tired" not in advisor.content()

    upload(admin, db, "Physics.csv", second)
    advisor.get_by_role("link", name="Caseload").click()
    expect(card).to_contain_text("Against the agreed 2.50: 15 credits behind, with grades below the plan.")
    expect(card).to_contain_text("6 new grades in the latest upload")
    card.get_by_role("link").click()
    open_tab(settle(advisor), "Progress")
    expect(
        advisor.get_by_role("heading", name="15 credits behind, with grades below the plan")
    ).to_be_visible()
    expect(
        advisor.get_by_text("0 of 1 new grade met the plan. Corrected for them: To graduate with 2.50")
    ).to_be_visible()
    corrected = advisor.get_by_role("heading", level=3).first.inner_text()
    assert corrected != answer

    student = open_page(server, User("student", Role.STUDENT, student_id), width=390)
    expect(student.get_by_role("heading", name=corrected)).to_be_in_viewport()
    expect(student.get_by_text("Draft: the plan saved by advisor1")).to_be_visible()
    expect(open_tab(student, "Notes").get_by_text("Try the study group")).to_be_visible()
    expect(student.get_by_text(re.compile("Seemed tired|advisors only"))).to_have_count(0)
