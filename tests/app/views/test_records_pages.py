import pytest

from app.services import history
from core.records.records import Status
from tests.build import real_file
from tests.files import gpa, grades, stored, upload

GRADES = "id,course,grade,term,cgpa\n1,MAT211,F,Fall 2023,2\n1,MAT211,A,Fall 2024,2\n2,MAT211,B,Fall 2024,3"


def choose(view, admin, content, name="Test.csv"):
    return view("upload", admin).file_uploader[0].set_value((name, content, "text/csv")).run()


def labelled(widgets, label):
    (widget,) = (widget for widget in widgets if widget.label == label)
    return widget


def press(page, label):
    labelled(page.button, label).click().run()
    assert not page.exception
    assert not page.error


@pytest.mark.parametrize(
    ("name", "scale", "sentence"),
    [
        ("ufcg-transcripts.csv", "0-10", "412 students and 16,751 grades"),
        ("midfield-courses.csv", None, "150 students"),
    ],
)
def test_a_real_file_imports_unedited(view, admin, name, scale, sentence):
    page = choose(view, admin, real_file(name).read_bytes())
    if scale:
        assert "Which grading scale" in page.warning[0].value
        page.pills[0].set_value(scale).run()
    assert history.past_imports(admin).entries == []
    press(page, "Import")
    assert sentence in history.past_imports(admin).entries[0].counts["Test"].sentence


def test_the_upload_page_asks_until_nothing_is_in_doubt(view, admin):
    content = (
        b"id,course,grade,term,status\n1,MAT211,A,Lent,LOA\n1,CHM211,WF,Easter,LOA\n1,CHM211,C,Easter,LOA"
    )
    page = choose(view, admin, content)
    labelled(page.selectbox, "Mark WF").set_value("Ignored").run()
    labelled(page.checkbox, "This order is right").check().run()
    labelled(page.selectbox, "Status LOA").set_value("left").run()
    press(page, "Import")
    assert (gpa(stored(admin)), stored(admin).students.status.tolist()) == ("3.00", [Status.LEFT])


def test_a_remembered_reading_of_dates_can_be_changed(view, admin):
    content = b"id,course,grade,date\n1,MAT211,A,01/06/2024\n1,MAT211,F,02/03/2024"
    label = "In dates such as 01/02/2024"
    press(labelled(choose(view, admin, content).radio, label).set_value("day-first").run(), "Import")
    page = choose(view, admin, content.replace(b"\n1,", b"\n2,"))
    assert labelled(page.radio, label).value == "day-first"
    press(labelled(page.radio, label).set_value("month-first").run(), "Import")
    assert (gpa(stored(admin), 0), gpa(stored(admin), 1)) == ("4.00", "0.00")


def test_a_file_of_known_students_is_offered_to_their_program(view, admin):
    upload(admin, GRADES)
    page = choose(view, admin, GRADES.encode(), "spring.csv")
    assert labelled(page.selectbox, "Program").value == "Test"
    assert "nothing to import" in page.info[0].value


def test_a_new_program_takes_the_name_in_the_file_before_the_name_of_the_file(view, admin):
    press(choose(view, admin, b"id,program,course,grade\n1,Physics,MAT211,A", "export (3).csv"), "Import")
    assert list(history.past_imports(admin).entries[0].counts) == ["Physics"]


def test_text_that_is_not_unicode_can_be_read_in_another_code_page(view, admin):
    page = choose(view, admin, "id,name,course,grade\n1,Мария,MAT211,A".encode("cp1251"))
    labelled(page.selectbox, "The file's letters are").set_value("cp1251").run()
    press(page, "Import")
    assert stored(admin).students.name.tolist() == ["Мария"]


def test_a_file_with_no_grades_offers_its_numbers_as_scores_but_nothing_personal(view, admin):
    page = choose(view, admin, b"id,final_gpa,sat_math,age,town\n1,3.2,610,19,Lyon\n2,2.5,540,23,Graz")
    assert page.multiselect[0].options == ["sat_math"]
    page.pills[0].set_value("4.0").run()
    press(page.multiselect[0].set_value(["sat_math"]).run(), "Import")
    assert stored(admin).students.scores["sat_math"].tolist() == [610, 540]


def test_the_history_undoes_the_latest_import(view, admin):
    upload(admin, GRADES)
    upload(admin, "id,course,grade,term\n2,MAT211,C,Fall 2024")
    press(view("history", admin), "Undo this import")
    assert grades(stored(admin))[-1] == ("MAT211", "B")


def test_the_curriculum_page_saves_and_confirms(view, admin):
    upload(admin, GRADES)
    page = view("curriculum", admin)
    page.checkbox[0].check().run()
    press(page, "Save")
    labelled(page.number_input, "Credits to graduate").set_value(120)
    press(page, "Confirm")
    program = stored(admin).program
    assert (program.credits_to_graduate, program.confirmed, program.leave_out_repeaters) == (120, True, True)


def test_the_roster_shows_who_is_left_out_and_whose_gpa_differs(view, admin):
    upload(admin, GRADES)
    everyone, differing = (table.value for table in view("roster", admin).dataframe)
    assert everyone["Left out because"].tolist() == ["Still enrolled"] * 2
    assert differing.to_numpy().tolist() == [["1", "2.00", "4.00"]]


def test_the_policys_example_follows_the_editor_and_saving_applies_it(view, admin):
    upload(admin, GRADES)
    page = view("policy", admin)
    assert labelled(page.button, "Save the policy").disabled
    before = page.subheader[-1].value
    page.radio[0].set_value("all").run()
    assert page.subheader[-1].value != before
    press(page, "Save the policy")
    assert (gpa(stored(admin)), page.success[0].value) == ("2.00", "Saved. The GPA of 1 student changed.")


def test_the_check_follows_a_first_import_and_goes_once_confirmed(view, admin):
    page = choose(view, admin, GRADES.encode())
    press(page, "Import")
    labelled(page.number_input, "Credits to graduate").set_value(120)
    press(page, "Confirm")
    assert (stored(admin).program.known_credits, len(page.number_input)) == (120, 0)
