from pathlib import Path

import pytest

from tests.app.views.test_records_pages import choose, labelled, press
from tests.files import gpa, stored, upload

CASES = Path(__file__).parents[2] / "cases"


def case(view, admin, name):
    return choose(view, admin, (CASES / f"{name}.csv").read_bytes())


@pytest.mark.parametrize(
    ("name", "right"),
    [("maymester", "3.50"), ("exam-date", "4.00"), ("dates-dmy", "4.00"), ("peoplesoft-query", "1.71")],
)
def test_what_is_in_no_doubt_needs_no_answer(view, admin, name, right):
    press(case(view, admin, name), "Import")
    assert gpa(stored(admin)) == right


def test_the_order_offered_puts_a_winter_with_no_fall_in_the_autumn(view, admin):
    page = case(view, admin, "winter-session-words")
    labelled(page.checkbox, "This order is right").check().run()
    press(page, "Import")
    assert gpa(stored(admin)) == "3.33"


def test_the_page_asks_about_an_academic_year(view, admin):
    page = case(view, admin, "academic-year")
    labelled(page.radio, "An academic year such as 2023").set_value("starts").run()
    press(page, "Import")
    assert gpa(stored(admin)) == "4.00"


def test_the_page_asks_whether_the_day_comes_first(view, admin):
    page = choose(view, admin, b"id,course,grade,date\n1,X,A,01/06/2024\n1,X,F,02/03/2024")
    labelled(page.radio, "In dates such as 01/02/2024").set_value("day-first").run()
    press(page, "Import")
    assert gpa(stored(admin)) == "4.00"


def test_columns_suggested_by_their_cells_are_used_once_confirmed(view, admin):
    page = choose(view, admin, b"wer,fach,wert\n71,MAT101,A\n71,CHM101,C\n72,MAT101,B\n72,CHM101,B")
    labelled(page.checkbox, "These columns are right").check().run()
    press(page, "Import")
    assert (stored(admin).students.id.tolist(), gpa(stored(admin))) == (["71", "72"], "3.00")


def test_the_page_asks_about_a_second_file_with_no_ids(view, admin):
    upload(admin, "Mode,Target\n1,Dropout\n1,Graduate")
    page = choose(view, admin, b"Mode,Target\n1,Graduate\n1,Graduate")
    labelled(page.radio, "The rows of this file are").set_value("add").run()
    press(page, "Import")
    assert len(stored(admin)) == 4
