import io
from decimal import Decimal

import pytest
from pypdf import PdfReader

from app.services.access import Caller
from app.services.lines import get_lines
from app.services.plans import agree_plan
from app.services.reports import student_report
from core.records.suppose import Supposed
from core.simulate import simulate
from core.users import Role, User
from tests.build import as_term_results, listed_course, records_of, store


def headline(app):
    return app.subheader[0].value.replace("\\", "").replace("\u2060", "")


def said(app):
    return " ".join(element.value for element in (*app.markdown, *app.info, *app.error)).replace("\\", "")


@pytest.fixture
def struggling(admin):
    courses = [listed_course(f"C{n}", 1 + n // 4) for n in range(8)]
    store(admin.db, records_of([("7", f"C{n}", grade) for n, grade in enumerate("DCCD")], courses=courses))
    return Caller(admin.db, User("student", Role.STUDENT, "7"))


def test_a_student_on_probation_is_shown_the_way_out_unasked(view, struggling):
    assert (
        headline(view("student", struggling))
        == "To end this year with 2.00 you need 2.50 over its 12 credits."
    )


def test_a_degree_class_sets_the_target(view, struggling):
    app = view("student", struggling)
    next(box for box in app.selectbox if box.label == "or degree class").set_value("C").run()
    assert "To graduate with 2.50 you need 3.50 over your remaining 12 credits." in said(app)


def test_trying_a_retake_pins_it_a_letter_higher(view, struggling):
    app = view("student", struggling)
    next(box for box in app.selectbox if box.label == "Try a retake").set_value("C0 (D)").run()
    assert "With 1 pinned grade: to graduate with 2.00 you need 2.25 over your remaining 12 credits." in said(
        app
    )


def test_a_student_whose_grades_have_not_arrived_is_told_so(view, db):
    assert "not here yet" in said(view("student", Caller(db, User("new", Role.STUDENT, "9"))))


def test_an_advisor_cannot_open_a_student_who_is_not_theirs_by_address(view, struggling, db):
    app = view("student", Caller(db, User("advisor1", Role.ADVISOR)), id="7")
    assert "no student with the ID" in said(app)
    assert not app.subheader


def test_an_admin_can_move_a_line_and_switch_one_off(view, struggling, admin):
    app = view("lines", admin)
    app.number_input[0].set_value(1.75)
    app.number_input[2].set_value(None)
    next(button for button in app.button if button.label == "Save").click().run()
    lines = get_lines(admin, "Test")
    assert (lines.probation, lines.honours) == (Decimal("1.75"), None)


def test_the_grades_pinned_in_an_agreed_plan_are_there_for_the_student_and_on_paper(view, struggling, admin):
    agree_plan(admin, "7", Decimal(2), "Test", [Supposed("C4", "A")], 0)
    answer = "With 1 pinned grade: to graduate with 2.00 you need 2.00 over your remaining 9 credits."
    assert answer in said(view("student", struggling))
    [page] = PdfReader(io.BytesIO(student_report(struggling, "7").content)).pages
    assert answer in " ".join(page.extract_text().split())


def test_before_the_first_training_the_caseload_does_not_claim_that_nobody_is_enrolled(
    view, struggling, admin
):
    assert headline(view("caseload", admin)) == "Your list is being made."


def test_an_advisor_waives_a_course_on_the_students_page(view, struggling, admin):
    app = view("student", admin, id="7")
    app.session_state["waivers/Test/7/None"] = True
    app.run()
    next(box for box in app.selectbox if box.label == "Course to waive").set_value("C7")
    app.session_state["waivers/Test/7/None"] = True
    next(button for button in app.button if button.label == "Waive").click().run()
    assert any("C7 is waived." in caption.value for caption in view("student", struggling).caption)


def test_a_student_with_only_term_results_has_a_plan_and_grades(view, admin):
    store(admin.db, as_term_results(simulate("P", 100)))
    app = view("student", admin, id="S0085")
    assert "over your remaining" in headline(app)
    app.session_state["tab/P/S0085"] = "Grades"
    assert not app.run().exception
    pdf = PdfReader(io.BytesIO(student_report(admin, "S0085").content))
    assert all(words in pdf.pages[0].extract_text() for words in ("Term average", "Term results", "earned"))
