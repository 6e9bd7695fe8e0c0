"""Another admin, or an upload, changes the program while a page is open."""

import io
from dataclasses import replace
from decimal import Decimal

import pytest
from pypdf import PdfReader

from app.services import curriculum, forecasts, reports, training
from core.errors import GradepathError
from core.simulate import simulate
from tests.build import store
from tests.files import stored, upload

pytestmark = pytest.mark.both_engines

GRADES = "id,course,grade,term\n1,MAT211,F,Fall 2023\n1,MAT211,A,Spring 2024"
LATER = "id,course,grade,term\n2,CHM211,B,Spring 2024"


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_curriculum_edits_outlast_an_upload(admin, view):
    upload(admin, GRADES)
    page = view("curriculum", admin)
    labelled(page.number_input, "Most credits in a term").set_value(18.0).run()
    upload(admin, LATER)
    labelled(page.button, "Save").click().run()
    assert (page.success[0].value, stored(admin).program.max_load) == ("Saved.", 18)
    assert labelled(page.button, "Save").disabled


def test_the_same_cell_changed_by_another_admin_is_a_conflict_that_keeps_both(admin, view):
    upload(admin, GRADES)
    page = view("curriculum", admin)
    labelled(page.number_input, "Most credits in a term").set_value(18.0).run()
    curriculum.edit_curriculum(admin, "Test", {}, {"max_load": Decimal(21)})
    labelled(page.button, "Save").click().run()
    assert "max load is now 21" in page.warning[-1].value
    assert (len(page.success), stored(admin).program.max_load) == (0, 21)
    labelled(page.button, "Save mine over theirs").click().run()
    assert stored(admin).program.max_load == 18


def test_policy_edits_outlast_an_upload_and_do_not_replace_another_admins_unasked(admin, view):
    upload(admin, GRADES)
    page = view("policy", admin)
    labelled(page.checkbox, "Count passed courses only").check().run()
    upload(admin, LATER)
    assert labelled(page.run().checkbox, "Count passed courses only").value
    seen = stored(admin).program
    curriculum.set_policy(admin, "Test", replace(seen.policy, repeats="all"))
    labelled(page.button, "Save the policy").click().run()
    assert "Your edits are kept" in page.warning[-1].value
    with pytest.raises(GradepathError, match="Nothing was saved"):
        curriculum.set_policy(admin, "Test", replace(seen.policy, decimals=3), seen=seen)
    labelled(page.button, "Discard my edits").click().run()
    policy = stored(admin).program.policy
    assert (policy.repeats, policy.passed_only, len(page.warning)) == ("all", False, 0)


def test_a_check_that_the_records_overtook_saves_what_was_typed_and_confirms_nothing(admin, view):
    upload(admin, GRADES)
    page = view("curriculum", admin)
    labelled(page.number_input, "Credits to graduate").set_value(120.0)
    upload(admin, "id,status\n1,graduated")
    labelled(page.button, "Confirm").click().run()
    program = stored(admin).program
    assert (program.known_credits, program.confirmed) == (120, False)
    assert "Look again" in page.warning[0].value


def test_a_check_in_conflict_says_so_and_saves_when_pressed_again(admin, view):
    upload(admin, GRADES)
    page = view("curriculum", admin)
    labelled(page.number_input, "Credits to graduate").set_value(120.0)
    curriculum.edit_curriculum(admin, "Test", {}, {"credits_to_graduate": Decimal(130)})
    labelled(page.button, "Save without confirming").click().run()
    assert "credits to graduate is now 130" in page.warning[0].value
    assert stored(admin).program.known_credits == 130
    labelled(page.button, "Save without confirming").click().run()
    assert stored(admin).program.known_credits == 120


def test_a_pdf_that_staff_print_has_no_forecast_that_the_student_may_not_see(admin):
    def text():
        pdf = reports.student_report(admin, "S0121", target="3").content
        return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).lower()

    store(admin.db, simulate("Test", 150))
    training.train(admin, "Test")
    assert "chance" in text()
    forecasts.set_audience(admin, "Test", forecasts.Audience.STAFF)
    assert "chance" not in text() and "forecast" not in text()
